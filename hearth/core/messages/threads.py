"""The threads that someone follows. Unread counts are worked out when read, so a reply writes none."""

from collections.abc import Iterable
from typing import NamedTuple

from hearth.core.access import lookup, rules
from hearth.core.access.transactions import Snapshot, Writer
from hearth.core.limits import PAGE
from hearth.core.messages import history, unread
from hearth.models.events import FollowUpdated
from hearth.models.requests import Before, Unchecked
from hearth.models.shapes import Follow, Thread, Threads


class Following(NamedTuple):
    """A row of `follows`."""

    parent_id: int
    account_id: int
    channel_id: int
    chosen: bool | None
    """None for a parent's author when someone replies. That follows the thread unless they have stopped."""
    agent_traffic: bool = False


_STORE = """
    insert into follows as f
    select parent_id, account_id, channel_id, bool_or(chosen), bool_and(agent_traffic)
    from unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::boolean[], $5::boolean[])
        asked(parent_id, account_id, channel_id, chosen, agent_traffic)
    group by parent_id, account_id, channel_id
    on conflict (parent_id, account_id) do update
    set chosen = coalesce(excluded.chosen, f.chosen), agent_traffic = f.agent_traffic and excluded.agent_traffic
    where (excluded.chosen is not false) <> (f.chosen is not false) and excluded.chosen is not null
        or f.agent_traffic and not excluded.agent_traffic
    returning *
"""


async def store(change: Writer, wanted: Iterable[Following]) -> list[Following]:
    """Returns those that changed anything, and tells their accounts. The threads' servers must be locked."""
    changed = [Following(*row) for row in await change.db.rows(_STORE, *zip(*wanted, strict=True))]
    channels = await lookup.load_channels(change.db, {(each.account_id, each.channel_id) for each in changed})
    for each in changed:
        if (channel := channels.get((each.account_id, each.channel_id))) and rules.is_seen(each.agent_traffic, channel):
            event = FollowUpdated(**channel.place, message_id=each.parent_id, following=each.chosen is not False)
            change.effects.tell_account(each.account_id, event, channel.server_id)
    return changed


async def get(at: Snapshot, message_id: int) -> Follow:
    """Whether you follow a message's thread, and how far you have read it."""
    parent, feed = await lookup.message(at, message_id)
    history.require_thread(parent, feed)
    row = await at.db.one(
        f"""select unread, last_read_id,
                (select chosen is not false from follows where (parent_id, account_id) = ($2, $1)) as following
            from {unread.read_state("$1::bigint", "$2::bigint", "$3::boolean")}""",
        at.viewer.id,
        message_id,
        feed.sees_agents,
    )
    following = parent["author_id"] == at.viewer.id if row["following"] is None else row["following"]
    return Follow(following=following, unread=row["unread"], last_read_id=row["last_read_id"])


_IS_AGENT_TRAFFIC = "(f.agent_traffic or (select agent_traffic from messages where id = f.parent_id))"

# A thread with a reply that the viewer sees is seen too, so the parent is looked up only for the others.
_FOLLOWED = f"""
    select f.parent_id, me.sees_agents, coalesce(reply_id, f.parent_id) as latest_id,
        reply_id > coalesce({unread.last_read("$1", "f.parent_id", "me.sees_agents")}, 0) as is_unread
    from {rules.CHANNEL_VIEWERS}, lateral (
        select parent_id, agent_traffic from follows
        where (account_id, channel_id) = ($1, c.id) and chosen is not false offset 0
    ) f, lateral (
        select max((
            select id from messages
            where list_id = f.parent_id and agent_traffic = traffic and {rules.not_blocked("author_id", "$1")}
            order by id desc limit 1
        )) as reply_id from unnest({rules.traffic_seen("me.sees_agents")}) traffic
    ) latest
    where me.account_id = $1 and {rules.within_limit("me.server_id", "$2")}
        and (reply_id is not null or {rules.sees(_IS_AGENT_TRAFFIC, "me.sees_agents")})
    order by latest_id desc
"""
_READ_STATES = f"""
    select unread, last_read_id
    from unnest($2::bigint[], $3::boolean[]) with ordinality asked(parent, sees_agents, n),
        {unread.read_state("$1::bigint", "parent", "sees_agents")}
    order by n
"""


async def list_threads(at: Snapshot, query: Unchecked[Before]) -> Threads:
    """The threads that you follow: those under your messages, those that you replied in, and those that you chose."""
    before = query.check().bound
    followed = await at.db.rows(_FOLLOWED, at.viewer.id, at.viewer.server_ids)
    from_here = [row for row in followed if row["latest_id"] < before]
    page, older = from_here[:PAGE], from_here[PAGE:]
    parent_ids = [row["parent_id"] for row in page]
    states = await at.db.rows(_READ_STATES, at.viewer.id, parent_ids, [row["sees_agents"] for row in page])
    return Threads(
        threads=[
            Thread(**dict(found), **state, latest_id=row["latest_id"])
            for row, found, state in zip(page, await history.found_by(at, parent_ids), states, strict=True)
        ],
        unread=sum(bool(row["is_unread"]) for row in followed),
        has_more=bool(older),
        older_ids=[row["parent_id"] for row in older],
    )
