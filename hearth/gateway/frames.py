"""A client's frames: what each asks for, and the ack that answers it."""

from typing import Any, NamedTuple

import orjson

from hearth.core.writes.jobs import Action, Outcome, Target
from hearth.ingress.reader import Answer
from hearth.models import frames
from hearth.models.base import Model
from hearth.models.errors import Invalid, Refusal
from hearth.models.frames import Ack, Get, OnePlace, Referenced, SendDraft, ToMessage, ToPlace, Watch
from hearth.models.requests import Unchecked, parse

Ref = str | int | None

_WRITES: dict[str, tuple[Action, type[ToPlace | ToMessage]]] = {
    "message.send": (Action.SEND, frames.MessageSend),
    "read.mark": (Action.MARK, frames.MarkRead),
    "message.edit": (Action.EDIT, frames.MessageEdit),
    "message.delete": (Action.DELETE, frames.MessageDelete),
    "reaction.add": (Action.REACT, frames.ReactionAdd),
    "reaction.remove": (Action.UNREACT, frames.ReactionRemove),
}


class Write(NamedTuple):
    ref: Ref
    action: Action
    target: Target
    request: Model | Unchecked[Any]


class Drafting(NamedTuple):
    target: Target
    frame: SendDraft


def understand(frame: Any) -> Write | Get | Watch | Drafting:
    kind = frame.get("type") if isinstance(frame, dict) else None
    if kind == "get":
        return parse(Get, frame)
    if kind == "watch":
        return parse(Watch, frame)
    if kind == "draft":
        return Drafting(_place_of(draft := parse(SendDraft, frame)), draft)
    if not isinstance(kind, str) or kind not in _WRITES:
        parse(Referenced, frame)
        raise Invalid(f"A frame's type is one of {', '.join(_WRITES)}, get, watch and draft.")
    action, model = _WRITES[kind]
    request: Model | Unchecked[Any]
    try:
        address = request = parse(model, frame)
    except Invalid:  # Only a fault in its address is refused now. Any other ranks after the refusals of access.
        address = parse(ToPlace, frame) if issubclass(model, ToPlace) else parse(ToMessage, frame)
        request = Unchecked(model, lambda: frame)
    target = _place_of(address) if isinstance(address, ToPlace) else Target("message", address.message_id)
    return Write(address.ref, action, target, request)


def _place_of(address: OnePlace) -> Target:
    channel_id, conversation_id, parent_id = ids = address.channel_id, address.conversation_id, address.parent_id
    if ids.count(None) == 2:
        if channel_id is not None:
            return Target("channel", channel_id)
        if conversation_id is not None:
            return Target("conversation", conversation_id)
        if parent_id is not None:
            return Target("message", parent_id)
    raise Invalid("Name exactly one place: a channelId, a conversationId or, for a thread, a parentId.")


def ref_of(frame: object) -> Ref:
    """The ref of a frame that is refused, if that much can be read."""
    try:
        return parse(Referenced, frame).ref
    except Invalid:
        return None


def ack(ref: Ref, outcome: Outcome) -> bytes:
    """An `Ack`. The common ones are made without the model, which takes ten times as long."""
    if isinstance(outcome, Refusal):
        return Ack(ref=ref, status=outcome.status, **dict(outcome.to_error())).to_json()
    fields = {"type": "ack", "ref": ref, "status": outcome.status}
    if outcome.message_id:
        fields["messageId"] = outcome.message_id
    return orjson.dumps(fields)


def ack_with_answer(ref: Ref, answer: Answer) -> bytes:
    body = orjson.Fragment(answer.body)
    return orjson.dumps({"type": "ack", "ref": ref, "status": 200, "asOf": answer.seq, "body": body})
