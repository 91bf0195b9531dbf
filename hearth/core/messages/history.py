"""Reading messages, as one viewer sees them."""

from collections.abc import Collection

from hearth.core.access import lookup, rules
from hearth.core.access.rules import ChannelFeed, Feed
from hearth.core.access.transactions import Snapshot, Transaction
from hearth.core.messages import building, unread
from hearth.db.connection import DbConnection, Row
from hearth.models.base import MAX_ID
from hearth.models.errors import Invalid
from hearth.models.requests import CatchUp, Paging, Unchecked
from hearth.models.shapes import Account, Found, Message, Page


async def load_found(db: DbConnection, wanted: Collection[tuple[int, int]]) -> list[Found]:
    """Load (account, message) pairs in the order given. Each account must see its message, and not block its author."""
    if not wanted:
        return []
    rows = await db.rows(
        f"""
        select {building.columns("asked.account_id", "me.sees_agents")},
            s.name as server_name, c.name as channel_name,
            other.id as other_id, other.username as other_name, other.kind as other_kind
        from unnest($1::bigint[], $2::bigint[]) with ordinality asked(account_id, message_id, n)
        join messages m on m.id = asked.message_id {building.AUTHOR}
        cross join lateral (select {rules.sees_agents_in("m.home_id", "asked.account_id")} offset 0) me(sees_agents)
        left join servers s on s.id = m.server_id
        left join channels c on c.id = m.channel_id
        left join accounts other on other.id = (
            select other_id from participants where (conversation_id, account_id) = (m.home_id, asked.account_id)
        )
        order by n
        """,
        *zip(*wanted, strict=True),
    )
    return [
        Found(
            message=building.fields_of(row),
            server_name=row["server_name"],
            channel_name=row["channel_name"],
            with_=row["other_id"] and Account(id=row["other_id"], username=row["other_name"], kind=row["other_kind"]),
        )
        for row in rows
    ]


async def load(at: Transaction, message_id: int, feed: Feed) -> Message:
    """A message that is known to exist, and to be seen."""
    row = await at.db.one(
        f"select {building.columns('$2', '$3')} from messages m {building.AUTHOR} where m.id = $1",
        message_id,
        at.viewer.id,
        feed.sees_agents,
    )
    return building.message_of(row, at.viewer.blocked)


async def get(at: Snapshot, message_id: int) -> Message:
    """One message or placeholder."""
    _, feed = await lookup.message(at, message_id)
    return await load(at, message_id, feed)


async def of_channel(at: Snapshot, channel_id: int, query: Unchecked[Paging]) -> Page:
    """A page of a channel's top-level messages: the latest, without a cursor."""
    return await _page(at, channel_id, await lookup.channel(at, channel_id), query.check())


async def of_conversation(at: Snapshot, conversation_id: int, query: Unchecked[Paging]) -> Page:
    """A page of a conversation: the latest, without a cursor."""
    return await _page(at, conversation_id, await lookup.conversation(at, conversation_id), query.check())


async def of_thread(at: Snapshot, message_id: int, query: Unchecked[Paging]) -> Page:
    """A page of a message's replies: the latest, without a cursor."""
    parent, feed = await lookup.message(at, message_id)
    require_thread(parent, feed)
    return await _page(at, message_id, feed, query.check())


def require_thread(parent: Row, feed: Feed) -> None:
    if parent["parent_id"] or not isinstance(feed, ChannelFeed):
        raise Invalid("Only a top-level message in a channel can have a thread.", "no_thread")


def _page_sql(direction: str) -> str:
    # Each kind of traffic is its own range of the index, so hidden messages are never stepped over.
    return f"""
        select {building.columns("$2", "$3")}, {unread.first_unread("$2", "$7::bigint", "$3")} as first_unread_id
        from (
            select m.* from unnest({rules.traffic_seen("$3")}) traffic, lateral (
                select * from messages where list_id = $1 and agent_traffic = traffic and id > $4 and id < $5
                order by id {direction} limit $6
            ) m
            order by id {direction} limit $6
        ) m {building.AUTHOR}
        order by m.id {direction}
    """


_FORWARDS, _BACKWARDS = _page_sql("asc"), _page_sql("desc")


async def _page(at: Snapshot, list_id: int, feed: Feed, paging: Paging) -> Page:
    if paging.before is not None and paging.after is not None:
        raise Invalid("Page with either before or after, not both.")
    forwards = paging.after is not None
    marked = feed.id if list_id == feed.id else None  # Threads have no read marks.
    rows = await at.db.rows(
        _FORWARDS if forwards else _BACKWARDS,
        list_id,
        at.viewer.id,
        feed.sees_agents,
        paging.after or 0,
        MAX_ID if paging.before is None else paging.before,
        paging.limit + 1,
        marked,
    )
    if rows:
        first_unread_id = rows[0]["first_unread_id"]
    else:
        sql = f"select {unread.first_unread('$1', '$2::bigint', '$3')}"
        first_unread_id = await at.db.value(sql, at.viewer.id, marked, feed.sees_agents)
    page = _page_from(at, rows, paging.limit, first_unread_id)
    if not forwards:
        page.messages.reverse()
    return page


async def of_server(at: Snapshot, server_id: int, query: Unchecked[CatchUp]) -> Page:
    """All that you can see in a server after a cursor, replies included; the latest, without one."""
    standing = await lookup.server(at, server_id)
    paging = query.check()
    direction = "desc" if paging.after is None else "asc"
    rows = await at.db.rows(
        f"""
        select {building.columns("$2", "$3")} from messages m {building.AUTHOR}
        where m.home_id = $1 and m.id > $4 and {rules.sees("m.agent_traffic", "$3")} and m.channel_id = any(array(
            select c.id from {rules.CHANNEL_VIEWERS} where me.server_id = $1 and me.account_id = $2
        ))
        order by m.id {direction} limit $5
        """,
        server_id,
        at.viewer.id,
        standing.sees_agents,
        paging.after or 0,
        paging.limit + 1,
    )
    page = _page_from(at, rows, paging.limit, None)
    page.messages.sort(key=lambda message: message.id)
    return page


def _page_from(at: Snapshot, rows: list[Row], limit: int, first_unread_id: int | None) -> Page:
    blocked = set(at.viewer.blocked)
    messages = [building.fields_of(row, blocked) for row in rows[:limit]]
    return Page(messages=messages, has_more=len(rows) > limit, first_unread_id=first_unread_id)
