"""Taking a backup. It holds up no reader and no writer."""

from collections.abc import Callable
from zipfile import ZipFile

from hearth.backup import catalog
from hearth.backup.archive import FORMAT, MANIFEST, Manifest, Progress, member
from hearth.db.connection import DbConnection
from hearth.db.migrate import last_applied
from hearth.settings import CannotStart


async def save(db: DbConnection, archive: ZipFile, progress: Progress) -> None:
    if not await last_applied(db):
        raise CannotStart("This database has no Hearth in it, so there is nothing to back up.")
    known = ", ".join(table.quoted for table in await catalog.tables(db))
    async with db.transaction("isolation level repeatable read, read only"):
        # Under Hearth's usual name, a COPY that waits for a slow disk would be ended as a frozen process's.
        await db.execute("set local application_name = 'hearth backup'")
        # Locked before the snapshot starts: a table that a migration rewrote after that would look empty.
        await db.execute(f"set local idle_in_transaction_session_timeout = 0; lock {known} in access share mode")
        tables = await catalog.tables(db)
        manifest = Manifest(
            format=FORMAT,
            migration=await last_applied(db),
            taken_at=await db.value("select now()"),
            tables={table.name: table.columns for table in tables},
            sequences=await catalog.sequences(db),
        )
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
        with progress("Copying", sum(table.size for table in tables)) as advance:
            for table in tables:
                await _save_table(db, archive, table, advance)


async def _save_table(
    db: DbConnection, archive: ZipFile, table: catalog.Table, advance: Callable[[int], object]
) -> None:
    left = table.size  # The size on disk is only an estimate of the bytes that COPY gives.

    def write(piece: bytes) -> None:
        nonlocal left
        file.write(piece)
        advance(done := min(len(piece), left))
        left -= done

    with archive.open(member(table.name), "w", force_zip64=True) as file:
        await db.copy_out(table.name, table.columns, write)
    advance(left)
