"""Following the log in order, with no skips."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Protocol

import trio

from hearth.db.connection import DbConnection
from hearth.fanout import epochs
from hearth.log import reading
from hearth.log.entries import COLUMNS, Entry
from hearth.runtime.tasks import Doorbell

PAGE = 256
BUS_GRACE_SECONDS = 0.05


class Reader(Protocol):
    def take(self, entries: Sequence[Entry]) -> None:
        """Handle the next entries of the log."""

    def lose_position(self) -> None:
        """The log was restored, or pruned past the follower: what follows doesn't continue what came before."""


class Follower:
    """Holds one position in the log, and hands all that comes after it to a reader."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.position = 0
        self.head = 0
        """The latest position that is known to exist."""
        self.pruned = 0
        self._epoch: epochs.Epoch | None = None
        self._offered: deque[Entry] = deque(maxlen=16 * PAGE)
        self._offers = Doorbell()
        self._bus_works = False

    @property
    def epoch(self) -> str:
        """The name of the epoch that `position` is in, or "" before the first check."""
        return self._epoch.name if self._epoch else ""

    async def attach(self, db: DbConnection, ring: Callable[[], object]) -> None:
        """Start on a new connection. `ring` is called when the log grows, but call `check` regularly as well."""

        def heard(head: str) -> None:
            self.head = max(self.head, int(head))
            if self.head > self.position:
                ring()

        await db.listen("hearth_log", heard)
        self.head = 0
        await self.check(db)

    async def check(self, db: DbConnection) -> None:
        epoch = await epochs.follow(db, self._epoch, self.position)
        head, self.pruned = await db.one(f"select {reading.HEAD}, {reading.PRUNED}")
        is_new, self._epoch = epoch.name != self.epoch, epoch
        self.head = max(self.head, head)
        if is_new or self.position < self.pruned:
            self.position = head
            self._offered.clear()
            self._reader.lose_position()

    def offer(self, entries: Sequence[Entry]) -> None:
        """Take entries from the bus. `advance` uses them if they are the ones that it needs next."""
        self._offered += entries
        self._bus_works = True
        self._offers.ring()

    async def advance(self, db: DbConnection, until: int | None = None) -> None:
        """Hand over one page, stopping at `until`. Raises `Pruned` if the next entry is gone."""
        last = min(self.position + PAGE, until or self.position + PAGE)
        entries: Sequence[Entry] = await self._from_bus(last, may_wait=until is None) or await db.rows(
            f"select {COLUMNS} from log where position > $1 and position <= $2 order by position", self.position, last
        )
        if not entries or entries[0][0] != self.position + 1:
            raise reading.Pruned
        self.position = entries[-1][0]
        self._reader.take(entries)

    async def _from_bus(self, last: int, *, may_wait: bool) -> list[Entry]:
        """Postgres notifies us before the bus can deliver, so wait a moment for a bus that has been working."""
        entries = self._take_offered(last)
        if may_wait and self._bus_works and not entries and not self._offered:
            with trio.move_on_after(BUS_GRACE_SECONDS) as grace:
                while not (entries := self._take_offered(last)) and not self._offered:
                    await self._offers.wait()
            self._bus_works = not grace.cancelled_caught
        return entries

    def _take_offered(self, last: int) -> list[Entry]:
        offered, entries, wanted = self._offered, [], self.position + 1
        while offered and offered[0][0] <= min(wanted, last):
            if (entry := offered.popleft())[0] == wanted:
                entries.append(entry)
                wanted += 1
        return entries
