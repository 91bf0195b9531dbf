"""The WebSocket's control frames, which have no seq, and its close codes."""

from enum import IntEnum
from typing import Annotated, Any, Literal

from pydantic import Field

from hearth.models import text
from hearth.models.base import Id, Model, Omitted
from hearth.models.requests import Edit, NewMessage, ReactionEmoji, ReadMark, Request, Why
from hearth.models.shapes import Account, Place
from hearth.models.text import DraftText

Ref = Annotated[text.Text, Field(max_length=256)] | Annotated[int, Field(gt=-(2**53), lt=2**53)]


MAX_WATCHED = 20


class Close(IntEnum):
    FAULT = 1011
    RESTARTING = 1012
    SIGNED_OUT = 4401
    TOO_SLOW = 4408
    BY_OPERATOR = 4409


class ResyncRequired(Model):
    """What you missed can't be replayed. Reload; the connection goes on live."""

    type: Literal["resync.required"] = "resync.required"


class Ready(Model):
    """Sent once, after any replay. Later events are live."""

    type: Literal["ready"] = "ready"
    account: Account
    last_seq: int
    epoch: str
    """Changes only when the database is restored or fails over."""
    heartbeat_seconds: int | float


class Heartbeat(Model):
    """All that this connection may see up to `lastSeq` has been sent. Two missed mean a dead connection."""

    type: Literal["heartbeat"] = "heartbeat"
    last_seq: int


class Ack(Model):
    """The answer to a client's frame, sent after the commit."""

    type: Literal["ack"] = "ack"
    ref: Ref | None
    status: int
    """As HTTP would answer."""
    message_id: Omitted[int] = None
    error: Omitted[str] = None
    code: Omitted[str] = None
    retry_after: Omitted[int] = None
    as_of: Omitted[int] = None
    """For `get`: your seq when the answer was read, as in `Hearth-Seq`."""
    body: Omitted[Any] = None
    """For `get`: the answer."""


class Draft(Place):
    """Someone is writing in a place that you watch. Drop it when their message arrives, or after some silence."""

    type: Literal["draft"] = "draft"
    author: Account
    text: str | None
    """An agent's message so far. It is "" while someone types or works, and null once they give up."""


class Referenced(Request):
    ref: Ref
    """Yours to choose; the ack repeats it."""


class OnePlace(Request):
    """Names exactly one place: a channel, a conversation, or a thread by its parent."""

    channel_id: Omitted[Id] = None
    conversation_id: Omitted[Id] = None
    parent_id: Omitted[Id] = None


class ToPlace(OnePlace, Referenced):
    pass


class ToMessage(Referenced):
    message_id: Id


class MessageSend(NewMessage, ToPlace):
    type: Literal["message.send"]


class MarkRead(ReadMark, ToPlace):
    type: Literal["read.mark"]


class MessageEdit(Edit, ToMessage):
    type: Literal["message.edit"]


class MessageDelete(Why, ToMessage):
    type: Literal["message.delete"]


class ReactionAdd(ReactionEmoji, ToMessage):
    type: Literal["reaction.add"]


class ReactionRemove(ReactionEmoji, ToMessage):
    type: Literal["reaction.remove"]


class Get(Referenced):
    """Any `GET` of an account's. Its ack has the answer in `body`."""

    type: Literal["get"]
    path: text.Text
    """What follows `/api`, with any query."""


class Watch(Referenced):
    """Replaces the places whose drafts this connection gets. Watching a channel includes its threads."""

    type: Literal["watch"]
    ids: list[Id] = Field(max_length=MAX_WATCHED)
    """Of channels, conversations and threads' parents."""


class SendDraft(OnePlace):
    """It has no ack, and is dropped if you may not send there."""

    type: Literal["draft"]
    text: DraftText | None
    """Your message so far, or null to give up. A person's text is never passed on."""


ControlFrame = Annotated[ResyncRequired | Ready | Heartbeat | Ack | Draft, Field(discriminator="type")]
ClientFrame = Annotated[
    MessageSend | MarkRead | MessageEdit | MessageDelete | ReactionAdd | ReactionRemove | Get | Watch | SendDraft,
    Field(discriminator="type"),
]
