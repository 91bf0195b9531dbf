"""The socket, kept open: it reconnects, resumes, and sends again whatever had no answer."""

import logging
from dataclasses import dataclass, field
from itertools import count
from typing import Any
from urllib.parse import urlencode

import anyio
import orjson

from hearth.client.address import Address
from hearth.client.failures import Unreachable, pauses, reason_for, refusal_from
from hearth.client.stream import EventStream
from hearth.client.wire import BROKEN, Wire, dial
from hearth.models.errors import Error, Refusal, Unauthorized
from hearth.models.frames import Close

OPENING_SECONDS = 10
SILENT_BEATS = 2.25  # Two missed heartbeats, and a little for the second to be late.
MOST_UNANSWERED = 256

log = logging.getLogger("hearth.client")


@dataclass(slots=True)
class _Question:
    frame: bytes
    answered: anyio.Event = field(default_factory=anyio.Event)
    ack: dict[str, Any] | None = None


class Link:
    """Acks share the socket with events. When the stream is full, reading pauses; but if an ack is awaited, reading
    goes on and events are let go, to be replayed later. So memory is bounded, and a slow handler can still send.
    """

    def __init__(self, address: Address) -> None:
        self.trouble: Refusal = Unreachable(f"Hearth's socket at {address.url} didn't answer in time.")
        """Why it was last without a connection."""
        self._address = address
        self._stream: EventStream | None = None
        self._wire: Wire | None = None
        self._connection = anyio.CancelScope()
        self._questions: dict[int, _Question] = {}
        self._refs = count()
        self._room = anyio.Semaphore(MOST_UNANSWERED, fast_acquire=True)
        self._wanted = anyio.Event()
        self._silence_seconds = 25 * SILENT_BEATS
        self._pauses = pauses()
        self.ended: Exception | None = None

    def fill(self, stream: EventStream) -> None:
        if self._stream:
            raise RuntimeError("A client has one stream of events at a time.")
        if self.ended:
            raise self.ended
        self._stream = stream
        self._connection.cancel()  # Only a new connection can replay, and tell the position.

    def stop_filling(self) -> None:
        self._stream = None
        self.wake()

    def wake(self) -> None:
        if self._stream and self._stream.wants_replay:
            self._connection.cancel()
        self._wanted.set()

    async def ask(self, frame: dict[str, Any]) -> dict[str, Any]:
        """Send a frame that is safe to repeat, and return its ack or raise its refusal."""
        async with self._room:
            if self.ended:
                raise self.ended
            ref = next(self._refs)
            question = self._questions[ref] = _Question(orjson.dumps({**frame, "ref": ref}))
            if self._wire:
                self._wire.send(question.frame)
            self._wanted.set()
            try:
                await question.answered.wait()
            finally:
                self._questions.pop(ref, None)
        if (ack := question.ack) is None:
            raise self.ended or self.trouble
        if ack["status"] >= 400:
            raise refusal_from(ack["status"], Error.model_validate(ack))
        return ack

    async def run(self) -> None:
        """What ends it is raised to those who use it, not here."""
        try:
            while True:
                with anyio.CancelScope() as self._connection:
                    await self._connect_once()
                    await anyio.sleep(max(next(self._pauses), self.trouble.retry_after or 0))
        except Exception as error:
            self.ended = error
        finally:
            self.ended = self.ended or Unreachable("This client is closed.")
            if self._stream:
                self._stream.fail(self.ended)
            for question in self._questions.values():
                question.answered.set()

    async def _connect_once(self) -> None:
        socket = wire = None
        try:
            with anyio.fail_after(min(OPENING_SECONDS, max(2, self._silence_seconds))):
                socket = await dial(self._address)
                wire = Wire(socket, self._address, self._resume_query())
                await wire.shake_hands()
            await self._converse(wire)
        except Unauthorized:
            raise
        except Refusal as refusal:
            self.trouble = refusal
        except BROKEN as error:
            self.trouble = Unreachable(f"Can't reach Hearth's socket at {self._address.url} ({reason_for(error)}).")
        finally:
            self._wire = None
            if socket:
                await anyio.aclose_forcefully(socket)
        if wire and wire.close_code == Close.SIGNED_OUT:
            raise Unauthorized(
                "Hearth closed the connection for good: the token was revoked, or the account signed out."
            )
        log.warning("Not connected to Hearth; trying again. %s", self.trouble)

    def _resume_query(self) -> str:
        if self._stream:
            self._stream.reconnecting()
            if position := self._stream.received:
                return urlencode({"since": position.seq, "epoch": position.epoch})
        return ""

    async def _converse(self, wire: Wire) -> None:
        self._wire = wire
        for question in self._questions.values():
            wire.send(question.frame)
        stream = self._stream
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(wire.keep_writing)
            try:
                await self._listen(wire, stream)
            except Exception as error:
                ending = error
            tasks.cancel_scope.cancel()
        raise ending

    async def _listen(self, wire: Wire, stream: EventStream | None) -> None:
        while True:
            while self._stream and self._stream.full and not self._questions:
                self._wanted = anyio.Event()
                await self._wanted.wait()
            if stream is not self._stream:
                stream = None
            if stream and stream.full:
                stream.shedding = True
            with anyio.fail_after(self._silence_seconds):
                texts = await wire.receive()
            for text in texts:
                frame = orjson.loads(text)
                if frame["type"] == "ack":
                    if question := self._questions.pop(frame["ref"], None):
                        question.ack = frame
                        question.answered.set()
                    continue
                if frame["type"] == "ready":
                    self._silence_seconds = frame["heartbeatSeconds"] * SILENT_BEATS
                    self._pauses = pauses()
                    log.info("Connected to %s as %s.", self._address.url, frame["account"]["username"])
                if stream:
                    stream.take_frame(frame)
