"""One open WebSocket: the client's frames in, and acks and heartbeats out."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import trio

from hearth.core.access.viewer import Viewer
from hearth.core.actor.person import Greeting, Person, Task
from hearth.core.messages.drafts import Draft
from hearth.core.writes.batcher import Batcher
from hearth.core.writes.jobs import NO_CONTENT, Action, Job, Outcome
from hearth.gateway import frames
from hearth.gateway.acks import Acks
from hearth.gateway.drafts import Drafts
from hearth.gateway.frames import Drafting, Ref, Write
from hearth.gateway.heartbeats import Wheel
from hearth.gateway.poller import Poller
from hearth.gateway.watchers import Watchers
from hearth.gateway.wire import Wire
from hearth.ingress import reads
from hearth.ingress.reader import Reader
from hearth.models.errors import Invalid
from hearth.models.frames import Close, Get, Heartbeat, Watch
from hearth.models.requests import read_json
from hearth.runtime.faults import refusal_for

MAX_UNANSWERED = 256
FRAMES_PER_TURN = 16


class Services(NamedTuple):
    """What reads and answers a gateway's frames."""

    poller: Poller
    batcher: Batcher
    reader: Reader
    acks: Acks
    drafts: Drafts
    watchers: Watchers


class Connection:
    """Its tasks run under its person's actor. It is in `everyone` from `open` until its socket is closed."""

    def __init__(self, wire: Wire, person: Person, viewer: Viewer, digest: bytes, services: Services) -> None:
        self.wire = wire
        self.person = person
        self.receiver = person.connect(wire, viewer)
        self._digest = digest
        self._services = services
        self._gets: deque[Get] | None = None
        self._unanswered = 0
        self._is_released = False
        self._answered: trio.Event | None = None
        self._last_heard = trio.current_time()
        self._slot: set[Connection]
        self._on_close: Callable[[], object]

    def open(self, greeting: Greeting, everyone: Wheel["Connection"], on_close: Callable[[], object]) -> None:
        self._slot, self._on_close = everyone.add(self), on_close
        self.wire.open(self)
        self.start(partial(self.person.greet, self.receiver, greeting, self.wire.resume_reading))

    def start(self, work: Task) -> None:
        self.person.start(self.receiver, work)

    def closed(self) -> None:
        self.person.stop_delivering(self.receiver)
        self._on_close()

    def released(self) -> None:
        self._slot.remove(self)
        self._is_released = True
        self._services.watchers.watch(self, ())
        self.person.disconnect()

    def beat(self, max_silence_seconds: float) -> None:
        if trio.current_time() - self._last_heard > max_silence_seconds:
            self.wire.close(Close.TOO_SLOW)
        else:
            self.wire.ping(Heartbeat(last_seq=self.receiver.seq).to_json() if self.receiver.live else None)

    def read(self) -> None:
        self._last_heard = trio.current_time()
        try:
            if rest := self._take_some(self.wire.receive()):
                self.wire.pause_reading()
                self.start(partial(self._take_rest, rest))
        except Exception:
            self.person.fail(self.receiver)

    def _has_room(self) -> bool:
        # Past its account's limit, each socket gets one frame at a time, or many sockets could fill the batcher.
        return self._unanswered < (1 if self.person.has_too_many_unanswered else MAX_UNANSWERED)

    def _take_some(self, messages: list[bytearray]) -> list[bytearray]:
        """Returns those that must wait, for room or so that a flood of them starves nobody."""
        for count, message in enumerate(messages):
            if count == FRAMES_PER_TURN or not self._has_room():
                return messages[count:]
            self._take(message)
        return []

    async def _take_rest(self, messages: list[bytearray]) -> None:
        while messages := self._take_some(messages):
            if self._has_room():
                await trio.lowlevel.checkpoint()
            else:
                self._answered = trio.Event()
                await self._answered.wait()
        self.wire.resume_reading()

    def _take(self, message: bytearray) -> None:
        self._unanswered += 1
        self.person.frame_received()
        frame = None
        try:
            asked = frames.understand(frame := read_json(message))
        except Invalid as invalid:
            self._answer(frames.ref_of(frame), invalid)
            return
        viewer, services = self.receiver.viewer, self._services
        if isinstance(asked, Write):
            ref, action, target, request = asked
            if action is Action.SEND:
                services.drafts.withdraw(viewer.id, target.key)
            services.batcher.submit(Job(action, viewer, target, request, partial(self._answer, ref)))
        elif isinstance(asked, Drafting):
            services.drafts.submit(asked.target.key, Draft(viewer.id, viewer.credential_id, asked.frame))
            self._count_answered()
        elif isinstance(asked, Watch):
            services.watchers.watch(self, () if self._is_released else asked.ids)  # Its frames can outlast it.
            self._answer(asked.ref, NO_CONTENT)
        elif self._gets is None:
            self._gets = deque([asked])
            self.start(partial(self._answer_gets, self._gets))
        else:
            self._gets.append(asked)

    def _answer(self, ref: Ref, outcome: Outcome) -> None:
        self._services.acks.send(self.wire, self.person, frames.ack(ref, outcome))
        self._count_answered()

    async def _answer_gets(self, gets: deque[Get]) -> None:
        """One at a time, and each only when the last has left, so a slow reader holds just one answer in memory."""
        try:
            while gets:
                await self.wire.drained()
                self.wire.send_answer(await self._read(gets[0]))
                gets.popleft()
                self._count_answered()
        finally:
            self._gets = None
            for _ in gets:
                self._count_answered()

    async def _read(self, get: Get) -> bytes:
        try:
            answer = await self._services.reader.read(*reads.find(get.path), self._digest)
        except Exception as error:
            return frames.ack(get.ref, refusal_for(error, "read failed"))
        return frames.ack_with_answer(get.ref, answer)

    def _count_answered(self) -> None:
        self._unanswered -= 1
        self.person.frame_answered()
        if self._answered is not None:
            self._answered.set()
