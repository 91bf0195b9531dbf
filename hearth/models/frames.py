"""The WebSocket's control frames, which have no seq, and its close codes."""

from enum import IntEnum
from typing import Annotated, Any, Literal

from pydantic import Field

from hearth.models import text
from hearth.models.base import Id, Model, Omitted
from hearth.models.requests import Edit, NewMessage, ReactionEmoji, ReadMark, Request
from hearth.models.shapes import Account

Ref = Annotated[text.Text, Field(max_length=256)] | Annotated[int, Field(gt=-(2**53), lt=2**53)]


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


class Referenced(Request):
    ref: Ref
    """Yours to choose; the ack repeats it."""


class ToPlace(Referenced):
    """Names exactly one place."""

    channel_id: Omitted[Id] = None
    conversation_id: Omitted[Id] = None
    parent_id: Omitted[Id] = None
    """For `message.send` only."""


class ToMessage(Referenced):
    message_id: Id


class MessageSend(NewMessage, ToPlace):
    type: Literal["message.send"]


class MarkRead(ReadMark, ToPlace):
    type: Literal["read.mark"]


class MessageEdit(Edit, ToMessage):
    type: Literal["message.edit"]


class MessageDelete(ToMessage):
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


ControlFrame = Annotated[ResyncRequired | Ready | Heartbeat | Ack, Field(discriminator="type")]
ClientFrame = Annotated[
    MessageSend | MarkRead | MessageEdit | MessageDelete | ReactionAdd | ReactionRemove | Get,
    Field(discriminator="type"),
]
