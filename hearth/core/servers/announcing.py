"""Telling members how their view of a server has changed, and keeping their streams in step with the rules."""

from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace

from hearth.core.access import lookup, rules
from hearth.core.access.audience import Audience, variant, view_stream
from hearth.core.access.lookup import Group
from hearth.core.access.rules import ChannelFeed, Standing
from hearth.core.access.transactions import Change, Writer
from hearth.core.messages import unread
from hearth.core.servers import mutes
from hearth.db.connection import DbConnection
from hearth.log.entries import Subscription, Variant
from hearth.models import events
from hearth.models.base import Model


@dataclass(eq=False)
class _Access:
    """What some accounts, all alike, can see and do in a server."""

    standing: Standing | None = None
    channels: dict[int, ChannelFeed] = field(default_factory=dict)

    @property
    def streams(self) -> set[int]:
        if self.standing is None:
            return set()
        server_id = self.standing.server_id
        private = {channel.id for channel in self.channels.values() if channel.private}
        with_views = {server_id} if self.standing.agent_only else {server_id, *private}
        return {server_id, *private, *(view_stream(id, self.standing.sees_agents) for id in with_views)}


@asynccontextmanager
async def access_of(change: Writer, server_id: int, account_ids: Collection[int]) -> AsyncIterator[dict[int, Standing]]:
    """Wrap any writes that may change what these accounts can see or do in a server.

    It asks the rules before and after, so no action works out the consequences for itself. The dictionary that it
    yields is filled in afterwards, with the standings of those who are members.
    """
    before = await _access_by_account(change.db, server_id, account_ids)
    standings: dict[int, Standing] = {}
    yield standings
    after = await _access_by_account(change.db, server_id, account_ids)
    standings |= {id: access.standing for id, access in after.items() if access.standing}

    alike = defaultdict(list)
    for id in after:
        alike[before[id], after[id]].append(id)
    for (old, new), ids in alike.items():
        control, old_streams, new_streams = change.effects.control, old.streams, new.streams
        control.subscribe += [Subscription(id, stream) for stream in new_streams - old_streams for id in ids]
        control.unsubscribe += [Subscription(id, stream) for stream in old_streams - new_streams for id in ids]
        gained = [id for id in new.channels if id not in old.channels]
        for marks, ids_with_those in (await unread.start_with_all_read(change.db, ids, gained)).items():
            told = _differences(server_id, old, new, dict(zip(gained, marks, strict=True)))
            await _tell_with_mutes(change, server_id, ids_with_those, told)


async def subscriptions_due(db: DbConnection, server_id: int, account_ids: Collection[int]) -> list[Subscription]:
    """Those that these members should have in a server."""
    found = await _access_by_account(db, server_id, account_ids)
    streams = {access: access.streams for access in set(found.values())}
    return [Subscription(id, stream) for id, access in found.items() for stream in streams[access]]


async def _tell_with_mutes(change: Writer, server_id: int, account_ids: list[int], told: list[events.Event]) -> None:
    """Members who are otherwise alike may have muted different channels."""
    about = {n: event for n, event in enumerate(told) if isinstance(event, events.ChannelAdded | events.ChannelUpdated)}
    for muted, ids in (await mutes.group(change.db, account_ids, [each.channel.id for each in about.values()])).items():
        theirs = told.copy()
        for n, event in about.items():
            if event.channel.id in muted:
                theirs[n] = event.model_copy(update={"channel": _as_muted(event.channel)})
        change.effects.tell_accounts(ids, theirs, server_id)


def _as_muted(channel: Model) -> Model:
    return channel.model_copy(update={"muted": True})


# Members who are alike in all that the rules ask of them. Roles that grant and open nothing make no difference.
_ALIKE = f"""
    with channel as materialized (select id, private, role_ids, overrides from channels where server_id = $1),
    mattering as materialized (
        select id from roles where server_id = $1 and (permissions <> '{{}}' or exists(
            select from channel where roles.id = any(role_ids) or overrides ? roles.id::text
        ))
    )
    select array_agg(account_id) from members me where server_id = $1 and account_id = any($2)
    group by account_id = (select owner_id from servers where id = $1), kind, sees_agents,
        {rules.timeout_of("me.account_id", "$1")},
        array(select id from unnest(me.role_ids) id where id = any(array(table mattering))),
        array(
            select channel_id from channel_members
            where account_id = me.account_id and channel_id = any(array(select id from channel where private))
            order by channel_id
        )
"""


async def _access_by_account(db: DbConnection, server_id: int, account_ids: Collection[int]) -> dict[int, _Access]:
    """The rules are asked once for each group of members who are alike, and they share the one answer."""
    found = dict.fromkeys(account_ids, _Access())
    if not found:
        return found
    groups = await db.column(_ALIKE, server_id, list(found)) if len(found) > 1 else [list(found)]
    by_first = {ids[0]: _Access() for ids in groups}
    for row in await db.rows(
        f"""select {lookup.CHANNEL}, me.account_id from {rules.CHANNEL_VIEWERS}
            where me.server_id = $1 and me.account_id = any($2) order by c.id""",
        server_id,
        list(by_first),
    ):  # Every member has at least one row, since all see `general`.
        access, channel = by_first[row["account_id"]], lookup.channel_from(row)
        access.standing, access.channels[channel.id] = channel.standing, channel
    return found | {id: by_first[ids[0]] for ids in groups for id in ids}


def _differences(server_id: int, old: _Access, new: _Access, last_read: dict[int, int | None]) -> list[events.Event]:
    if new.standing is None:
        return [events.ServerRemoved(server_id=server_id)] if old.standing else []
    server = new.standing.to_server()
    if old.standing is None:
        return [events.ServerAdded(server_id=server_id, server=server)]

    told: list[events.Event] = []
    if server != old.standing.to_server():
        told.append(events.ServerUpdated(server_id=server_id, server=server))
    told += [events.ChannelRemoved(server_id=server_id, channel_id=id) for id in old.channels if id not in new.channels]
    for id, channel in new.channels.items():
        if id not in old.channels:
            added = channel.to_channel(0, last_read[id])
            told.append(events.ChannelAdded(server_id=server_id, channel=added))
        elif (info := channel.to_info()) != old.channels[id].to_info():
            told.append(events.ChannelUpdated(server_id=server_id, channel=info))
    return told


async def server_updated(change: Change, standing: Standing) -> None:
    """Tell every member of a change to the server, each with their own permissions."""
    groups = await lookup.member_groups(change.db, standing.server_id)
    for sees_agents in (False, True):

        def view(each: Standing, sees_agents: bool = sees_agents) -> Model:
            return replace(each, sees_agents=sees_agents).to_server()

        event = events.ServerUpdated(server_id=standing.server_id, server=view(standing.as_ordinary()))
        variants = _variants(groups, event.server, "server", view)
        change.effects.tell_streams([view_stream(standing.server_id, sees_agents)], standing.server_id, event, variants)


async def channel_added(change: Change, channel: ChannelFeed) -> None:
    """Tell every member of a new public channel."""
    await _tell_channel(change, channel, events.ChannelAdded, lambda seen: seen.to_channel(0, None))


async def channel_updated(change: Change, channel: ChannelFeed) -> None:
    await _tell_channel(change, channel, events.ChannelUpdated, ChannelFeed.to_info)


async def _tell_channel(
    change: Change,
    channel: ChannelFeed,
    kind: type[events.ChannelAdded | events.ChannelUpdated],
    shape: Callable[[ChannelFeed], Model],
) -> None:
    """Tell all who see a channel, each with what they may do there."""

    def view(each: Standing) -> Model:
        return shape(replace(channel, standing=each))

    ordinary = channel.standing.as_ordinary()
    event = kind(server_id=channel.server_id, channel=view(ordinary))
    groups = await lookup.member_groups(change.db, channel.server_id)
    muters = await mutes.muters(change.db, channel.id)
    # An account that is in several variants gets the last.
    muting = [Group(ordinary, list(muters)), *(Group(each, list(muters.intersection(ids))) for each, ids in groups)]
    variants = _variants(groups, event.channel, "channel", view)
    variants += _variants(muting, event.channel, "channel", lambda each: _as_muted(view(each)))
    change.effects.tell(channel.audience, event, variants)


def access_lists_updated(change: Writer, server_id: int, private_channel_ids: Collection[int]) -> None:
    for id in private_channel_ids:
        event = events.ChannelAccessUpdated(server_id=server_id, channel_id=id)
        change.effects.tell(Audience.private_channel(server_id, id), event)


def _variants(groups: list[Group], ordinary: Model, key: str, view: Callable[[Standing], Model]) -> list[Variant]:
    """A variant for each group whose view differs from an ordinary member's. Ordinary members need none."""
    views = [(account_ids, view(standing)) for standing, account_ids in groups if account_ids]
    return [each for account_ids, seen in views if seen != ordinary for each in variant(account_ids, **{key: seen})]
