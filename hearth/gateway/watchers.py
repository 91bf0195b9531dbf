"""Which connections watch which places, and the writing of signals to them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import Protocol

import structlog
import trio

from hearth.core.access import rules
from hearth.core.actor.mailbox import Receiver
from hearth.core.actor.person import Person
from hearth.core.actor.runs import Run
from hearth.core.messages.drafts import Signal
from hearth.gateway.drafts import finished_in
from hearth.gateway.streams import Streams
from hearth.gateway.wire import QUEUE_BYTES, Wire
from hearth.runtime.tasks import in_portions

MAX_TYPING = 8  # In one list and one pass. Nobody can read more names than that.
MAX_BYTES = QUEUE_BYTES // 8  # For one connection in one pass, so that signals never get a slow reader closed.
WRITES_PER_TURN = 32
REST = 3  # After a pass, its home rests this many times as long as the pass took.

logger = structlog.get_logger()


class Watcher(Protocol):
    wire: Wire
    person: Person
    receiver: Receiver


class Watchers:
    """Watching checks nothing. A signal is checked as it is written, by the streams that an event would follow."""

    def __init__(self, nursery: trio.Nursery, streams: Streams) -> None:
        self._nursery, self._streams = nursery, streams
        self._of_place: dict[int, set[Watcher]] = {}
        self._places: dict[Watcher, set[int]] = {}
        self._waiting: dict[int, dict[tuple[int, int], Signal]] = {}
        """By home, while that has a task: the latest signal of each list and author."""
        self._superseded: dict[int, set[tuple[int, int]]] = {}
        """By home: the lists and authors whose message has arrived since its pass began."""

    def watch(self, watcher: Watcher, ids: Collection[int]) -> None:
        """Replace what a connection watches."""
        for id in self._places.pop(watcher, ()):
            self._of_place[id].remove(watcher)
            if not self._of_place[id]:
                del self._of_place[id]
        for id in ids:
            self._places.setdefault(watcher, set()).add(id)
            self._of_place.setdefault(id, set()).add(watcher)

    def post(self, signals: Iterable[Signal]) -> None:
        for signal in signals:
            if signal.list_id in self._of_place or signal.feed_id in self._of_place:
                if signal.home_id not in self._waiting:
                    self._waiting[signal.home_id] = {}
                    self._nursery.start_soon(self._serve, signal.home_id)
                self._waiting[signal.home_id][signal.list_id, signal.author_id] = signal

    def supersede(self, home_id: int, run: Run) -> None:
        """Events are written first, so a draft that is still waiting would otherwise follow its finished message."""
        if home_id in self._waiting:
            for key in finished_in(run):
                self._waiting[home_id].pop(key, None)
                self._superseded.setdefault(home_id, set()).add(key)

    async def _serve(self, home_id: int) -> None:
        """Each home paces itself, so its signals take a bounded share of the process, and delay no other home's."""
        try:
            while signals := self._waiting[home_id]:
                self._waiting[home_id], started = {}, trio.current_time()
                superseded = self._superseded[home_id] = set()
                await self._write(_thinned(signals.values()), superseded)
                await trio.sleep(REST * (trio.current_time() - started))
        except Exception:
            logger.exception("signals failed")
        finally:
            del self._waiting[home_id]
            self._superseded.pop(home_id, None)

    async def _write(self, signals: list[Signal], superseded: set[tuple[int, int]]) -> None:
        due: defaultdict[Watcher, list[tuple[Signal, bytes]]] = defaultdict(list)
        for signal in signals:
            watchers = {*self._of_place.get(signal.list_id, ()), *self._of_place.get(signal.feed_id, ())}
            text = signal.frame.encode()
            framed = signal._replace(blockers=set(signal.blockers)), Wire.headers[len(text)] + text
            for watcher in watchers:
                due[watcher].append(framed)
            if len(watchers) > WRITES_PER_TURN:
                await trio.lowlevel.checkpoint()
        async for some in in_portions(list(due.items()), WRITES_PER_TURN):
            for watcher, framed_signals in some:
                current = [each for each in framed_signals if (each[0].list_id, each[0].author_id) not in superseded]
                self._write_to(watcher, current)

    def _write_to(self, watcher: Watcher, signals: list[tuple[Signal, bytes]]) -> None:
        receiver, streams, data = watcher.receiver, self._streams.of(watcher.person), bytearray()
        if watcher.wire.queued_bytes or not receiver.live:
            return
        for signal, frame in signals:
            if (
                len(data) < MAX_BYTES
                and any(stream in streams for stream in signal.streams)
                and rules.reaches(receiver.server_ids, signal.home_id)
                and receiver.viewer.id not in signal.blockers
            ):
                data += frame
        if data:
            watcher.wire.write(bytes(data))


def _thinned(signals: Iterable[Signal]) -> list[Signal]:
    """Each audience is counted apart, so that agents can't crowd out what people who hide them would have seen."""
    typing: Counter[tuple[int, ...]] = Counter()
    kept = []
    for signal in signals:
        key = signal.list_id, *signal.streams
        typing[key] += signal.is_typing
        if not signal.is_typing or typing[key] <= MAX_TYPING:
            kept.append(signal)
    return kept
