"""What the commands share: starting up, reaching the database, and showing progress."""

import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

import click

if TYPE_CHECKING:
    from hearth.db.connection import DbConnection
    from hearth.settings import Settings

T = TypeVar("T")


@contextmanager
def starting(process: str) -> Iterator["Settings"]:
    """Set up logs and yield the settings. A refusal to start becomes one sentence and exit status 1."""
    from hearth.runtime.logging import set_up_logs
    from hearth.settings import CannotStart, load_settings

    set_up_logs(process)
    try:
        yield load_settings()
    except CannotStart as refusal:
        sys.exit(str(refusal))


def operate(work: Callable[["DbConnection"], Awaitable[T]], *, may_create: bool = False) -> tuple[T, str]:
    """Returns the result, and the name of the storage. A refusal becomes one sentence and exit status 1."""
    from hearth.db import migrate
    from hearth.models.errors import Refusal
    from hearth.serve.storage import Storage

    async def migrate_and_work(db: "DbConnection") -> T:
        async with db.transaction():
            await migrate.apply(db, migrate.migration_files())
        return await work(db)

    with starting("operator") as settings:
        storage = Storage(settings)
        try:
            return storage.run("do that", migrate_and_work, may_create=may_create), str(storage)
        except Refusal as refusal:
            sys.exit(str(refusal))


@contextmanager
def progress(stage: str, size: int) -> Iterator[Callable[[int], object]]:
    """A bar on a terminal, and elsewhere only the stage's name."""
    with click.progressbar(length=size, label=stage, file=sys.stderr, width=0) as bar:
        yield bar.update
