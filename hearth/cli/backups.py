import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from hearth.cli.startup import starting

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
        storage.run("finish the backup", lambda db: saving.save(db, draft, _progress))
    click.echo(f"Backed up {storage} to {file} ({file.stat().st_size / 1e6:,.1f} MB).")


@click.command()
@_file
def restore(file: Path) -> None:
    """Fill empty storage from the backup in FILE.

    Point HEARTH_DATA_DIR at a new folder, or DATABASE_URL at a new database, and don't start Hearth there first.
    """
    from hearth.backup import archive, restoring
    from hearth.serve.storage import Storage

    with starting("restore") as settings, archive.reading(file, _progress) as saved:
        storage = Storage(settings)
        storage.run(
            "restore this backup", lambda db: restoring.restore(db, saved, str(storage), _progress), may_create=True
        )
    click.echo(f"Restored the backup of {saved.manifest.taken_at:%Y-%m-%d %H:%M} UTC into {storage}.")


@contextmanager
def _progress(stage: str, size: int) -> Iterator[Callable[[int], object]]:
    """A bar on a terminal, and elsewhere only the stage's name."""
    with click.progressbar(length=size, label=stage, file=sys.stderr, width=0) as bar:
        yield bar.update
