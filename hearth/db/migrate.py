"""Applies the numbered SQL files that the database hasn't seen."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

import asyncpg
import structlog

from hearth.db.connection import DbConnection
from hearth.models.errors import Unavailable
from hearth.runtime.paths import shipped_folder
from hearth.settings import CannotStart

OLDEST_POSTGRES = 15
UNFINISHED_RESTORE = "unfinished_restore"
"""A table that exists from the start of a restore until it commits."""

logger = structlog.get_logger()


def restore_unfinished() -> CannotStart:
    return CannotStart(
        "A restore into this storage did not finish: run `hearth restore` again, or start afresh in new storage."
    )


def migration_files() -> dict[int, Path]:
    return {int(path.name.partition("_")[0]): path for path in sorted(shipped_folder("migrations").glob("*.sql"))}


async def migrate(dsn: str, storage: str | None = None) -> None:
    """Safe to call from several processes at once. Raises `CannotStart`, leaving the database as it was.

    If the database was empty, this logs that, with the name of its `storage`.
    """
    async with connected(dsn, "set up its tables in this database") as db, db.transaction():
        await lock_schema(db)
        is_new = not await last_applied(db)
        await apply(db, migration_files())
    if is_new and storage:
        logger.info(f"created a new, empty Hearth in {storage}")


@asynccontextmanager
async def connected(dsn: str, purpose: str) -> AsyncIterator[DbConnection]:
    """A connection for an operator's command. It has no time limit, and its errors become `CannotStart`."""
    try:
        with closing(await _open(dsn)) as db:
            await _check_server(db)
            yield db
    except (Unavailable, asyncpg.PostgresError) as error:
        raise CannotStart(f"Hearth can't {purpose} ({_reason(error.__cause__ or error)}).") from None


async def _open(dsn: str) -> DbConnection:
    try:
        return await DbConnection.open(dsn, statement_seconds=None)
    except Unavailable as error:
        if isinstance(cause := error.__cause__, (asyncpg.UndefinedObjectError, asyncpg.CantChangeRuntimeParamError)):
            raise CannotStart(f"Hearth can't honour a parameter of DATABASE_URL ({_reason(cause)}).") from None
        raise CannotStart(f"Hearth can't reach the database at DATABASE_URL ({_reason(error.__cause__)}).") from None
    except ValueError:
        raise CannotStart("DATABASE_URL is not valid: it should look like postgresql://user@host/database.") from None


def _reason(error: BaseException | None) -> str:
    return str(error).partition("\n")[0].rstrip(".") or "no answer"


async def _check_server(db: DbConnection) -> None:
    version, encoding = await db.one(
        "select current_setting('server_version_num')::int / 10000, current_setting('server_encoding')"
    )
    if version < OLDEST_POSTGRES:
        raise CannotStart(f"Hearth needs Postgres {OLDEST_POSTGRES} or later, and this one is {version}.")
    if encoding not in ("UTF8", "SQL_ASCII"):
        raise CannotStart(f"Hearth needs a database in the UTF8 encoding, and this one is in {encoding}.")


async def has_table(db: DbConnection, name: str) -> bool:
    """It reads the catalogue itself, since `to_regclass` can answer from before the lock that was just waited for."""
    found = "select exists(select from pg_class where relname = $1 and pg_table_is_visible(oid))"
    return bool(await db.value(found, name))


async def last_applied(db: DbConnection) -> int:
    """The number of the latest migration that this database has had, or 0."""
    if not await has_table(db, "migrations"):
        return 0
    return int(await db.value("select coalesce(max(number), 0) from migrations"))


async def lock_schema(db: DbConnection) -> None:
    """Keep other migrations and restores out, until the transaction ends."""
    await db.execute("set local lock_timeout = 0; select pg_advisory_xact_lock(0, 0)")


async def apply(db: DbConnection, files: dict[int, Path]) -> None:
    await lock_schema(db)
    if await has_table(db, UNFINISHED_RESTORE):
        raise restore_unfinished()
    await db.execute(
        "create table if not exists migrations (number integer primary key, applied_at timestamptz default now())"
    )
    applied = await last_applied(db)
    if applied > max(files):
        raise CannotStart("This database was set up by a newer Hearth; upgrade Hearth to use it.")
    for number, path in files.items():
        if number > applied:
            await db.execute(path.read_text(encoding="utf-8"))
            await db.execute("insert into migrations values ($1)", number)
