"""Restoring a backup, in one transaction. The log's table is made anew, and that changes the epoch."""

from hearth.backup import catalog
from hearth.backup.archive import Backup, Progress
from hearth.db import migrate
from hearth.db.connection import DbConnection
from hearth.settings import CannotStart

# The session is tuned for lookups in indexes; checking a foreign key reads whole tables.
_FOR_BULK = """
    set local idle_in_transaction_session_timeout = 0; set local maintenance_work_mem = '256MB';
    set local enable_seqscan = on; set local enable_hashjoin = on; set local enable_mergejoin = on
"""


async def restore(db: DbConnection, backup: Backup, storage: str, progress: Progress) -> None:
    """Make the tables as they were when the backup was taken, fill them, and then migrate them to today's."""
    files = migrate.migration_files()
    async with db.transaction():
        await migrate.lock_schema(db)
        if not await catalog.is_empty(db):
            raise CannotStart(f"A restore needs empty storage, and {storage} is in use: choose a new one.")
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
