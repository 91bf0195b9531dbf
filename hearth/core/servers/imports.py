"""What the rest of Hearth knows of imports: unclaimed accounts, a run's locks, and what an interrupted run leaves."""

from hearth.core.messages import purging
from hearth.db.connection import DbConnection
from hearth.models.errors import Conflict

_TURN = "0, 5"
_ACCOUNTS = "5, hashint8($1)"

UNCLAIMED = "(kind = 'human' and password_hash is null and not deleted)"
"""SQL for whether an account is an imported person's, and nobody can sign in to it yet."""


async def is_unclaimed(db: DbConnection, account_id: int) -> bool:
    return bool(await db.value(f"select {UNCLAIMED} from accounts where id = $1", account_id))


async def take_turn(db: DbConnection) -> bool:
    """Try the lock that a running import holds. It lasts until the connection ends."""
    return bool(await db.value(f"select pg_try_advisory_lock({_TURN})"))


async def keep_accounts_still(db: DbConnection, import_id: int) -> None:
    """Keep an import's accounts from being attached to others, until the connection ends."""
    await db.execute(f"select pg_advisory_lock({_ACCOUNTS})", import_id)


async def release_locks(db: DbConnection) -> None:
    """Closing the connection does this too, but only a moment later."""
    await db.execute("select pg_advisory_unlock_all()")


async def require_not_running(db: DbConnection, import_id: int) -> None:
    """It then can't start until the transaction ends."""
    if not await db.value(f"select pg_try_advisory_xact_lock_shared({_ACCOUNTS})", import_id):
        raise Conflict("More history is being imported just now; try again in a minute.", "try_again")


async def begin_run(db: DbConnection, server_id: int, new_channel_ids: list[int]) -> int:
    sql = "insert into import_runs (home_id, channel_ids) values ($1, $2) returning id"
    return int(await db.value(sql, server_id, new_channel_ids))


async def finish_run(db: DbConnection, run_id: int) -> None:
    await db.execute("update import_runs set server_id = home_id where id = $1", run_id)


async def discard_abandoned(db: DbConnection) -> None:
    """Have the messages of unfinished runs purged, unless another connection is running one."""
    if not await db.value("select exists(select from import_runs where server_id is null)"):
        return
    async with db.transaction():
        if await db.value(f"select pg_try_advisory_xact_lock({_TURN})"):
            for home_id, channel_ids, has_server in await db.rows(
                """delete from import_runs where server_id is null
                   returning home_id, channel_ids, exists(select from servers where id = home_id)"""
            ):
                await purging.schedule(db, channel_ids, None if has_server else home_id)
