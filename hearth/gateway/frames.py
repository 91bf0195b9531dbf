"""Reading a client's frames: what each asks for."""

from typing import Any, NamedTuple

from hearth.core.writes.jobs import Action, Target
from hearth.models.base import Model
from hearth.models.errors import Invalid
from hearth.models.frames import Get, Referenced, ToMessage, ToPlace
from hearth.models.requests import Edit, NewMessage, ReactionEmoji, ReadMark, Unchecked, parse

Ref = str | int | None

# Each type's action, the part that names its target, and the part that is checked only after access.
_WRITES: dict[str, tuple[Action, type[ToPlace | ToMessage], type[Model] | None]] = {
    "message.send": (Action.SEND, ToPlace, NewMessage),
    "read.mark": (Action.MARK, ToPlace, ReadMark),
    "message.edit": (Action.EDIT, ToMessage, Edit),
    "message.delete": (Action.DELETE, ToMessage, None),
    "reaction.add": (Action.REACT, ToMessage, ReactionEmoji),
    "reaction.remove": (Action.UNREACT, ToMessage, ReactionEmoji),
}


class Write(NamedTuple):
    ref: Ref
    action: Action
    target: Target
    request: Unchecked[Any] | None


def understand(frame: Any) -> Write | Get:
    kind = frame.get("type") if isinstance(frame, dict) else None
    if kind == "get":
        return parse(Get, frame)
    if not isinstance(kind, str) or kind not in _WRITES:
        parse(Referenced, frame)
        raise Invalid(f"A frame's type is one of {', '.join(_WRITES)} and get.")
    action, addressed, model = _WRITES[kind]
    address = parse(addressed, frame)
    request = Unchecked(model, lambda: frame) if model else None
    return Write(address.ref, action, _target_of(address, action), request)


def _target_of(address: ToPlace | ToMessage, action: Action) -> Target:
    if isinstance(address, ToMessage):
        return Target("message", address.message_id)
    match address.channel_id, address.conversation_id, address.parent_id:
        case int(id), None, None:
            return Target("channel", id)
        case None, int(id), None:
            return Target("conversation", id)
        case None, None, int(id) if action is Action.SEND:
            return Target("message", id)
    raise Invalid("Name exactly one place: a channelId, a conversationId or, for a reply, a parentId.")


def ref_of(frame: object) -> Ref:
    """The ref of a frame that is refused, if that much can be read."""
    try:
        return parse(Referenced, frame).ref
    except Invalid:
        return None
