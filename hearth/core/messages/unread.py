"""Read marks, and the counts that follow from them. A thread has a mark as a feed does, under its parent's id."""

from hearth.core.access import rules
from hearth.core.access.audience import Effects
from hearth.core.access.lookup import Pair
from hearth.core.access.rules import Feed
from hearth.db.connection import DbConnection
from hearth.models.base import MAX_ID
from hearth.models.events import ReadUpdated, ThreadRead


def last_read(account: str, feed: str, sees_agents: str) -> str:
    """SQL for an account's read mark."""
    return f"""(
        select greatest(last_read_id, case when {sees_agents} then joined_after_id end)
        from reads where feed_id = {feed} and account_id = {account}
    )"""


def _unread_after(mark: str, account: str, feed: str, sees_agents: str) -> str:
    """SQL for the count of unread messages. None is the account's own, since sending moves the mark."""
    return f"""(
        select sum((
            select count(*) from messages
            where list_id = {feed} and agent_traffic = traffic and id > coalesce({mark}, 0)
                and {rules.not_blocked("author_id", account)}
        ))::bigint from unnest({rules.traffic_seen(sees_agents)}) traffic
    )"""


def read_state(account: str, feed: str, sees_agents: str) -> str:
    """SQL for a lateral join that adds the columns `last_read_id` and `unread`."""
    return f"""lateral (
        select last_read_id, {_unread_after("last_read_id", account, feed, sees_agents)} as unread
        from (select {last_read(account, feed, sees_agents)} as last_read_id offset 0) mark
    ) read_state"""


def first_unread(account: str, feed: str, sees_agents: str) -> str:
    """SQL for the id of the oldest unread message."""
    return f"""(
        select min((
            select id from messages
            where list_id = {feed} and agent_traffic = traffic
                and id > coalesce({last_read(account, feed, sees_agents)}, 0)
                and {rules.not_blocked("author_id", account)}
            order by id limit 1
        )) from unnest({rules.traffic_seen(sees_agents)}) traffic
    )"""


def _latest(feed: str, sees_agents: str) -> str:
    return f"""(
        select max((select max(id) from messages where list_id = {feed} and agent_traffic = traffic))
        from unnest({rules.traffic_seen(sees_agents)}) traffic
    )"""


async def start_with_all_read(
    db: DbConnection, account_ids: list[int], channel_ids: list[int]
) -> dict[tuple[int | None, ...], list[int]]:
    """Mark all read in channels that these accounts have just gained.

    Returns the accounts, grouped by the marks that they now have in those channels. The marks include agent traffic.
    """
    if not channel_ids:
        return {(): account_ids}
    rows = await db.rows(
        f"""
        with latest as materialized (
            select feed, {_latest("feed", "false")} as plain, {_latest("feed", "true")} as with_agents
            from unnest($2::bigint[]) feed
        ),
        marked as (
            insert into reads (account_id, feed_id, last_read_id, joined_after_id)
            select account, latest.* from latest, unnest($1::bigint[]) account
            on conflict (feed_id, account_id) do update
            set last_read_id = greatest(reads.last_read_id, excluded.last_read_id),
                joined_after_id = greatest(reads.joined_after_id, excluded.joined_after_id)
            returning account_id, feed_id, greatest(last_read_id, joined_after_id) as mark
        )
        select marks, array_agg(account_id) from (
            select account_id, array_agg(mark order by array_position($2, feed_id)) as marks from marked group by 1
        ) of_each group by marks
        """,
        account_ids,
        channel_ids,
    )
    return {tuple(marks): ids for marks, ids in rows}


_MOVE_MARKS = f"""
    with wanted as materialized (
        select account, feed, sees_agents, upto, {_latest("feed", "sees_agents")} as latest,
            coalesce({last_read("account", "feed", "sees_agents")}, 0) as before
        from unnest($1::bigint[], $2::bigint[], $3::boolean[], $4::bigint[]) asked(account, feed, sees_agents, upto)
    ),
    moved as (select *, least(upto, latest) as mark from wanted where latest > before and upto > before),
    stored as (
        insert into reads (account_id, feed_id, last_read_id) select account, feed, mark from moved
        on conflict (feed_id, account_id) do update set last_read_id = excluded.last_read_id
    )
    select account, feed, mark,
        case when mark = latest then 0 else {_unread_after("mark", "account", "feed", "sees_agents")} end
    from moved
"""


class Marks:
    """The read marks of one batch."""

    def __init__(self) -> None:
        self.wanted: dict[Pair, tuple[Feed, int]] = {}

    def add(self, account_id: int, feed: Feed, message_id: int | None, parent_id: int | None = None) -> None:
        pair = (account_id, parent_id or feed.id)
        upto = MAX_ID if message_id is None else message_id
        if pair not in self.wanted or upto > self.wanted[pair][1]:
            self.wanted[pair] = feed, upto

    async def store(self, db: DbConnection, effects: Effects) -> None:
        """A mark never moves back, nor past the latest message that its account can see."""
        if not self.wanted:
            return
        asked = [(*pair, feed.sees_agents, upto) for pair, (feed, upto) in self.wanted.items()]
        for account_id, list_id, mark, unread in await db.rows(_MOVE_MARKS, *zip(*asked, strict=True)):
            feed = self.wanted[(account_id, list_id)][0]
            event = (
                ReadUpdated(**feed.place, unread=unread, last_read_id=mark)
                if list_id == feed.id
                else ThreadRead(**feed.place, message_id=list_id, unread=unread, last_read_id=mark)
            )
            effects.tell_account(account_id, event, feed.audience.home_id)
