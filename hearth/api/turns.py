"""Keeping one caller's flood of requests from taking every connection to the database."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio

from hearth.models.errors import TooMany
from hearth.runtime.tasks import acquire_within

AT_ONCE = 6  # Fewer than a process has connections.
WAIT_SECONDS = 5


class Turns:
    """A credential's requests queue behind each other, rather than in front of everyone else's."""

    def __init__(self) -> None:
        self._free: dict[bytes, trio.Semaphore] = {}

    @asynccontextmanager
    async def take(self, digest: bytes) -> AsyncIterator[None]:
        if (free := self._free.get(digest)) is None:
            free = self._free[digest] = trio.Semaphore(AT_ONCE)
        if not await acquire_within(free, WAIT_SECONDS):
            raise TooMany("You have too many requests waiting; send fewer at once.", retry_after=1)
        try:
            yield
        finally:
            free.release()
            if free.value == AT_ONCE:
                del self._free[digest]
