"""Keeping one account's flood of requests, or one subject's crowd, from taking every connection to the database."""

from collections.abc import AsyncIterator, Hashable
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext

from lru import LRU

from hearth.ingress.lines import Lines
from hearth.models.errors import TooMany

# Each is fewer than a process has connections.
AT_ONCE_PER_ACCOUNT = 2
READS_PER_SUBJECT = 3
WRITES_PER_SUBJECT = 1  # They would only wait for each other's lock, each on a connection.
MAX_WAITING_PER_ACCOUNT = 256
CROWD = 4  # A subject with this many reads waiting is crowded.
CROWDED_SECONDS = 0.03


def too_many_waiting() -> TooMany:
    return TooMany("You have too many requests waiting; send fewer at once.", retry_after=1)


class Turns:
    """A request waits behind its own account's, then behind others for the same subject, and behind nobody else's."""

    def __init__(self) -> None:
        self.account_ids: LRU[bytes, int] = LRU(50_000)
        """By credential. One that isn't here yet takes turns as if it were an account by itself."""
        self._accounts = Lines(AT_ONCE_PER_ACCOUNT)
        self._reads = Lines(READS_PER_SUBJECT, from_both_ends=True)
        self._writes = Lines(WRITES_PER_SUBJECT)
        self._crowded = Lines(at_once=1)

    @asynccontextmanager
    async def take(self, digest: bytes, subject: Hashable, *, writes: bool) -> AsyncIterator[None]:
        account = self.account_ids.get(digest, digest)
        if self._accounts.waiting(account) >= MAX_WAITING_PER_ACCOUNT:
            raise too_many_waiting()
        subjects = self._writes if writes else self._reads
        subject = subject or object()  # With no subject, it has a line to itself.
        with await self._accounts.enter(account), await subjects.enter(subject):
            is_crowded = not writes and subjects.waiting(subject) >= CROWD
            with await self._enter_crowded() if is_crowded else nullcontext():
                yield

    async def _enter_crowded(self) -> AbstractContextManager[None]:
        """All crowded subjects share one turn, or a few of them would keep every core busy."""
        try:
            return await self._crowded.enter(None, CROWDED_SECONDS)
        except TooMany:  # One crowd's slow reads must not stop another's.
            return nullcontext()
