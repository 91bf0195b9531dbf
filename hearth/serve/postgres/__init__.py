"""The Postgres that Hearth runs for itself when it is given no `DATABASE_URL`."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from hearth.serve.folders import make_private_folder, opened, try_lock
from hearth.serve.postgres.server import PrivatePostgres
from hearth.settings import CannotStart

__all__ = ["DataFolderInUse", "PrivatePostgres", "claim", "private_postgres"]


class DataFolderInUse(CannotStart):
    pass


@contextmanager
def private_postgres(data_dir: Path) -> Iterator[str]:
    """Yield the DSN of the data folder's Postgres, as its superuser.

    If a Hearth is running there, this is its Postgres. Otherwise one is set up if need be, started, and stopped
    after the block. Entering and leaving both block the thread.
    """
    with ExitStack() as stack:
        try:
            postgres = stack.enter_context(claim(data_dir))
        except DataFolderInUse:
            postgres = PrivatePostgres(data_dir)
        else:
            postgres.start()
        yield postgres.dsn


@contextmanager
def claim(data_dir: Path, processes: int = 1) -> Iterator[PrivatePostgres]:
    """Hold the data folder for this process alone, and yield its Postgres, not yet started. Leaving stops it."""
    postgres = PrivatePostgres(data_dir, processes)
    data_dir = postgres.folder.parent
    make_private_folder(data_dir)
    if not os.access(data_dir, os.R_OK | os.W_OK | os.X_OK):
        raise CannotStart(f"Hearth may not write to {data_dir}: change its owner, or set HEARTH_DATA_DIR.")
    with opened(data_dir) as descriptor:
        if not try_lock(descriptor):
            raise DataFolderInUse(f"Another Hearth is already using {data_dir}: stop it, or set HEARTH_DATA_DIR.")
        try:
            yield postgres
        finally:
            postgres.stop()
