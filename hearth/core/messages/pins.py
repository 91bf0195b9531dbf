"""Reading a feed's pinned messages."""

from typing import Annotated, TypeAlias

from hearth.core.access import lookup, rules
from hearth.core.access.rules import Feed
from hearth.core.access.transactions import Snapshot
from hearth.core.messages import building
from hearth.models.shapes import Message

MessagesJson: TypeAlias = Annotated[bytes, list[Message]]

_PINS = f"""
    select {building.stored("$1", "$3")} from messages m {building.AUTHOR}
    where coalesce(m.channel_id, m.conversation_id) = $2 and m.pin_id is not null
        and {rules.sees("m.agent_traffic", "$3")}
    order by m.pin_id desc
"""


async def of_channel(at: Snapshot, channel_id: int) -> MessagesJson:
    """A channel's pinned messages and replies, the last pinned first."""
    return await _of(at, await lookup.channel(at, channel_id))


async def of_conversation(at: Snapshot, conversation_id: int) -> MessagesJson:
    """A conversation's pinned messages, the last pinned first."""
    return await _of(at, await lookup.conversation(at, conversation_id))


async def _of(at: Snapshot, feed: Feed) -> MessagesJson:
    pinned = await at.db.column(_PINS, at.viewer.id, feed.id, feed.sees_agents)
    return building.encode([building.fields_of(stored, at.viewer.blocked) for stored in pinned])
