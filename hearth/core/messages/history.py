"""Reading messages, as one viewer sees them."""

from collections.abc import Collection
from typing import Any, TypeVar

from hearth.core.access import lookup, rules
from hearth.core.access.rules import ChannelFeed, Feed
from hearth.core.access.transactions import Reading, Snapshot
from hearth.core.ids import time_of
from hearth.core.messages import unread
from hearth.db.connection import DbConnection, Row
from hearth.models.base import MAX_ID
from hearth.models.errors import Invalid
from hearth.models.requests import CatchUp, Paging, Unchecked
from hearth.models.shapes import Account, Found, Message, MessageText, Page
from hearth.models.text import PALETTE

T = TypeVar("T", bound=MessageText)


def _columns(account: str, sees_agents: str) -> str:
    """Of a message `m` and its `author`, in the order that `_fields` reads them."""
    return f"""
        m.id, m.server_id, m.channel_id, m.conversation_id, m.parent_id, m.body, m.edited_at,
        m.author_id, author.username, author.kind,
        case when {sees_agents} then m.replies else m.plain_replies end,
        case when m.reacted then array(
            select array[emoji, count(*), count(*) filter (where account_id = {account})] from reactions
            where message_id = m.id and {rules.sees("by_agent", sees_agents)} group by emoji order by emoji
        ) end
    """


_AUTHOR = "left join accounts author on author.id = m.author_id"
_BLOCKED = {"author": None, "body": "", "blocked": True}


def _fields(row: Row, blocked: Collection[int]) -> dict[str, Any]:
    """A `Message`'s. Validating a whole page of these at once takes half as long as building each."""
    id, server, channel, conversation, parent, body, edited_at, author, username, kind, replies, reactions = row[:12]
    fields = {
        "id": id,
        "serverId": server,
        "channelId": channel,
        "conversationId": conversation,
        "parentId": parent,
        "author": author and {"id": author, "username": username, "kind": kind},
        "body": body,
        "createdAt": time_of(id),
        "editedAt": edited_at,
        "deleted": author is None,
        "blocked": False,
        "replyCount": replies,
        "reactions": [{"emoji": PALETTE[i], "count": n, "mine": mine} for i, n, mine in reactions] if reactions else (),
    }
    return fields | _BLOCKED if author in blocked else fields


def as_blocked(message: T) -> T:
    return message.model_copy(update=_BLOCKED)


async def load_found(db: DbConnection, wanted: Collection[tuple[int, int]]) -> list[Found]:
    """Messages with where they are, in the order asked. Each is an (account, message) known to be seen, unblocked."""
    if not wanted:
        return []
    rows = await db.rows(
        f"""
        select {_columns("asked.account_id", "me.sees_agents")},
            s.name, c.name, other.id, other.username, other.kind
        from unnest($1::bigint[], $2::bigint[]) with ordinality asked(account_id, message_id, n)
        join messages m on m.id = asked.message_id {_AUTHOR}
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
            message=_fields(row, ()),
            server_name=row[12],
            channel_name=row[13],
            with_=row[14] and Account(id=row[14], username=row[15], kind=row[16]),
        )
        for row in rows
    ]


async def load(at: Reading, message_id: int, feed: Feed) -> Message | None:
    row = await at.db.row(
        f"select {_columns('$2', '$3')} from messages m {_AUTHOR} where m.id = $1",
        message_id,
        at.viewer.id,
        feed.sees_agents,
    )
    return None if row is None else Message.model_validate(_fields(row, at.viewer.blocked))


async def load_existing(at: Reading, message_id: int, feed: Feed) -> Message:
    message = await load(at, message_id, feed)
    assert message
    return message


async def get(at: Snapshot, message_id: int) -> Message:
    """One message or placeholder."""
    _, feed = await lookup.message(at, message_id)
    return await load_existing(at, message_id, feed)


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
        select {_columns("$2", "$3")}, {unread.first_unread("$2", "$7::bigint", "$3")} as first_unread_id
        from (
            select m.* from unnest({rules.traffic_seen("$3")}) traffic, lateral (
                select * from messages where list_id = $1 and agent_traffic = traffic and id > $4 and id < $5
                order by id {direction} limit $6
            ) m
            order by id {direction} limit $6
        ) m {_AUTHOR}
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
        select {_columns("$2", "$3")} from messages m {_AUTHOR}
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
    messages = [_fields(row, blocked) for row in rows[:limit]]
    return Page(messages=messages, has_more=len(rows) > limit, first_unread_id=first_unread_id)
