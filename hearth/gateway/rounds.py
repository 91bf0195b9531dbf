"""Writing a large audience's events out a few people at a time, so that everything else goes on in between.

Each home has its own rounds, and the homes take turns. What comes during a round leaves in the next, in one write
for each socket, so a busy home's rounds get cheaper for each event. If they still fall behind, its writers wait.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from time import perf_counter
from typing import Protocol

import trio

from hearth.core.actor.person import Person
from hearth.gateway.streams import Deferred
from hearth.runtime.tasks import Doorbell

_E = __import__("os").environ.get
TURN_SECONDS = float(_E("HEARTH_ZT", 0.0005))
YIELD_SECONDS = float(_E("HEARTH_ZY", 0.001))
# These three count the bytes that wait for each member until the next round.
HOLD_BYTES = int(_E("HEARTH_ZH", 32)) * 1024  # This process's writes to the home wait.
BACKLOG_BYTES = 2 * HOLD_BYTES  # Every process's do.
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


def _for_one_turn(people: set[Person]) -> Iterator[Person]:
    """A turn is timed, since the cost of a person ranges from one small write to tens of kilobytes."""
    end = perf_counter() + TURN_SECONDS
    while people and perf_counter() < end:
        yield people.pop()


async def _let_others_finish() -> None:
    """A send takes some twenty steps. If a turn came between each two of them, it would take twenty turns."""
    end = perf_counter() + YIELD_SECONDS
    quiet = 0
    while quiet < int(_E("HEARTH_ZQ", 2)) and perf_counter() < end:
        await trio.lowlevel.checkpoint()
        quiet = 0 if trio.lowlevel.current_statistics().tasks_runnable else quiet + 1


class Rounds:
    """`flush` flushes some mailboxes and counts the deliveries. `finished` is told each round's runs and count."""

    def __init__(
        self,
        flush: Callable[[Iterable[Person]], int],
        finished: Callable[[list[Deferred], int], object],
        writers: Writers,
    ) -> None:
        self._flush, self._finished, self._writers = flush, finished, writers
        self._current: dict[int, _Round] = {}
        self._next: dict[int, _Round] = {}
        self._doorbell = Doorbell()
        self._backlog_bell = Doorbell()

    def add(self, home_id: int, people: Collection[Person], deferred: Deferred) -> None:
        round = self._next.get(home_id) or self._next.setdefault(home_id, _Round())
        round.runs.append(deferred)
        round.people.update(people)
        size = sum(len(effect.tail) for effect in deferred.run.effects)
        if round.size <= HOLD_BYTES < round.size + size:
            self._writers.hold(home_id)
        round.size += size
        if round.size > MAX_BYTES:
            self._finished(round.runs, self._flush(self._begin(home_id).people))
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
            await _let_others_finish()

    def _take_turn(self, home_id: int) -> None:
        round = self._current.pop(home_id)
        round.deliveries += self._flush(_for_one_turn(round.people))
        if round.people:
            self._current[home_id] = round
            return
        self._finished(round.runs, round.deliveries)
        if home_id in self._next:
            self._current[home_id] = self._begin(home_id)

    def _begin(self, home_id: int) -> _Round:
        round = self._next.pop(home_id)
        if _E("HEARTH_ZL"): open("/tmp/rounds","a").write(f"{round.size//1024}:{int(perf_counter()*1000)%10000} ")
        if round.size > HOLD_BYTES:
            self._writers.release(home_id)
        return round
