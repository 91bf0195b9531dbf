"""What has happened since `hearth mcp` started, kept so that nothing is lost however long the model works."""

from collections import deque
from itertools import chain
from typing import NamedTuple

import anyio
from cachetools import FIFOCache, LRUCache

from hearth.client import EventStream, Position, Refusal, Resync
from hearth.mcp.news import Filter
from hearth.models.events import Event

MAX_KEPT = 10_000
MAX_FILTERS = 1000


class Entry(NamedTuple):
    position: Position
    event: Event


class Backlog:
    """An entry's number is how many were added before it."""

    def __init__(self, username: str, start: Position) -> None:
        self._everything = Filter(username)
        self._kept: deque[Entry] = deque()
        self._dropped = 0
        self._floor = start  # The position just before the oldest entry.
        self._head = start
        self._changed = anyio.Event()
        self._error: Refusal | None = None
        self._read: LRUCache[Filter, int] = LRUCache(MAX_FILTERS)
        self._returned: FIFOCache[Position, None] = FIFOCache(MAX_KEPT)

    async def collect(self, stream: EventStream) -> None:
        try:
            async for event in stream:
                self.add(event, stream.position)
        except Refusal as refusal:
            self._error = refusal
            self._changed.set()

    def add(self, event: Event, position: Position) -> None:
        self._head = position
        if isinstance(event, Resync) or self._everything.takes(event):
            self._kept.append(Entry(position, event))
            if len(self._kept) > MAX_KEPT:
                self._floor = self._kept.popleft().position
                self._dropped += 1
            self._changed.set()
            self._changed = anyio.Event()

    def after(self, position: Position) -> "Reader | None":
        """None if that position is outside what is kept."""
        number = self._number_after(position)
        return None if number is None else Reader(self, number, position, repeats=True)

    def unreturned(self, wanted: Filter) -> "Reader":
        """Each filter has its own place, so that what one passed over is still there for another."""
        number = max(self._read.get(wanted, 0), self._read.get(self._everything, 0))
        before = self._kept[number - self._dropped - 1].position if number > self._dropped else self._floor
        return Reader(self, number, before, repeats=False)

    def note_returned(self, wanted: Filter, returned: list[Position], cursor: Position) -> None:
        self._returned.update(dict.fromkeys(returned))
        self._read[wanted] = max(self._read.get(wanted, 0), self._number_after(cursor) or 0)

    def _number_after(self, position: Position) -> int | None:
        if position.epoch == self._head.epoch and position.seq > self._head.seq:
            return None
        number = self._dropped + len(self._kept)
        for earlier in chain((entry.position for entry in reversed(self._kept)), [self._floor]):
            if earlier.epoch == position.epoch and earlier.seq <= position.seq:
                return number
            number -= 1
        return None


class Reader:
    """Gives a backlog's events as an `EventStream` gives Hearth's."""

    def __init__(self, backlog: Backlog, number: int, position: Position, *, repeats: bool) -> None:
        self.position = position
        self._backlog, self._number, self._repeats = backlog, number, repeats

    async def poll(self) -> Event | None:
        backlog = self._backlog
        if backlog._error:
            raise backlog._error
        if self._number < backlog._dropped:
            self.position, self._number = backlog._floor, backlog._dropped
            return Resync(seq=self.position.seq)
        while (index := self._number - backlog._dropped) < len(backlog._kept):
            self.position, event = backlog._kept[index]
            self._number += 1
            if self._repeats or self.position not in backlog._returned:
                return event
        self.position = backlog._head
        return None

    async def __anext__(self) -> Event:
        while not (event := await self.poll()):
            await self._backlog._changed.wait()
        return event
