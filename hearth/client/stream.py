"""The events that have arrived and not yet been taken, and the position to resume from."""

import logging
from collections import deque
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, get_args

import anyio
from anyio.lowlevel import checkpoint
from pydantic import ConfigDict, ValidationError

from hearth.models.events import AnyEvent, Event

MAX_WAITING = 5000
TAKEN_WITHOUT_PAUSE = 64

logger = logging.getLogger("hearth.client")

_KINDS: dict[str, type[Event]] = {kind.model_fields["type"].default: kind for kind in get_args(get_args(AnyEvent)[0])}


class Position(NamedTuple):
    """All events up to `seq` have been seen. Numbers mean something only within their `epoch`."""

    seq: int
    epoch: str


class UnknownEvent(Event):
    """From a newer Hearth. Its fields are in `model_extra`."""

    model_config = ConfigDict(extra="allow")


class Resync(Event):
    """Events were missed that can't be replayed. Reload what you keep; the stream goes on from `seq`."""

    type: Literal["resync.required"] = "resync.required"


class Progress(Event):
    """This token has no more events up to `seq`, so a saved position can move past those that it may not see."""

    type: Literal["progress"] = "progress"


def read_event(frame: dict[str, Any]) -> Event:
    try:
        return _KINDS.get(frame["type"], UnknownEvent).model_validate(frame)
    except ValidationError:
        logger.warning("A %s event has a form that this library doesn't know; upgrade it.", frame["type"])
        return UnknownEvent.model_validate(frame)


class EventStream:
    """An async iterator of events, in order and each once, across reconnections. Only one task may read it."""

    position: Position
    """The position of the last event taken. Save it once you have dealt with that event."""

    def __init__(self, since: Position | None, made_room: Callable[[], None], max_waiting: int | None = None) -> None:
        self.received = since
        self.shedding = False
        """Whether events are being dropped because the queue is full. A new connection will replay them."""
        self._made_room = made_room
        self._max_waiting = max_waiting or MAX_WAITING
        self._waiting: deque[tuple[Event, str]] = deque()
        self._changed = anyio.Event()
        self._error: Exception | None = None
        self._taken = 0
        self._started = False
        self._replayed = False
        self._resyncing = False
        if since:
            self.position = since

    def __aiter__(self) -> "EventStream":
        return self

    async def __anext__(self) -> Event:
        self._taken += 1
        if self._taken % TAKEN_WITHOUT_PAUSE == 0:
            await checkpoint()
        await self._until(lambda: bool(self._waiting))
        event, epoch = self._waiting.popleft()
        self.position = Position(event.seq, epoch)
        if len(self._waiting) == self._max_waiting // 2:
            self._made_room()
        return event

    async def poll(self) -> Event | None:
        """The next event, or None where iterating would wait for a new one. It does wait for the opening replay."""
        await self._until(lambda: bool(self._waiting) or self._replayed)
        return await anext(self) if self._waiting else None

    async def started(self) -> None:
        await self._until(lambda: self._started)

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            if self._error:
                raise self._error
            self._changed = anyio.Event()
            await self._changed.wait()

    # The remaining members are for the `ManagedSocket` that fills the stream.

    @property
    def full(self) -> bool:
        return self.shedding or len(self._waiting) >= self._max_waiting

    @property
    def wants_replay(self) -> bool:
        return self.shedding and len(self._waiting) <= self._max_waiting // 2

    def reconnecting(self) -> None:
        self.shedding = self._resyncing = False

    def take_frame(self, frame: dict[str, Any]) -> None:
        if self.shedding:
            return
        kind, received = frame["type"], self.received
        self._replayed |= kind == "ready"
        if kind == "resync.required":
            self._resyncing = True  # The new position comes in the `ready` frame that follows.
        elif kind == "ready" and received is None:
            self.position = self.received = Position(frame["lastSeq"], frame["epoch"])
            self._start()
        elif kind == "ready" and self._resyncing:
            self._resyncing = False
            self._put(Resync(seq=frame["lastSeq"]), frame["epoch"])
        elif received and kind in ("ready", "heartbeat"):
            self._start()
            if frame["lastSeq"] > received.seq:
                self._put(Progress(seq=frame["lastSeq"]), received.epoch)
        elif received and frame.get("seq", 0) > received.seq:
            self._put(read_event(frame), received.epoch)

    def fail(self, error: Exception) -> None:
        self._error = error
        self._changed.set()

    def _put(self, event: Event, epoch: str) -> None:
        self._waiting.append((event, epoch))
        self.received = Position(event.seq, epoch)
        self._start()

    def _start(self) -> None:
        self._started = True
        self._changed.set()
