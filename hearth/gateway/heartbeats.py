"""The open connections, and their heartbeats: one task for all, rather than a timer for each."""

from collections import deque
from collections.abc import Iterator
from itertools import chain
from typing import Generic, Protocol, TypeVar

import trio

SLOTS = 50
MIN_SILENCE_SECONDS = 60


class Beating(Protocol):
    def beat(self, max_silence_seconds: float) -> None: ...


B = TypeVar("B", bound=Beating)


class Wheel(Generic[B]):
    """A timing wheel that turns once each heartbeat interval. A new connection waits a whole turn for its first."""

    def __init__(self) -> None:
        self._slots: deque[set[B]] = deque(set() for _ in range(SLOTS))

    def __iter__(self) -> Iterator[B]:
        return chain.from_iterable(self._slots)

    def __len__(self) -> int:
        return sum(map(len, self._slots))

    def add(self, connection: B) -> set[B]:
        """Returns the slot, from which the connection removes itself when it closes."""
        self._slots[-1].add(connection)
        return self._slots[-1]

    async def turn(self, seconds: float) -> None:
        max_silence = max(3 * seconds, MIN_SILENCE_SECONDS)
        due = trio.current_time()
        while True:
            due = max(due + seconds / SLOTS, trio.current_time())
            await trio.sleep_until(due)
            self._slots.rotate(-1)
            for connection in list(self._slots[-1]):
                connection.beat(max_silence)
