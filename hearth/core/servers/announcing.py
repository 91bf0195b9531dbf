"""Telling members how their view of a server has changed, and keeping their streams in step with the rules."""

from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace

from hearth.core.access import lookup, rules
from hearth.core.access.audience import Audience, variant, view_stream
from hearth.core.access.lookup import Group, Pair
from hearth.core.access.rules import ChannelFeed, Standing
from hearth.core.access.transactions import Change
from hearth.core.messages import unread
from hearth.log.entries import Subscription, Variant
from hearth.models import events
from hearth.models.base import Model


@dataclass
class _Access:
    standing: Standing | None = None
    channels: dict[int, ChannelFeed] = field(default_factory=dict)

    @property
    def streams(self) -> set[int]:
        if self.standing is None:
            return set()
        server_id = self.standing.server_id
        private = {channel.id for channel in self.channels.values() if channel.private}
        return {server_id, view_stream(server_id, self.standing.sees_agents), *private}


@asynccontextmanager
async def access_of(change: Change, server_id: int, account_ids: Collection[int]) -> AsyncIterator[None]:
    """Wrap any writes that may change what these accounts can see or do in a server.

    It asks the rules before and after, so no action works out the consequences for itself.
    """
    before = await _access_of_each(change, server_id, account_ids)
    yield
    after = await _access_of_each(change, server_id, account_ids)
    gained = [Pair(id, channel) for id in after for channel in after[id].channels.keys() - before[id].channels.keys()]
    last_read = await unread.start_with_all_read(change.db, gained)
    for id, new in after.items():
        old = before[id]
        change.effects.control.subscribe += [Subscription(id, stream) for stream in new.streams - old.streams]
        change.effects.control.unsubscribe += [Subscription(id, stream) for stream in old.streams - new.streams]
        for event in _differences(server_id, id, old, new, last_read):
            change.effects.tell_account(id, event, server_id)


async def _access_of_each(change: Change, server_id: int, account_ids: Collection[int]) -> dict[int, _Access]:
    views = {id: _Access() for id in account_ids}
    if not views:
        return views
    rows = await change.db.rows(
        f"""select {lookup.CHANNEL}, me.account_id from {rules.CHANNEL_VIEWERS}
            where me.server_id = $1 and me.account_id = any($2) order by c.id""",
        server_id,
        account_ids,
    )
    for row in rows:  # Every member has at least one row, since all see `general`.
        view, channel = views[row["account_id"]], lookup.channel_from(row)
        view.standing, view.channels[channel.id] = channel.standing, channel
    return views


def _differences(
    server_id: int, account_id: int, old: _Access, new: _Access, last_read: dict[Pair, int | None]
) -> list[events.Event]:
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
            added = channel.to_channel(0, last_read[Pair(account_id, id)])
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

        event = events.ServerUpdated(server_id=standing.server_id, server=view(_ordinary(standing)))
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

    event = kind(server_id=channel.server_id, channel=view(_ordinary(channel.standing)))
    groups = await lookup.member_groups(change.db, channel.server_id)
    change.effects.tell(channel.audience, event, _variants(groups, event.channel, "channel", view))


def access_lists_updated(change: Change, server_id: int, private_channel_ids: Collection[int]) -> None:
    for id in private_channel_ids:
        event = events.ChannelAccessUpdated(server_id=server_id, channel_id=id)
        change.effects.tell(Audience.private_channel(server_id, id), event)


def _ordinary(standing: Standing) -> Standing:
    return replace(standing, is_owner=False, kind=standing.server_kind, role_ids=[], granted=[])


def _variants(groups: list[Group], ordinary: Model, key: str, view: Callable[[Standing], Model]) -> list[Variant]:
    """A variant for each group whose view differs from an ordinary member's. Ordinary members need none."""
    views = [(account_ids, view(standing)) for standing, account_ids in groups]
    return [each for account_ids, seen in views if seen != ordinary for each in variant(account_ids, **{key: seen})]
