"""Keeping one account's flood of requests, or one subject's crowd, from taking every connection to the database."""

from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager, nullcontext

import trio
from cachetools import LRUCache

from hearth.models.errors import TooMany
from hearth.runtime.tasks import acquire_within

# Each is far fewer than a process has connections.
AT_ONCE_PER_ACCOUNT = 2
READS_PER_SUBJECT = 3
WRITES_PER_SUBJECT = 1  # They would only wait for each other's lock, each on a connection.
MAX_WAITING_PER_ACCOUNT = 256
WAIT_SECONDS = 30


class Lines:
    """A line of requests for each key that has any."""

    def __init__(self, at_once: int) -> None:
        self._at_once = at_once
        self._lines: dict[Hashable, trio.Semaphore] = {}

    def waiting(self, key: Hashable) -> int:
        return self._lines[key].statistics().tasks_waiting if key in self._lines else 0

    @asynccontextmanager
    async def turn(self, key: Hashable, seconds: float = WAIT_SECONDS) -> AsyncIterator[None]:
        if (line := self._lines.get(key)) is None:
            line = self._lines[key] = trio.Semaphore(self._at_once)
        if not await acquire_within(line, seconds):
            raise TooMany("That request waited too long for its turn; try again in a moment.", retry_after=1)
        try:
            yield
        finally:
            line.release()
            if line.value == self._at_once:
                del self._lines[key]


class Turns:
    """A request waits behind its own account's, then behind others for the same subject, and behind nobody else's."""

    def __init__(self) -> None:
        self._account_ids: LRUCache[bytes, int] = LRUCache(50_000)
        self._accounts = Lines(AT_ONCE_PER_ACCOUNT)
        self._reads, self._writes = Lines(READS_PER_SUBJECT), Lines(WRITES_PER_SUBJECT)

    def learn(self, digest: bytes, account_id: int) -> None:
        """Until this is called, a credential takes turns as if it were an account by itself."""
        self._account_ids[digest] = account_id

    @asynccontextmanager
    async def take(self, digest: bytes, subject: Hashable, *, writes: bool) -> AsyncIterator[None]:
        account = self._account_ids.get(digest, digest)
        if self._accounts.waiting(account) >= MAX_WAITING_PER_ACCOUNT:
            raise TooMany("You have too many requests waiting; send fewer at once.", retry_after=1)
        subjects = self._writes if writes else self._reads
        async with self._accounts.turn(account), subjects.turn(subject) if subject else nullcontext():
            yield
