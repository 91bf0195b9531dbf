"""Where Hearth's data is, for the operator's commands: the same whether Hearth is running or not."""

import signal
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

import outcome
import trio

from hearth.db import bridge
from hearth.db.connection import DbConnection
from hearth.db.migrate import connected
from hearth.serve.postgres import PrivatePostgres, private_postgres
from hearth.settings import CannotStart, Settings

T = TypeVar("T")


class Storage:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._private = None if settings.database_url else PrivatePostgres(settings.data_dir)

    def __str__(self) -> str:
        return f"the data folder {self.folder}" if self.folder else "the database at DATABASE_URL"

    @property
    def folder(self) -> Path | None:
        return self._private.folder.parent if self._private else None

    @property
    def exists(self) -> bool:
        try:
            return self._private is None or self._private.exists
        except OSError as error:
            reason = str(error.strerror).lower()
            raise CannotStart(f"Hearth can't open {self} ({reason}): run this as the user that runs Hearth.") from None

    def run(self, purpose: str, work: Callable[[DbConnection], Awaitable[T]], *, may_create: bool = False) -> T:
        """Do `work` on a connection. SIGINT and SIGTERM roll it back, and raise `KeyboardInterrupt`."""
        if not self.exists and not may_create:
            raise CannotStart(f"There is no Hearth in {self}: set HEARTH_DATA_DIR or DATABASE_URL as Hearth has it.")
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with self._dsn() as dsn:
            return bridge.run(partial(_run_interruptibly, dsn, purpose, work))

    @contextmanager
    def _dsn(self) -> Iterator[str]:
        if self.folder is None:
            yield self._settings.dsn
        else:
            with private_postgres(self.folder) as dsn:
                yield dsn


async def _run_interruptibly(dsn: str, purpose: str, work: Callable[[DbConnection], Awaitable[T]]) -> T:
    interrupted = False

    async def hang_up_on_signal() -> None:
        nonlocal interrupted
        await anext(signals)
        interrupted = True
        db.close()  # Cancelling would wait for the statement, and a COPY can take minutes.

    with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
        async with connected(dsn, purpose) as db:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(hang_up_on_signal)
                result = await outcome.acapture(work, db)
                nursery.cancel_scope.cancel()
            if interrupted and isinstance(result, outcome.Error):
                raise KeyboardInterrupt
            return result.unwrap()
