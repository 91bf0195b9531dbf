"""Channels: listing, creating, changing and deleting them."""

from dataclasses import replace
from typing import Any

from hearth.core import limits
from hearth.core.access import lookup, rules
from hearth.core.access.rules import ChannelFeed
from hearth.core.access.transactions import Change, Snapshot, Transaction
from hearth.core.messages import purging, unread
from hearth.core.servers import announcing, audit, mutes
from hearth.core.servers.audit import Deed
from hearth.models import events
from hearth.models.errors import Conflict, Forbidden
from hearth.models.requests import ChannelChanges, NewChannel, Unchecked
from hearth.models.shapes import Channel

GENERAL = "general"


async def _with_read_state(at: Transaction, condition: str, *args: object) -> list[Channel]:
    rows = await at.db.rows(
        f"""select {lookup.CHANNEL}, unread, last_read_id, {mutes.is_muted("$1", "c.id")} as muted
            from {rules.CHANNEL_VIEWERS}, {unread.read_state("$1", "c.id", "me.sees_agents")}
            where me.account_id = $1 and {condition} order by me.joined, c.id""",
        at.viewer.id,
        *args,
    )
    return [lookup.channel_from(row).to_channel(row["unread"], row["last_read_id"], muted=row["muted"]) for row in rows]


async def list_all(at: Snapshot) -> list[Channel]:
    """The channels that you can see, in all of your servers."""
    return await _with_read_state(at, rules.within_limit("me.server_id", "$2"), at.viewer.server_ids)


async def list_channels(at: Snapshot, server_id: int) -> list[Channel]:
    """The server's channels that you can see, oldest first."""
    await lookup.server(at, server_id)
    return await _with_read_state(at, "me.server_id = $2", server_id)


async def _require_free_name(change: Change, server_id: int, name: str) -> None:
    if await change.db.value("select true from channels where (server_id, name) = ($1, $2)", server_id, name):
        raise Conflict("This server already has a channel with that name.", "name_taken")


async def create(change: Change, server_id: int, request: Unchecked[NewChannel]) -> Channel:
    """Create a channel. A private one starts with you and the owner. Needs Manage channels."""
    standing = await lookup.locked_server(change, server_id)
    standing.require("manageChannels")
    new = request.check()
    await _require_free_name(change, server_id, new.name)
    founders = {standing.owner_id, change.viewer.id} if new.private else set()
    async with announcing.access_of(change, server_id, founders):
        channel_id = await change.db.value(
            """with channel as (
                   insert into channels (server_id, name, private, topic, category) values ($1, $2, $3, $5, $6)
                   returning id
               ),
               added as (insert into channel_members select id, unnest($4::bigint[]) from channel)
               table channel""",
            server_id,
            new.name,
            new.private,
            founders - {standing.owner_id},
            new.topic,
            new.category,
        )
    await limits.CHANNELS.enforce(change.db, server_id)
    channel = await lookup.channel(change, channel_id)
    if not new.private:
        await announcing.channel_added(change, channel)
    await audit.record(change, server_id, Deed("channel.created", channel=channel, changes={"private": new.private}))
    return channel.to_channel(0, None)


async def _managed(change: Change, channel_id: int) -> ChannelFeed:
    channel = await lookup.locked_channel(change, channel_id)
    channel.standing.require("manageChannels")
    return channel


def _require_not_general(channel: ChannelFeed) -> None:
    if channel.name == GENERAL:
        raise Forbidden("Every server keeps its general channel.", "general_stays")


async def update(change: Change, channel_id: int, request: Unchecked[ChannelChanges]) -> Channel:
    """Change a channel's topic, its category or, unless it is `general`, its name. Needs Manage channels."""
    before = await _managed(change, channel_id)
    asked = request.check()
    wanted: dict[str, Any] = asked.model_dump(exclude_unset=True) | {"name": asked.name or before.name}
    if changes := {key: value for key, value in wanted.items() if value != getattr(before, key)}:
        after = replace(before, **changes)
        if "name" in changes:
            _require_not_general(before)
            await _require_free_name(change, before.server_id, after.name)
        sql = "update channels set name = $2, topic = $3, category = $4 where id = $1"
        await change.db.execute(sql, channel_id, after.name, after.topic, after.category)
        await announcing.channel_updated(change, after)
        await audit.record(change, before.server_id, Deed("channel.updated", channel=before, changes=changes))
    return (await _with_read_state(change, "me.server_id = $2 and c.id = $3", before.server_id, channel_id))[0]


async def delete(change: Change, channel_id: int) -> None:
    """Delete a channel other than `general`, with all that was said in it. Needs Manage channels."""
    channel = await _managed(change, channel_id)
    _require_not_general(channel)
    await audit.record(change, channel.server_id, Deed("channel.deleted", channel=channel))
    await change.db.execute("delete from channels where id = $1", channel_id)
    await purging.schedule(change.db, [channel_id])
    change.effects.tell(channel.audience, events.ChannelRemoved(server_id=channel.server_id, channel_id=channel_id))
