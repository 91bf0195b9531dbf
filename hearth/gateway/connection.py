"""One open WebSocket: the client's frames in, and acks and heartbeats out."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import trio

from hearth.core.access.viewer import Viewer
from hearth.core.actor.person import Greeting, Person
from hearth.core.writes.batcher import Batcher
from hearth.core.writes.jobs import Job, Outcome
from hearth.gateway import frames
from hearth.gateway.frames import Ref, Write
from hearth.gateway.heartbeats import Wheel
from hearth.gateway.wire import Wire
from hearth.ingress import reads
from hearth.ingress.reader import Reader
from hearth.models.errors import Invalid, Refusal
from hearth.models.frames import Ack, Close, Get, Heartbeat
from hearth.models.requests import read_json
from hearth.runtime.faults import refusal_for

MAX_UNANSWERED = 256


class Services(NamedTuple):
    """What answers a gateway's frames."""

    batcher: Batcher
    reader: Reader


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
        self._answered: trio.Event | None = None
        self._last_heard = trio.current_time()

    def open(self, greeting: Greeting, everyone: Wheel["Connection"], on_close: Callable[[], object]) -> None:
        person, receiver = self.person, self.receiver
        slot = everyone.add(self)
        self.wire.start_draining = partial(person.start, receiver, self.wire.drain)
        self.wire.closed = partial(self._closed, on_close)
        self.wire.open()
        person.start(receiver, partial(person.greet, receiver, greeting, partial(self._listen, slot)))

    def _closed(self, on_close: Callable[[], object]) -> None:
        self.person.stop_delivering(self.receiver)
        on_close()

    def beat(self, max_silence_seconds: float) -> None:
        if trio.current_time() - self._last_heard > max_silence_seconds:
            self.wire.close(Close.TOO_SLOW)
        else:
            self.wire.ping(Heartbeat(last_seq=self.receiver.seq).to_json() if self.receiver.live else None)

    async def _listen(self, slot: set["Connection"]) -> None:
        try:
            with self.wire.life:
                while (messages := await self.wire.receive()) is not None:
                    self._last_heard = trio.current_time()
                    for message in messages:
                        await self._take(message)
        except Exception:
            self.wire.close(Close.FAULT)
            raise
        finally:
            slot.remove(self)
            self.person.disconnect()
            self.wire.release()

    async def _take(self, message: bytearray) -> None:
        # Past its account's limit, each socket gets one frame at a time, or many sockets could fill the batcher.
        while self._unanswered >= (1 if self.person.has_too_many_unanswered else MAX_UNANSWERED):
            self._answered = trio.Event()
            await self._answered.wait()
        self._unanswered += 1
        self.person.frame_received()
        frame = None
        try:
            asked = frames.understand(frame := read_json(message))
        except Invalid as invalid:
            self._answer(frames.ref_of(frame), invalid)
            await trio.lowlevel.checkpoint()  # A flood of bad frames would otherwise starve other tasks.
            return
        if isinstance(asked, Write):
            ref, action, target, request = asked
            self._services.batcher.submit(
                Job(action, self.receiver.viewer, target, request, partial(self._answer, ref))
            )
        elif self._gets is None:
            self._gets = deque([asked])
            self.person.start(self.receiver, partial(self._answer_gets, self._gets))
        else:
            self._gets.append(asked)

    def _answer(self, ref: Ref, outcome: Outcome) -> None:
        if isinstance(outcome, Refusal):
            self.wire.send(_refusal_ack(ref, outcome))
        else:
            ack = Ack(ref=ref, status=outcome.status, message_id=outcome.answer and outcome.answer.id)
            self.wire.send(ack.to_json())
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
            return _refusal_ack(get.ref, refusal_for(error, "read failed"))
        return b'%b,"body":%b}' % (Ack(ref=get.ref, status=200, as_of=answer.seq).to_json()[:-1], answer.body)

    def _count_answered(self) -> None:
        self._unanswered -= 1
        self.person.frame_answered()
        if self._answered is not None:
            self._answered.set()


def _refusal_ack(ref: Ref, refusal: Refusal) -> bytes:
    return Ack(ref=ref, status=refusal.status, **dict(refusal.to_error())).to_json()
