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


class Feed(NamedTuple):
    key: Literal["channelId", "conversationId", "parentId"]
    id: int

    @property
    def path(self) -> str:
        return _PATHS[self.key].format(self.id)


_PATHS = {
    "channelId": "/channels/{}/messages",
    "conversationId": "/conversations/{}/messages",
    "parentId": "/messages/{}/replies",
}


def feed_of(where: Where) -> Feed:
    match where:
        case ChannelInfo(id=id):
            return Feed("channelId", id)
        case Conversation(id=id) | Place(conversation_id=int(id)):
            return Feed("conversationId", id)
        case Place(parent_id=int(id)) | MessageText(id=id):
            return Feed("parentId", id)
        case Place(channel_id=int(id)):
            return Feed("channelId", id)
    raise Invalid("Name a channel, a conversation or a message; with only an id, use Place(channel_id=...).")


def marked_feed_of(where: Where) -> Feed:
    """Threads have no read marks."""
    if isinstance(where, Place) and where.channel_id is not None:
        return Feed("channelId", where.channel_id)
    if (feed := feed_of(where)).key == "parentId":
        raise Invalid("Only a channel or a conversation can be marked read.")
    return feed
