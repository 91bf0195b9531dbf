"""Keeping one account's flood of requests, or one subject's crowd, from taking every connection to the database."""

from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager

import trio
from lru import LRU

from hearth.models.errors import TooMany

# Each is far fewer than a process has connections.
AT_ONCE_PER_ACCOUNT = 2
READS_PER_SUBJECT = 3
WRITES_PER_SUBJECT = 1  # They would only wait for each other's lock, each on a connection.
MAX_WAITING_PER_ACCOUNT = 256
WAIT_SECONDS = 30


class Lines:
    """A line of requests for each key that has any. Whoever has entered one must leave it."""

    def __init__(self, at_once: int) -> None:
        self._at_once = at_once
        self._entered: dict[Hashable, int] = {}
        self._waiting: dict[Hashable, trio.lowlevel.ParkingLot] = {}

    def waiting(self, key: Hashable) -> int:
        return len(self._waiting.get(key, ()))

    async def enter(self, key: Hashable, seconds: float = WAIT_SECONDS) -> None:
        if (entered := self._entered.get(key, 0)) < self._at_once:
            self._entered[key] = entered + 1
            return None
        with trio.move_on_after(seconds):
            return await self._waiting.setdefault(key, trio.lowlevel.ParkingLot()).park()
        raise TooMany("That request waited too long for its turn; try again in a moment.", retry_after=1)

    def leave(self, key: Hashable) -> None:
        if waiting := self._waiting.get(key):
            waiting.unpark()  # The next one takes this one's place.
        elif self._entered[key] > 1:
            self._entered[key] -= 1
        else:
            del self._entered[key]
            self._waiting.pop(key, None)


class Turns:
    """A request waits behind its own account's, then behind others for the same subject, and behind nobody else's."""

    def __init__(self) -> None:
        self.account_ids: LRU[bytes, int] = LRU(50_000)
        """By credential. One that isn't here yet takes turns as if it were an account by itself."""
        self._accounts = Lines(AT_ONCE_PER_ACCOUNT)
        self._reads, self._writes = Lines(READS_PER_SUBJECT), Lines(WRITES_PER_SUBJECT)

    @asynccontextmanager
    async def take(self, digest: bytes, subject: Hashable, *, writes: bool) -> AsyncIterator[None]:
        account = self.account_ids.get(digest, digest)
        if self._accounts.waiting(account) >= MAX_WAITING_PER_ACCOUNT:
            raise TooMany("You have too many requests waiting; send fewer at once.", retry_after=1)
        subjects = self._writes if writes else self._reads
        subject = subject or object()  # With no subject, it has a line to itself.
        await self._accounts.enter(account)
        try:
            await subjects.enter(subject)
            try:
                yield
            finally:
                subjects.leave(subject)
        finally:
            self._accounts.leave(account)
