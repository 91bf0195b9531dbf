"""Writing a large audience's events out a few people at a time, so that everything else goes on in between.

Each home has its own rounds, and the homes take turns. What is posted during a round leaves in the next, in one write
for each socket, so a busy home's rounds get cheaper for each event. If they still fall behind, its writers wait.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import Protocol

import trio

from hearth.core.actor.person import Person
from hearth.runtime.tasks import Doorbell

PEOPLE_PER_TURN = 24  # About a third of a millisecond.
# These three count the bytes that wait for each member until the next round.
HOLD_BYTES = 32 * 1024  # This process's writes to the home wait.
BACKLOG_BYTES = 64 * 1024  # Every process's do.
MAX_BYTES = 256 * 1024  # It is all written at once, before it can overflow the sockets' queues.


class Writers(Protocol):
    def hold(self, home_id: int) -> None: ...

    def release(self, home_id: int) -> None: ...


@dataclass
class _Round:
    position: int
    """Of its first effect in the log."""
    people: set[Person] = field(default_factory=set)
    size: int = 0
    deliveries: int = 0


class Rounds:
    """`flush` flushes some mailboxes and counts the deliveries. `finished` is told each round's position and count."""

    def __init__(
        self, flush: Callable[[Iterable[Person]], int], finished: Callable[[int, int], object], writers: Writers
    ) -> None:
        self._flush, self._finished, self._writers = flush, finished, writers
        self._current: dict[int, _Round] = {}
        self._next: dict[int, _Round] = {}
        self._doorbell = Doorbell()
        self._backlog_bell = Doorbell()

    def add(self, home_id: int, people: Collection[Person], position: int, size: int) -> None:
        """These people have been posted `size` bytes."""
        round = self._next.get(home_id) or self._next.setdefault(home_id, _Round(position))
        round.people.update(people)
        if round.size <= HOLD_BYTES < round.size + size:
            self._writers.hold(home_id)
        round.size += size
        if round.size > MAX_BYTES:
            self._finished(round.position, self._flush(self._begin(home_id).people))
        elif home_id not in self._current:
            self._current[home_id] = self._begin(home_id)
            self._doorbell.ring()
        elif round.size > BACKLOG_BYTES:
            self._backlog_bell.ring()

    async def backlogged(self) -> list[int]:
        """Wait until some homes are so far behind that every process's writes to them should wait."""
        while not (homes := [id for id, round in self._next.items() if round.size > BACKLOG_BYTES]):
            await self._backlog_bell.wait()
        return homes

    async def run(self) -> None:
        while True:
            while not self._current:
                await self._doorbell.wait()
            self._take_turn(next(iter(self._current)))
            await trio.lowlevel.checkpoint()

    def _take_turn(self, home_id: int) -> None:
        round = self._current.pop(home_id)
        round.deliveries += self._flush([round.people.pop() for _ in range(min(PEOPLE_PER_TURN, len(round.people)))])
        if round.people:
            self._current[home_id] = round
            return
        self._finished(round.position, round.deliveries)
        if home_id in self._next:
            self._current[home_id] = self._begin(home_id)

    def _begin(self, home_id: int) -> _Round:
        round = self._next.pop(home_id)
        if round.size > HOLD_BYTES:
            self._writers.release(home_id)
        return round
