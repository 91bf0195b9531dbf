"""Emoji reactions."""

from hearth.core.access import lookup
from hearth.core.access.audience import variant
from hearth.core.access.transactions import Change
from hearth.models.events import ReactionChanged
from hearth.models.requests import ReactionEmoji, Unchecked
from hearth.models.text import PALETTE


async def add(change: Change, message_id: int, path: Unchecked[ReactionEmoji]) -> None:
    """React to a message."""
    await _set(change, message_id, path, mine=True)


async def remove(change: Change, message_id: int, path: Unchecked[ReactionEmoji]) -> None:
    """Take your reaction back."""
    await _set(change, message_id, path, mine=False)


_ADD = """
    with flagged as (update messages set reacted = true where id = $1 and not reacted)
    insert into reactions values ($1, $2, $3, $4) on conflict do nothing
"""
_REMOVE = "delete from reactions where (message_id, emoji, account_id, by_agent) = ($1, $2, $3, $4)"


async def _set(change: Change, message_id: int, path: Unchecked[ReactionEmoji], *, mine: bool) -> None:
    message, feed = await lookup.locked_message(change, message_id)
    emoji = path.check().emoji
    await change.lock(changes_access=False)
    viewer, reaction = change.viewer, (message_id, PALETTE.index(emoji))
    if not await change.db.execute(_ADD if mine else _REMOVE, *reaction, viewer.id, viewer.is_agent):
        return
    counts = await change.db.one(
        "select count(*) filter (where not by_agent), count(*) from reactions where (message_id, emoji) = ($1, $2)",
        *reaction,
    )
    plain, full = (
        ReactionChanged(**feed.place, parent_id=message["parent_id"], message_id=message_id, emoji=emoji, count=count)
        for count in counts
    )
    hidden = viewer.is_agent or message["agent_traffic"]
    change.effects.tell_views(
        feed.audience, plain=None if hidden else plain, full=full, variants=variant([viewer.id], mine=mine)
    )
