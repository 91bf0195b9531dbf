"""Following the log in order, with no skips.

Entries are read from Postgres, unless they have been offered: by the bus, or by this process, which committed them.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

import trio

from hearth.db.connection import DbConnection
from hearth.fanout import epochs
from hearth.log import reading
from hearth.log.appending import Appended
from hearth.log.entries import COLUMNS, Entry
from hearth.runtime.tasks import Doorbell

PAGE = 256
MAX_OFFERED = 16 * PAGE
# Postgres's notification can come before an offer does, so an offer that is on its way is given this long.
BUS_GRACE_SECONDS = 0.05
OWN_GRACE_SECONDS = 0.002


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
        self._life = ""
        self._ring: Callable[[], object] = lambda: None
        self._offered: dict[int, Entry] = {}
        self._offers = Doorbell()
        self._bus_head: int | None = None
        """The latest position that the bus has brought, or None if it isn't working."""
        self._own_commits = 0

    @property
    def epoch(self) -> str:
        """The name of the epoch that `position` is in, or "" before the first check."""
        return self._epoch.name if self._epoch else ""

    async def attach(self, db: DbConnection, ring: Callable[[], object]) -> None:
        """Start on a new connection. `ring` is called when the log grows, but call `check` regularly as well."""
        self._ring = ring
        await db.listen("hearth_log", lambda head: self._grew(int(head)))
        self._forget_offers()
        await self.check(db)

    def _grew(self, head: int) -> None:
        self.head = max(self.head, head)
        if self.head > self.position:
            self._ring()

    def _forget_offers(self) -> None:
        self._offered.clear()
        self.head, self._life = 0, ""

    async def check(self, db: DbConnection) -> None:
        epoch = await epochs.follow(db, self._epoch, self.position)
        head, self.pruned, life = await db.one(f"select {reading.HEAD}, {reading.PRUNED}, log_life()")
        is_new, self._epoch = epoch.name != self.epoch, epoch
        if is_new or self.position < self.pruned:
            self.position = head
            self._forget_offers()
            self._reader.lose_position()
        self.head, self._life = max(self.head, head), life

    def offer(self, entries: Sequence[Entry]) -> None:
        """Take entries from the bus."""
        self._bus_head = entries[-1][0]
        self._keep(entries)

    @contextmanager
    def expecting(self) -> Iterator[Callable[[Appended], None]]:
        """Wrap a commit of this process's own. It yields the function that offers what was appended."""
        self._own_commits += 1
        try:
            yield self._offer_own
        finally:
            self._own_commits -= 1
            self._offers.ring()

    def _offer_own(self, appended: Appended) -> None:
        if appended.life == self._life:  # In another life, the same positions may hold other entries.
            self._keep(appended.entries)
            self._grew(appended.entries[-1][0])

    def _keep(self, entries: Sequence[Entry]) -> None:
        if len(self._offered) > MAX_OFFERED:
            self._offered.clear()
        self._offered |= {entry[0]: entry for entry in entries if entry[0] > self.position}
        self._offers.ring()

    async def advance(self, db: DbConnection, until: int | None = None) -> None:
        """Hand over one page, stopping at `until`. Raises `Pruned` if the next entry is gone."""
        first, last = self.position + 1, min(self.position + PAGE, until or self.position + PAGE)
        if until is None and first not in self._offered:
            await self._wait_for_offer(first)
        entries = self._take_offered(first, last)
        if not entries:
            sql = f"select {COLUMNS} from log where position between $1 and $2 order by position"
            entries = list(await db.rows(sql, first, last))
            if not entries or entries[0][0] != first:
                raise reading.Pruned
            for entry in entries:
                self._offered.pop(entry[0], None)
        self.position = entries[-1][0]
        self._reader.take(entries)

    async def _wait_for_offer(self, position: int) -> None:
        def is_bus_behind() -> bool:
            return self._bus_head is not None and self._bus_head < position

        with trio.move_on_after(BUS_GRACE_SECONDS if is_bus_behind() else OWN_GRACE_SECONDS):
            while position not in self._offered and (is_bus_behind() or self._own_commits):
                await self._offers.wait()
            return
        if is_bus_behind():
            self._bus_head = None

    def _take_offered(self, first: int, last: int) -> list[Entry]:
        entries = []
        for position in range(first, last + 1):
            if (entry := self._offered.pop(position, None)) is None:
                break
            entries.append(entry)
        return entries
