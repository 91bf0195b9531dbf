"""Where Hearth's data is, for the operator's commands: the same whether Hearth is running or not."""

import os
import signal
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import outcome
import trio

from hearth.db import bridge
from hearth.db.connection import DbConnection
from hearth.db.migrate import connected, restore_unfinished
from hearth.serve.folders import make_private_folder
from hearth.serve.postgres import PrivatePostgres, private_postgres
from hearth.settings import CannotStart, Settings

T = TypeVar("T")

_HOLD = "unfinished-restore"


class Storage:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._private = None if settings.database_url else PrivatePostgres(settings.data_dir)
        self._is_restoring = False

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

    @contextmanager
    def held_for_restore(self) -> Iterator[None]:
        """Mark a new data folder as a restore's, until `end_hold`, when its database carries the mark instead."""
        self._is_restoring = True
        if self.folder is None or self.exists or self._is_held:
            yield
            return
        was_there = self.folder.exists()
        make_private_folder(self.folder)
        try:
            (self.folder / _HOLD).touch()
        except OSError as error:
            raise CannotStart(f"Hearth can't write in {self}: {str(error.strerror).lower()}.") from None
        try:
            yield
        except CannotStart:
            if not self.exists:  # The file was refused, so nothing has changed.
                self.end_hold()
                if not was_there:
                    with suppress(OSError):
                        self.folder.rmdir()
            raise

    def end_hold(self) -> None:
        if self.folder:
            (self.folder / _HOLD).unlink(missing_ok=True)

    def require_no_hold(self) -> None:
        if self._is_held and not self._is_restoring:
            raise restore_unfinished()

    @property
    def _is_held(self) -> bool:
        return self.folder is not None and os.path.lexists(self.folder / _HOLD)

    def run(self, purpose: str, work: Callable[[DbConnection], Awaitable[T]], *, may_create: bool = False) -> T:
        """Do `work` on a connection. A signal to stop rolls it back, and raises `KeyboardInterrupt`."""
        self.require_no_hold()
        if not self.exists and not may_create:
            raise CannotStart(f"There is no Hearth in {self}: set HEARTH_DATA_DIR or DATABASE_URL as Hearth has it.")
        for each in _stop_signals():
            signal.signal(each, signal.default_int_handler)
        with self._dsn() as dsn:
            return bridge.run(partial(_run_interruptibly, dsn, purpose, work))

    @contextmanager
    def _dsn(self) -> Iterator[str]:
        if self.folder is None:
            yield self._settings.dsn
        else:
            with private_postgres(self.folder) as dsn:
                yield dsn


def _stop_signals() -> list[signal.Signals]:
    """One that is being ignored, as SIGHUP is under nohup, stays ignored."""
    optional = [each for each in (signal.SIGHUP, signal.SIGQUIT) if signal.getsignal(each) != signal.SIG_IGN]
    return [signal.SIGINT, signal.SIGTERM, *optional]


async def _run_interruptibly(dsn: str, purpose: str, work: Callable[[DbConnection], Awaitable[T]]) -> T:
    interrupted = False

    async def hang_up_on_signal() -> None:
        nonlocal interrupted
        await anext(signals)
        interrupted = True
        db.close()  # Cancelling would wait for the statement, and a COPY can take minutes.

    with trio.open_signal_receiver(*_stop_signals()) as signals:
        async with connected(dsn, purpose) as db:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(hang_up_on_signal)
                result = await outcome.acapture(work, db)
                nursery.cancel_scope.cancel()
            if interrupted and isinstance(result, outcome.Error):
                raise KeyboardInterrupt
            return result.unwrap()
