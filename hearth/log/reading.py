"""Reading the log for one account: its seq, its streams, and the effects that it missed."""

from hearth.db.connection import DbConnection
from hearth.log.entries import COLUMNS, Effect

HEAD = "(select head from log_head)"
PRUNED = "(select pruned from log_tail)"


def seq_of(account: str) -> str:
    """SQL for the number of effects ever addressed to an account. Pruning doesn't change it."""
    return f"""(
        coalesce((select count from streams where id = {account}), 0) + (
            select coalesce(sum((select count from streams where id = sub.stream) - sub.from_count), 0)::bigint
            from subscriptions sub where sub.account_id = {account} and sub.to_position is null
        )
    )"""


def streams_of(account: str) -> str:
    """SQL for the streams that an account is subscribed to now."""
    return f"{account} || array(select stream from subscriptions where account_id = {account} and to_position is null)"


def _nearest(direction: str) -> str:
    """SQL for the positions of account $1's effects after $2 and up to $3: the first or last $4 of them."""
    return f"""
        select position
        from (
            select $1::bigint as stream, 0 as from_position, null as to_position
            union all select stream, from_position, to_position from subscriptions where account_id = $1
        ) sub, lateral (
            select position from log
            where stream = sub.stream and position > greatest(from_position, $2) and position <= least(to_position, $3)
            order by position {direction} limit $4
        ) effect
        order by position {direction} limit $4
    """


class Pruned(Exception):
    """The log no longer has what the reader needs next."""


async def rewind(db: DbConnection, account_id: int, position: int, count: int) -> int | None:
    """The position just before the account's last `count` effects up to `position`, if all of them are kept."""
    found, first = await db.one(
        f"select count(*), min(position) from ({_nearest('desc')}) last", account_id, 0, position, count
    )
    return int(first) - 1 if found == count else None


async def effects_after(db: DbConnection, account_id: int, position: int, count: int) -> list[Effect]:
    """The account's next `count` effects, which are known to have been committed."""
    rows = await db.rows(
        f"""select {COLUMNS} from log
            where position = any(array({_nearest("asc")})) and {PRUNED} <= $2 order by position""",
        account_id,
        position,
        2**63 - 1,
        count,
    )
    if len(rows) < count:
        raise Pruned
    return [Effect(*row) for row in rows]
