"""Looking things up for a viewer. One call both fetches and authorises, so what is hidden is simply missing."""

from collections.abc import Collection
from dataclasses import fields
from operator import itemgetter
from typing import NamedTuple

from hearth.core.access import rules
from hearth.core.access.audience import Audience
from hearth.core.access.rules import ChannelFeed, ConversationFeed, Feed, Standing
from hearth.core.access.transactions import Change, Transaction
from hearth.core.access.viewer import ACCOUNT, account_from
from hearth.db.connection import DbConnection, Row
from hearth.models.errors import NotFound
from hearth.models.shapes import Kind, Permission

STANDING = f"""
    s.id as server_id, s.name as server_name, s.owner_id, s.agent_only, s.allow_agents,
    s.owner_id = me.account_id as is_owner,
    me.kind, me.sees_agents, me.role_ids,
    case when me.role_ids = '{{}}' then '{{}}' else
        array(select unnest(permissions) from roles where id = any(me.role_ids)) end as granted,
    {rules.timeout_of("me.account_id", "s.id")} as timeout
"""
STANDINGS = "members me join servers s on s.id = me.server_id"
CHANNEL = f"""
    {STANDING}, c.id as channel_id, c.name, c.private, c.topic, c.category, c.role_ids as open_to, c.overrides
"""

_standing_columns = itemgetter(*(field.name for field in fields(Standing)))
_channel_columns = itemgetter("channel_id", "name", "private", "topic", "category", "open_to", "overrides")


def standing_from(row: Row) -> Standing:
    return Standing(*_standing_columns(row))


def channel_from(row: Row) -> ChannelFeed:
    return ChannelFeed(standing_from(row), *_channel_columns(row))


Pair = tuple[int, int]
"""An account, and a channel or conversation."""


async def load_channels(db: DbConnection, pairs: Collection[Pair]) -> dict[Pair, ChannelFeed]:
    """Of these pairs, those whose account can see the channel."""
    if not pairs:
        return {}
    rows = await db.rows(
        f"""select seen.*, asked.account_id as asker from unnest($1::bigint[], $2::bigint[]) asked(account_id, id),
            lateral (select {CHANNEL} {channel_viewer("asked.account_id", "asked.id")} limit 1) seen""",
        *zip(*pairs, strict=True),
    )
    return {(row["asker"], row["channel_id"]): channel_from(row) for row in rows}


def channel_viewer(account: str, channel: str) -> str:
    """SQL's `from` and `where` for one row of `CHANNEL_VIEWERS`, or none if the account can't see the channel."""
    return f"""
        from {rules.CHANNEL_VIEWERS}
        where me.account_id = {account} and c.id = {channel}
            and me.server_id = (select server_id from channels where id = {channel})
    """


async def load_conversations(db: DbConnection, pairs: Collection[Pair]) -> dict[Pair, ConversationFeed]:
    """Of these pairs, those whose account is in the conversation."""
    if not pairs:
        return {}
    rows = await db.rows(
        f"""select p.account_id, p.conversation_id, {ACCOUNT},
                {rules.shares_server("p.account_id", "p.other_id")} as shares_server
            from unnest($1::bigint[], $2::bigint[]) asked(account_id, conversation_id)
            join participants p using (account_id, conversation_id) join accounts a on a.id = p.other_id""",
        *zip(*pairs, strict=True),
    )
    feeds = [
        ConversationFeed(row["conversation_id"], row["account_id"], account_from(row), row["shares_server"])
        for row in rows
    ]
    return {(feed.account_id, feed.id): feed for feed in feeds}


class Group(NamedTuple):
    standing: Standing
    account_ids: list[int]


async def member_groups(db: DbConnection, server_id: int) -> list[Group]:
    """The owner, holders of roles, viewers of agents and the timed out, grouped by their rights. No others."""
    rows = await db.rows(
        f"""
        select {STANDING}, me.account_ids from servers s, lateral (
            select min(account_id) as account_id, kind, false as sees_agents, role_ids,
                array_agg(account_id) as account_ids
            from (
                select * from members where server_id = s.id and (role_ids <> '{{}}' or sees_agents)
                union select * from members where server_id = s.id and account_id = any(
                    s.owner_id || array(select account_id from timeouts where server_id = s.id)
                )
            ) special
            group by account_id = s.owner_id, kind, role_ids, {rules.timeout_of("special.account_id", "s.id")}
        ) me
        where s.id = $1
        """,
        server_id,
    )
    return [Group(standing_from(row), row["account_ids"]) for row in rows]


async def holders_of(db: DbConnection, server_id: int, *permissions: Permission) -> Audience:
    """The members who have any of these permissions."""
    groups = await member_groups(db, server_id)
    account_ids = [id for standing, ids in groups if any(map(standing.has, permissions)) for id in ids]
    return Audience.accounts(account_ids, server_id)


async def account_named(db: DbConnection, kind: Kind, username: str) -> Row | None:
    return await db.row(
        'select * from accounts where kind = $1 and name_key = lower($2 collate "C") and not deleted', kind, username
    )


async def load_standings(db: DbConnection, server_id: int, account_ids: Collection[int]) -> dict[int, Standing]:
    """Of these accounts, those that are members."""
    sql = f"select {STANDING}, me.account_id from {STANDINGS} where me.server_id = $1 and me.account_id = any($2)"
    return {row["account_id"]: standing_from(row) for row in await db.rows(sql, server_id, account_ids)}


async def server(at: Transaction, server_id: int) -> Standing:
    standing = (await load_standings(at.db, server_id, [at.viewer.id])).get(at.viewer.id)
    if standing is None or not at.viewer.reaches(server_id):
        raise NotFound
    return standing


async def channel(at: Transaction, channel_id: int) -> ChannelFeed:
    row = await at.db.row(f"select {CHANNEL} {channel_viewer('$1', '$2')}", at.viewer.id, channel_id)
    if row is None or not at.viewer.reaches(row["server_id"]):
        raise NotFound
    return channel_from(row)


async def channels_in(at: Transaction, server_id: int) -> list[ChannelFeed]:
    """The server's channels that the viewer sees. A member sees `general` at least."""
    sql = f"select {CHANNEL} from {rules.CHANNEL_VIEWERS} where (me.account_id, me.server_id) = ($1, $2)"
    rows = await at.db.rows(sql, at.viewer.id, server_id)
    if not rows or not at.viewer.reaches(server_id):
        raise NotFound
    return [channel_from(row) for row in rows]


async def conversation(at: Transaction, conversation_id: int) -> ConversationFeed:
    pair = (at.viewer.id, conversation_id)
    found = (await load_conversations(at.db, [pair])).get(pair)
    if found is None or not at.viewer.reaches(conversation_id):
        raise NotFound
    return found


async def message(at: Transaction, message_id: int) -> tuple[Row, Feed]:
    """A message's stored row, placeholders included, and its feed."""
    row = await at.db.row("select * from messages where id = $1", message_id)
    if row is None:
        raise NotFound
    feed = await channel(at, row["channel_id"]) if row["channel_id"] else await conversation(at, row["home_id"])
    if not rules.is_seen(row["agent_traffic"], feed):
        raise NotFound
    return row, feed


async def locked_server(change: Change, server_id: int, *accounts: int) -> Standing:
    await change.lock([server_id], accounts)
    return await server(change, server_id)


async def locked_channel(change: Change, channel_id: int) -> ChannelFeed:
    await change.lock([(await channel(change, channel_id)).server_id])
    return await channel(change, channel_id)
