"""One open WebSocket: the client's frames in, and acks and heartbeats out."""

from collections.abc import Callable
from functools import partial
from typing import Any

import trio

from hearth.core.access.viewer import Viewer
from hearth.core.actor.person import Greeting, Person
from hearth.core.writes.batcher import Batcher
from hearth.core.writes.jobs import Job, Outcome, Sent, Target
from hearth.gateway.heartbeats import Wheel
from hearth.gateway.wire import Wire
from hearth.models.errors import Invalid, Refusal
from hearth.models.frames import Ack, Close, Envelope, Heartbeat, Referenced
from hearth.models.requests import NewMessage, ReadMark, Unchecked, parse, read_json

MAX_UNANSWERED = 256


class Connection:
    """Its tasks run under its person's actor. It is in `everyone` from `open` until its socket is closed."""

    def __init__(self, wire: Wire, person: Person, viewer: Viewer, batcher: Batcher) -> None:
        self.wire = wire
        self.person = person
        self.receiver = person.connect(wire, viewer)
        self._batcher = batcher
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
        self.person.mailbox.remove(self.receiver)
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
            self.person.disconnect(self.receiver)
            self.wire.release()

    async def _take(self, message: bytearray) -> None:
        # A backlogged account gets one frame at a time on each socket, or its many sockets could fill the batcher.
        while self._unanswered >= (1 if self.person.is_backlogged else MAX_UNANSWERED):
            self._answered = trio.Event()
            await self._answered.wait()
        self._unanswered += 1
        self.person.frame_received()
        frame = None
        try:
            frame = read_json(message)
            envelope = parse(Envelope, frame)
            target = _target_of(envelope)
        except Invalid as invalid:
            self._answer(_ref_of(frame), invalid)
            await trio.lowlevel.checkpoint()  # A flood of bad frames would otherwise starve other tasks.
            return
        model: Any = NewMessage if envelope.type == "message.send" else ReadMark
        request = Unchecked(model, lambda: frame)
        self._batcher.submit(Job(self, self.receiver.viewer, target, request, partial(self._answer, envelope.ref)))

    def _answer(self, ref: str | int | None, outcome: Outcome) -> None:
        if isinstance(outcome, Sent):
            ack = Ack(ref=ref, status=outcome.status, message_id=outcome.message.id)
        elif isinstance(outcome, Refusal):
            ack = Ack(ref=ref, status=outcome.status, **dict(outcome.to_error()))
        else:
            ack = Ack(ref=ref, status=204)
        self.wire.send([ack.to_json()])
        self._unanswered -= 1
        self.person.frame_answered()
        if self._answered is not None:
            self._answered.set()


def _target_of(envelope: Envelope) -> Target:
    match envelope.channel_id, envelope.conversation_id, envelope.parent_id:
        case int(id), None, None:
            return Target("channel", id)
        case None, int(id), None:
            return Target("conversation", id)
        case None, None, int(id) if envelope.type == "message.send":
            return Target("thread", id)
    raise Invalid("Name exactly one place: a channelId, a conversationId or, for a reply, a parentId.")


def _ref_of(frame: object) -> str | int | None:
    try:
        return parse(Referenced, frame).ref
    except Invalid:
        return None
