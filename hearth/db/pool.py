"""A pool of connections. asyncpg's own would cross the bridge twice more for every use."""

from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio

from hearth.db.connection import DbConnection, is_storage_fault
from hearth.models.errors import Unavailable
from hearth.runtime.tasks import acquire_within

RECENT_USES = 20
RECENT_SECONDS = 5


def too_busy() -> Unavailable:
    return Unavailable("Hearth is too busy right now; try again in a moment.", "busy")


class Pool:
    """Opens connections as they are needed, so it outlasts a restart of Postgres."""

    def __init__(self, dsn: str, size: int, wait_seconds: float = 5) -> None:
        self.dsn = dsn
        self._free = trio.Semaphore(size)
        self._wait_seconds = wait_seconds
        self._idle: list[DbConnection] = []
        self._uses: deque[tuple[float, bool]] = deque(maxlen=RECENT_USES)

    def sibling(self, size: int) -> "Pool":
        """A pool with connections of its own, whose uses count towards this one's `is_failing`."""
        sibling = Pool(self.dsn, size, self._wait_seconds)
        sibling._uses = self._uses
        return sibling

    @property
    def is_failing(self) -> bool:
        """Whether most recent uses got no connection, or met a fault of Postgres's storage."""
        recent = [failed for at, failed in self._uses if at > trio.current_time() - RECENT_SECONDS]
        return 2 * sum(recent) > len(recent)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[DbConnection]:
        if not await acquire_within(self._free, self._wait_seconds):
            raise too_busy()
        failed = True
        try:
            connection = self._take_idle() or await DbConnection.open(self.dsn)
            failed = False
            try:
                yield connection
            except Exception as error:
                failed = is_storage_fault(error)
                raise
            finally:
                if connection.reusable:
                    self._idle.append(connection)
                else:
                    connection.close()
        finally:
            self._uses.append((trio.current_time(), failed))
            self._free.release()

    def _take_idle(self) -> DbConnection | None:
        while self._idle:
            if (connection := self._idle.pop()).reusable:
                return connection
        return None
