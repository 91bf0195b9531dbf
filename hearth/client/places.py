"""How callers name things: by the thing itself, or by its id."""

from typing import Literal, NamedTuple, Protocol

from hearth.models.errors import Invalid
from hearth.models.shapes import ChannelInfo, Conversation, MessageText, Place


class _HasId(Protocol):
    @property
    def id(self) -> int: ...


Thing = int | _HasId
Where = ChannelInfo | Conversation | MessageText | Place
"""A message stands for its thread or, where there are no threads, its conversation."""


def id_of(thing: Thing) -> int:
    return thing if isinstance(thing, int) else int(thing.id)


class Destination(NamedTuple):
    key: Literal["channelId", "conversationId", "parentId"]
    id: int

    @property
    def path(self) -> str:
        """The route of its messages."""
        return self.at("replies" if self.key == "parentId" else "messages")

    def at(self, part: str) -> str:
        return f"/{_FOLDERS[self.key]}/{self.id}/{part}"


_FOLDERS = {"channelId": "channels", "conversationId": "conversations", "parentId": "messages"}


def destination_of(where: Where) -> Destination:
    match where:
        case ChannelInfo(id=id):
            return Destination("channelId", id)
        case Conversation(id=id) | Place(conversation_id=int(id)):
            return Destination("conversationId", id)
        case Place(parent_id=int(id)) | MessageText(id=id):
            return Destination("parentId", id)
        case Place(channel_id=int(id)):
            return Destination("channelId", id)
    raise Invalid("Name a channel, a conversation or a message; with only an id, use Place(channel_id=...).")


def feed_of(where: Where) -> Destination:
    """The channel or conversation that something is, or is in."""
    if isinstance(where, Place) and where.channel_id is not None:
        return Destination("channelId", where.channel_id)
    if (destination := destination_of(where)).key == "parentId":
        raise Invalid("Name a channel or a conversation here, not a thread.")
    return destination
