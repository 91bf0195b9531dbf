"""The messages that others have sent since start-up, kept so that none is lost between two waits."""

from collections import deque
from itertools import islice
from typing import NamedTuple

import anyio

from hearth.models.shapes import Message

MAX_KEPT = 10_000


class BacklogPage(NamedTuple):
    messages: list[Message]
    cursor: int
    more: bool
    missed: bool


class Backlog:
    """A cursor is the number of entries added before it. A None entry marks messages that Hearth couldn't replay."""

    def __init__(self) -> None:
        self._kept: deque[Message | None] = deque(maxlen=MAX_KEPT)
        self._count = 0
        self._given = 0
        self._changed = anyio.Event()
        self._error: Exception | None = None

    def add(self, message: Message | None) -> None:
        self._kept.append(message)
        self._count += 1
        self._wake()

    def fail(self, error: Exception) -> None:
        self._error = error
        self._wake()

    def _wake(self) -> None:
        self._changed.set()
        self._changed = anyio.Event()

    async def take(self, cursor: int | None, limit: int, seconds: float) -> BacklogPage:
        """The messages after the cursor, or else after the last ones returned. It waits only if there are none."""
        stale = cursor is not None and cursor > self._count  # The cursor is from an earlier process.
        if stale:
            cursor = 0
        with anyio.move_on_after(seconds):
            while not stale and (self._given if cursor is None else cursor) == self._count:
                if self._error:
                    raise self._error
                await self._changed.wait()
        wanted, oldest = self._given if cursor is None else cursor, self._count - len(self._kept)
        start = max(wanted, oldest)
        entries = list(islice(self._kept, start - oldest, start - oldest + limit))
        end = start + len(entries)
        self._given = max(self._given, end)
        messages = [entry for entry in entries if entry]
        return BacklogPage(messages, end, end < self._count, stale or wanted < oldest or len(messages) < len(entries))
