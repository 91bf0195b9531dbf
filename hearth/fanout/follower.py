"""Following the log in order, with no skips."""

from collections.abc import Callable
from typing import Protocol

from hearth.db.connection import Connection, Row
from hearth.fanout import log
from hearth.fanout.entries import COLUMNS

PAGE = 256


class Reader(Protocol):
    def take(self, entries: list[Row]) -> None:
        """The next entries of the log, as rows of `COLUMNS`."""

    def lose_place(self) -> None:
        """The log was restored, or pruned past the follower: what follows doesn't continue what came before."""


class Follower:
    """Holds one position in the log, and hands all that comes after it to a reader."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.position = 0
        self.head = 0
        """The latest position that is known to exist."""
        self.pruned = 0
        self.epoch = ""

    async def attach(self, db: Connection, ring: Callable[[], object]) -> None:
        """Start on a new connection. `ring` is only a doorbell: call `check` now and then as well."""

        def heard(head: str) -> None:
            self.head = max(self.head, int(head))
            if self.head > self.position:
                ring()

        await db.listen("hearth_log", heard)
        self.head = 0
        await self.check(db)

    async def check(self, db: Connection) -> None:
        head, self.pruned, epoch = await log.bounds(db)
        self.head = max(self.head, head)
        if epoch != self.epoch or not self.pruned <= self.position <= head:
            self.epoch, self.position = epoch, head
            self._reader.lose_place()

    async def advance(self, db: Connection, until: int | None = None) -> None:
        """Hand over one page, stopping at `until`. Raises `Pruned` if the next entry is gone."""
        last = min(self.position + PAGE, until or self.position + PAGE)
        entries = await db.rows(
            f"select {COLUMNS} from log where position > $1 and position <= $2 order by position", self.position, last
        )
        if not entries or entries[0][0] != self.position + 1:
            raise log.Pruned
        self.position = entries[-1][0]
        self._reader.take(entries)
