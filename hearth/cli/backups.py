from pathlib import Path
from typing import TYPE_CHECKING

import click

from hearth.cli.startup import progress, starting

if TYPE_CHECKING:
    from hearth.db.connection import DbConnection

_file = click.argument("file", type=click.Path(path_type=Path, readable=False))


@click.command()
@_file
def backup(file: Path) -> None:
    """Write all of Hearth's data to a new FILE.

    Hearth may be running. The file holds one moment, only you can read it, and it appears once it is complete.
    """
    from hearth.backup import archive, saving
    from hearth.serve.storage import Storage

    with starting("backup") as settings, archive.writing(file) as draft:
        storage = Storage(settings)
        storage.run("finish the backup", lambda db: saving.save(db, draft, progress))
    click.echo(f"Backed up {storage} to {file} ({file.stat().st_size / 1e6:,.1f} MB).")


@click.command()
@_file
def restore(file: Path) -> None:
    """Fill empty storage from the backup in FILE.

    Point HEARTH_DATA_DIR at a new folder, or DATABASE_URL at a new database. A stopped Hearth with no accounts will do
    too. If the restore is interrupted, Hearth won't start there until it has been repeated.
    """
    from hearth.backup import archive, restoring
    from hearth.serve.storage import Storage

    async def fill(db: "DbConnection") -> None:
        await restoring.prepare(db, str(storage))
        storage.end_hold()
        await restoring.restore(db, saved, progress)

    with starting("restore") as settings:
        storage = Storage(settings)
        with storage.held_for_restore(), archive.reading(file, progress) as saved:
            storage.run("restore this backup", fill, may_create=True)
    click.echo(f"Restored the backup of {saved.manifest.taken_at:%Y-%m-%d %H:%M} UTC into {storage}.")
