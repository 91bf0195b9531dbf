"""The client's WebSocket, which reconnects, resumes the events, and resends the frames that had no ack."""

import logging
from itertools import count
from typing import Any
from urllib.parse import urlencode

import anyio
import orjson

from hearth.client.endpoint import Endpoint
from hearth.client.failures import Retries, Unreachable, accepted, pauses, reason_for
from hearth.client.socket_drafts import SocketDrafts
from hearth.client.socket_reads import SocketReads
from hearth.client.stream import EventStream
from hearth.client.wire import BROKEN, ClientWire, PendingFrame, dial
from hearth.models.errors import Refusal, Unauthorized
from hearth.models.frames import Close

OPENING_SECONDS = 10
SILENT_BEATS = 2.25  # Two missed heartbeats, and a little for the second to be late.
MAX_UNANSWERED = 256

logger = logging.getLogger("hearth.client")


class ManagedSocket:
    """Acks and events share one socket, and reading pauses while the event stream is full.

    If a write's ack is awaited, reading continues instead, and the events are dropped and replayed later. So memory
    is bounded, and a slow handler can still send.
    """

    def __init__(self, endpoint: Endpoint) -> None:
        self.trouble: Refusal = Unreachable(f"Hearth's socket at {endpoint.url} didn't answer in time.")
        """The reason for the latest failure to connect, or the latest disconnection."""
        self._endpoint = endpoint
        self._stream: EventStream | None = None
        self._wire: ClientWire | None = None
        self._connection = anyio.CancelScope()
        self._pending: dict[int, PendingFrame] = {}
        self._refs = count()
        self._room = anyio.Semaphore(MAX_UNANSWERED, fast_acquire=True)
        self._wanted = anyio.Event()
        self._silence_seconds = 25 * SILENT_BEATS
        self._pauses = pauses()
        self.ended: Exception | None = None
        self.reads = SocketReads(self._refs)
        self.drafts = SocketDrafts()
        self.is_old = False
        """Whether this connection is to Hearth 0.1.0, which has no frames for reads or reactions."""

    @property
    def is_live(self) -> bool:
        return self.reads.wire is not None

    def fill(self, stream: EventStream) -> None:
        if self._stream:
            raise RuntimeError("A client has one stream of events at a time.")
        if self.ended:
            raise self.ended
        self._stream = stream
        self._connection.cancel()  # Hearth replays events and tells the position only on connecting.

    def stop_filling(self) -> None:
        self._stream = None
        self.wake()

    def wake(self) -> None:
        if self._stream and self._stream.wants_replay:
            self._connection.cancel()
        self._wanted.set()

    async def write(self, frame: dict[str, Any], patience: float) -> dict[str, Any]:
        """Send a frame that is safe to repeat, and return its ack. It rides out an outage of `patience` seconds."""
        retries = Retries(patience)
        while True:
            try:
                with anyio.CancelScope(deadline=retries.deadline):
                    return await self._ask(frame)
            except Refusal as refusal:
                if self.ended:
                    raise
                await retries.wait_out(refusal)
            else:
                raise self.trouble

    async def _ask(self, frame: dict[str, Any]) -> dict[str, Any]:
        async with self._room:
            if self.ended:
                raise self.ended
            ref = next(self._refs)
            pending = self._pending[ref] = PendingFrame(orjson.dumps({**frame, "ref": ref}))
            if self._wire:
                self._wire.send(pending.frame)
            self._wanted.set()
            try:
                await pending.answered.wait()
            finally:
                self._pending.pop(ref, None)
        if pending.ack is None:
            raise self.ended or self.trouble
        return accepted(pending.ack)

    async def run(self) -> None:
        """Keep connected. A fatal error isn't raised here, but in the tasks that send or read events."""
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
            for pending in self._pending.values():
                pending.answered.set()
            if self.drafts.listener:
                self.drafts.listener.close()

    async def _connect_once(self) -> None:
        tcp = wire = None
        try:
            with anyio.fail_after(min(OPENING_SECONDS, max(2, self._silence_seconds))):
                tcp = await dial(self._endpoint)
                wire = ClientWire(tcp, self._endpoint, self._resume_query())
                await wire.shake_hands()
            await self._converse(wire)
        except Unauthorized:
            raise
        except Refusal as refusal:
            self.trouble = refusal
        except BROKEN as error:
            self.trouble = Unreachable(f"Can't reach Hearth's socket at {self._endpoint.url} ({reason_for(error)}).")
        finally:
            self._wire = None
            self.drafts.connected(None)
            self.reads.give_up()
            if tcp:
                await anyio.aclose_forcefully(tcp)
        if wire and wire.close_code == Close.SIGNED_OUT:
            raise Unauthorized(
                "Hearth closed the connection for good: the token was revoked, or the account signed out."
            )
        logger.warning("Not connected to Hearth; trying again. %s", self.trouble)

    def _resume_query(self) -> str:
        if self._stream:
            self._stream.reconnecting()
            if position := self._stream.received:
                return urlencode({"since": position.seq, "epoch": position.epoch})
        return ""

    async def _converse(self, wire: ClientWire) -> None:
        self._wire, self.is_old = wire, False
        for pending in self._pending.values():
            wire.send(pending.frame)
        self.drafts.connected(wire)
        stream = self._stream
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(wire.keep_writing)
            try:
                await self._listen(wire, stream)
            except Exception as error:
                ending = error
            tasks.cancel_scope.cancel()
        raise ending

    async def _listen(self, wire: ClientWire, stream: EventStream | None) -> None:
        ready = False
        while True:
            while self._stream and self._stream.full and not self._pending:
                self.reads.give_up()
                self._wanted = anyio.Event()
                await self._wanted.wait()
            if stream is not self._stream:
                stream = None
            if stream and stream.full:
                stream.shedding = True
            elif ready:
                self.reads.wire = wire
            with anyio.fail_after(self._silence_seconds):
                texts = await wire.receive()
            for text in texts:
                frame = orjson.loads(text)
                if frame["type"] == "ack":
                    if pending := self._pending.pop(frame["ref"], None):
                        pending.answer(frame)
                    else:
                        self.reads.take_ack(frame)
                    continue
                if frame["type"] == "draft":
                    self.drafts.take(frame)
                    continue
                if frame["type"] == "ready":
                    ready = True
                    self._silence_seconds = frame["heartbeatSeconds"] * SILENT_BEATS
                    self._pauses = pauses()
                    logger.info("Connected to %s as %s.", self._endpoint.url, frame["account"]["username"])
                if stream:
                    stream.take_frame(frame)
