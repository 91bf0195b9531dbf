"""Writing a large audience's events out a few people at a time, so that everything else goes on in between.

Each home has its own rounds, and the homes take turns. What comes during a round leaves in the next, in one write
for each socket, so a busy home's rounds get cheaper for each event. If they still fall behind, its writers wait.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from math import inf
from time import perf_counter
from typing import Protocol

import trio

from hearth.core.actor.person import Person
from hearth.gateway.streams import Deferred
from hearth.runtime.tasks import Doorbell

SLICE_SECONDS = 0.0005
YIELD_SECONDS = 0.001
MAX_REST_SECONDS = 0.025
# These three count the bytes that wait for each member until the next round.
HOLD_BYTES = 32 * 1024  # This process's writes to the home wait.
BACKLOG_BYTES = 64 * 1024  # Every process's do.
MAX_BYTES = 256 * 1024  # It is all written at once, before it can overflow the sockets' queues.


class Writers(Protocol):
    def hold(self, home_id: int) -> None: ...

    def release(self, home_id: int) -> None: ...


@dataclass
class _Round:
    runs: list[Deferred] = field(default_factory=list)
    people: set[Person] = field(default_factory=set)
    size: int = 0
    deliveries: int = 0
    seconds: float = 0
    """What its slices have taken."""


def _for_one_slice(people: set[Person]) -> Iterator[Person]:
    """A slice of a round is timed, since the cost of a person ranges from one small write to tens of kilobytes."""
    end = perf_counter() + SLICE_SECONDS
    while people and perf_counter() < end:
        yield people.pop()


async def _let_others_finish() -> None:
    """Wait until no other task can run, so that a send isn't held up by a slice at each of its many awaits."""
    end, quiet_ticks = perf_counter() + YIELD_SECONDS, 0
    # `tasks_runnable` leaves out the tasks that have yet to run in this tick, so it must be 0 twice in a row.
    while quiet_ticks < 2 and perf_counter() < end:
        await trio.lowlevel.checkpoint()
        quiet_ticks = 0 if trio.lowlevel.current_statistics().tasks_runnable else quiet_ticks + 1


class Rounds:
    """`flush` flushes some mailboxes and counts the deliveries. `finished` is told each round's runs and count.

    When one round would follow straight on another, the home first rests for as long as the last took. Its rounds
    are then fewer and fuller, and leave time for others. A rest ends early rather than make writers wait.
    """

    def __init__(
        self,
        flush: Callable[[Iterable[Person]], int],
        finished: Callable[[list[Deferred], int], object],
        writers: Writers,
    ) -> None:
        self._flush, self._finished, self._writers = flush, finished, writers
        self._current: dict[int, _Round] = {}
        self._next: dict[int, _Round] = {}
        self._resting_until: dict[int, float] = {}
        self._doorbell = Doorbell()
        self._backlog_bell = Doorbell()

    def add(self, home_id: int, people: Collection[Person], deferred: Deferred) -> None:
        round = self._next.get(home_id) or self._next.setdefault(home_id, _Round())
        round.runs.append(deferred)
        round.people.update(people)
        size = sum(len(effect.tail) for effect in deferred.run.effects)
        if round.size <= HOLD_BYTES < round.size + size:
            self._writers.hold(home_id)
            self._resting_until.pop(home_id, None)
        round.size += size
        if round.size > MAX_BYTES:
            self._finished(round.runs, self._flush(self._begin(home_id).people))
        elif home_id not in self._current and home_id not in self._resting_until:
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
            for home_id in [id for id, end in self._resting_until.items() if end <= trio.current_time()]:
                del self._resting_until[home_id]
                self._current[home_id] = self._begin(home_id)
            if self._current:
                self._write_slice(next(iter(self._current)))
                await _let_others_finish()
            else:
                with trio.move_on_at(min(self._resting_until.values(), default=inf)):
                    await self._doorbell.wait()

    def _write_slice(self, home_id: int) -> None:
        round, start = self._current.pop(home_id), perf_counter()
        round.deliveries += self._flush(_for_one_slice(round.people))
        round.seconds += perf_counter() - start
        if round.people:
            self._current[home_id] = round
            return
        self._finished(round.runs, round.deliveries)
        if waiting := self._next.get(home_id):
            if waiting.size > HOLD_BYTES:
                self._current[home_id] = self._begin(home_id)
            else:
                self._resting_until[home_id] = trio.current_time() + min(round.seconds, MAX_REST_SECONDS)

    def _begin(self, home_id: int) -> _Round:
        round = self._next.pop(home_id)
        if round.size > HOLD_BYTES:
            self._writers.release(home_id)
        return round
