"""Restoring a backup, in one transaction. The log's table is made anew, and that changes the lineage."""

import re

from hearth.backup import catalog
from hearth.backup.archive import Backup, Progress
from hearth.db import migrate
from hearth.db.connection import DbConnection
from hearth.settings import CannotStart

# The session is tuned for lookups in indexes; checking a foreign key reads whole tables.
_FOR_BULK = """
    set local idle_in_transaction_session_timeout = 0;
    select set_config('maintenance_work_mem', least(setting::bigint * 8, 262144) || 'kB', true)
    from pg_settings where name = 'shared_buffers';
    set local enable_seqscan = on; set local enable_hashjoin = on; set local enable_mergejoin = on
"""


async def prepare(db: DbConnection, storage: str) -> None:
    """Empty the storage if it holds a Hearth with no accounts, and mark it, so that only a restore may use it."""
    async with db.transaction():
        await migrate.lock_schema(db)
        if await migrate.last_applied(db) and not await _has_accounts(db):
            if await catalog.has_other_sessions(db):
                raise CannotStart(f"Hearth is running on {storage}: stop it, and then restore.")
            await catalog.drop(db, _made_by_migrations())
        await db.execute(f"drop table if exists {migrate.UNFINISHED_RESTORE}")
        if not await catalog.is_empty(db):
            raise CannotStart(f"A restore needs empty storage, and {storage} is in use: choose a new one.")
        await db.execute(f"create unlogged table {migrate.UNFINISHED_RESTORE} ()")


async def _has_accounts(db: DbConnection) -> bool:
    """True as well for another program's database, which may have a table named `migrations` too."""
    if not (await migrate.has_table(db, "log_head") and await migrate.has_table(db, "accounts")):
        return True
    await db.execute("lock accounts in share mode")
    return bool(await db.value("select exists(select from accounts where not deleted)"))


def _made_by_migrations() -> list[str]:
    creation = re.compile(r"^create (?:or replace |unlogged )?(?:table|sequence|view|function) (\w+)", re.MULTILINE)
    texts = [path.read_text(encoding="utf-8") for path in migrate.migration_files().values()]
    return ["migrations", *creation.findall("\n".join(texts))]


async def restore(db: DbConnection, backup: Backup, progress: Progress) -> None:
    """Make the tables as they were when the backup was taken, fill them, and then migrate them to today's."""
    files = migrate.migration_files()
    async with db.transaction():
        await migrate.lock_schema(db)
        if not await migrate.has_table(db, migrate.UNFINISHED_RESTORE):
            raise CannotStart("Another restore has just filled this storage.")
        await db.execute(f"drop table {migrate.UNFINISHED_RESTORE}")
        await db.execute(_FOR_BULK)
        await migrate.apply(db, {number: files[number] for number in files if number <= backup.manifest.migration})
        # Making an index at the end is several times quicker than keeping it up row by row.
        keys = await catalog.keys_and_indexes(db)
        for drop, _ in reversed(keys):
            await db.execute(drop)
        await _fill(db, backup, progress)
        with progress("Indexing", len(keys)) as advance:
            for _, make in keys:
                await db.execute(make)
                advance(1)
        await migrate.apply(db, files)
        await db.execute(f"analyze {', '.join(table.quoted for table in await catalog.tables(db))}")


async def _fill(db: DbConnection, backup: Backup, progress: Progress) -> None:
    with progress("Copying", backup.size) as advance:
        for table in await catalog.tables(db):
            if backup.manifest.tables.get(table.name) != table.columns:
                raise CannotStart(f"This backup's table {table.name} is missing, or is not as Hearth makes it.")
            await db.execute(f"truncate {table.quoted}")  # A migration may have put first rows in.
            await db.copy_in(table.name, table.columns, backup.pieces(table.name, advance))
    for name, value in backup.manifest.sequences.items():
        await db.execute("select setval(to_regclass(quote_ident($1)), $2)", name, value)
