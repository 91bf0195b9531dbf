"""Reading messages, as one viewer sees them."""

from collections.abc import Collection, Iterable

from hearth.core.access import lookup, rules
from hearth.core.access.rules import ChannelFeed, Feed
from hearth.core.access.transactions import Reading, Snapshot, Transaction
from hearth.core.access.viewer import ACCOUNT, account_from
from hearth.core.messages import building, channel_pages, pages, unread
from hearth.core.messages.pages import PageJson
from hearth.db.connection import DbConnection, Row
from hearth.models.errors import Invalid
from hearth.models.requests import CatchUp, Paging, Unchecked
from hearth.models.shapes import Found


async def load_found(
    db: DbConnection, wanted: Collection[tuple[int, int]], blocked: Collection[int] = ()
) -> list[Found]:
    """Load (account, message) pairs in the order given. Each account must see its message."""
    if not wanted:
        return []
    rows = await db.rows(
        f"""
        select {building.stored("asked.account_id", "me.sees_agents")} as message,
            s.name as server_name, c.name as channel_name, {ACCOUNT}
        from unnest($1::bigint[], $2::bigint[]) with ordinality asked(account_id, message_id, n)
        join messages m on m.id = asked.message_id {building.AUTHOR}
        cross join lateral (select {rules.sees_agents_in("m.home_id", "asked.account_id")} offset 0) me(sees_agents)
        left join servers s on s.id = m.server_id
        left join channels c on c.id = m.channel_id
        left join accounts a on a.id = (
            select other_id from participants where (conversation_id, account_id) = (m.home_id, asked.account_id)
        )
        order by n
        """,
        *zip(*wanted, strict=True),
    )
    return [
        Found(
            message=building.fields_of(row["message"], blocked),
            server_name=row["server_name"],
            channel_name=row["channel_name"],
            with_=row["id"] and account_from(row),
        )
        for row in rows
    ]


async def found_by(at: Transaction, message_ids: Iterable[int]) -> list[Found]:
    """`load_found`, for the viewer."""
    return await load_found(at.db, [(at.viewer.id, id) for id in message_ids], at.viewer.blocked)


async def load(at: Transaction, message_id: int, feed: Feed) -> building.Fields:
    """A message that is known to exist, and to be seen."""
    stored = await at.db.value(
        f"select {building.stored('$2', '$3')} from messages m {building.AUTHOR} where m.id = $1",
        message_id,
        at.viewer.id,
        feed.sees_agents,
    )
    return building.fields_of(stored, at.viewer.blocked)


async def get(at: Snapshot, message_id: int) -> building.MessageJson:
    """One message or placeholder."""
    _, feed = await lookup.message(at, message_id)
    return building.encode(await load(at, message_id, feed))


async def of_channel(at: Reading, channel_id: int, query: Unchecked[Paging]) -> PageJson:
    """A page of a channel's top-level messages: the latest, without a cursor."""
    try:
        window = pages.Window.of(query.check())
    except Invalid:
        await channel_pages.read(at, channel_id, pages.Window.of(Paging(limit=1)))  # 404 ranks before 400.
        raise
    return await channel_pages.read(at, channel_id, window)


async def of_conversation(at: Snapshot, conversation_id: int, query: Unchecked[Paging]) -> PageJson:
    """A page of a conversation: the latest, without a cursor."""
    return await _page(at, conversation_id, await lookup.conversation(at, conversation_id), query.check())


async def of_thread(at: Snapshot, message_id: int, query: Unchecked[Paging]) -> PageJson:
    """A page of a message's replies: the latest, without a cursor."""
    parent, feed = await lookup.message(at, message_id)
    require_thread(parent, feed)
    return await _page(at, message_id, feed, query.check())


def require_thread(parent: Row, feed: Feed) -> None:
    if parent["parent_id"] or not isinstance(feed, ChannelFeed):
        raise Invalid("Only a top-level message in a channel can have a thread.", "no_thread")


_PAGE = {
    forwards: f"select {pages.messages_sql('$1', '$6', forwards)}, {unread.first_unread('$1', '$7::bigint', '$6')}"
    for forwards in (False, True)
}


async def _page(at: Snapshot, list_id: int, feed: Feed, paging: Paging) -> PageJson:
    window = pages.Window.of(paging)
    marked = feed.id if list_id == feed.id else None  # A page of replies has no first unread.
    stored, first_unread_id = await at.db.one(
        _PAGE[window.forwards], at.viewer.id, list_id, *window.bounds, feed.sees_agents, marked
    )
    return pages.encode(*window.cut(stored, at.viewer.blocked), first_unread_id)


async def of_server(at: Snapshot, server_id: int, query: Unchecked[CatchUp]) -> PageJson:
    """All that you can see in a server after a cursor, replies included; the latest, without one."""
    standing = await lookup.server(at, server_id)
    window = pages.Window.of(Paging(**dict(query.check())))
    stored = await at.db.column(
        f"""
        select {building.stored("$1", "$6")} from messages m {building.AUTHOR}
        where m.home_id = $2 and m.id > $3 and m.id < $4 and {rules.sees("m.agent_traffic", "$6")}
            and m.channel_id = any(array(
                select c.id from {rules.CHANNEL_VIEWERS} where me.server_id = $2 and me.account_id = $1
            ))
        order by m.id {"asc" if window.forwards else "desc"} limit $5
        """,
        at.viewer.id,
        server_id,
        *window.bounds,
        standing.sees_agents,
    )
    return pages.encode(*window.cut(stored, at.viewer.blocked), None)
