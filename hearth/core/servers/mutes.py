"""Muted channels. Muting changes no count and no event's audience; it only asks clients to be quiet."""

from collections import defaultdict
from collections.abc import Collection

from hearth.db.connection import DbConnection


def is_muted(account: str, channel: str) -> str:
    return f"exists(select from mutes where (channel_id, account_id) = ({channel}, {account}) offset 0)"


async def muters(db: DbConnection, channel_id: int) -> set[int]:
    return set(await db.column("select account_id from mutes where channel_id = $1", channel_id))


async def group(
    db: DbConnection, account_ids: list[int], channel_ids: Collection[int]
) -> dict[frozenset[int], list[int]]:
    """The accounts, grouped by which of these channels they have muted."""
    sql = """select account_id, array_agg(channel_id) from (select * from mutes where account_id = any($1) offset 0) m
             where channel_id = any($2) group by account_id"""
    muted = {row[0]: row[1] for row in await db.rows(sql, account_ids, channel_ids)} if channel_ids else {}
    groups = defaultdict(list)
    for id in account_ids:
        groups[frozenset(muted.get(id, ()))].append(id)
    return groups
