"""One WebSocket's bytes: a non-blocking socket, a capped queue, and the `websockets` protocol object."""

import socket
import struct
from collections import deque
from contextlib import suppress
from functools import partial
from itertools import groupby
from typing import Any, Protocol

import trio
from websockets.frames import DATA_OPCODES, CloseCode, Opcode
from websockets.protocol import State
from websockets.server import ServerProtocol

from hearth.core.actor.person import Task
from hearth.core.actor.runs import FrameHeaders
from hearth.gateway.poller import Poller
from hearth.models.frames import Close

QUEUE_BYTES = 1024 * 1024
READ_BYTES = 16 * 1024
CLOSING_SECONDS = 5
STALLED_CLOSING_SECONDS = 60
# Pings, pongs and fragments cost a client little and us more. When one read has over FREE_FRAMES of them, the next
# read waits FRAME_SECONDS for each extra one.
FREE_FRAMES = 32
FRAME_SECONDS = 0.01


class _TextHeaders(dict[int, bytes]):
    """The header of an unmasked text frame, by its length (RFC 6455, section 5.2)."""

    def __missing__(self, length: int) -> bytes:
        if length > 0xFFFF:  # Only answers are this long, in too many lengths to keep.
            return struct.pack("!BBQ", 0x81, 127, length)
        header = self[length] = bytes([0x81, length]) if length < 126 else struct.pack("!BBH", 0x81, 126, length)
        return header


def _is_utf8(data: bytearray) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


class Owner(Protocol):
    """What a wire needs of its connection."""

    def start(self, work: Task) -> None: ...

    def read(self) -> None:
        """There is something to `receive`."""

    def closed(self) -> None:
        """Nothing more will be sent."""

    def released(self) -> None:
        """The socket is gone. This comes after `closed`."""


class Wire:
    """Writes go straight to the socket. Only when that is full, or while it is closing, does the wire need a task."""

    headers: FrameHeaders = _TextHeaders()

    def __init__(self, sock: socket.socket, protocol: ServerProtocol, handshake: bytes, poller: Poller) -> None:
        self.queued_bytes = 0
        self.queued_at_close = 0
        """What was queued when `close` was called, since that may drop the queue."""
        self.round_trip_ms: float | None = None
        self._owner: Owner
        self._sock = sock
        self._protocol = protocol
        self._poller = poller
        self._unwritten = handshake
        self._open = True
        self._pauses = 1
        self._closing: trio.CancelScope | None = None
        self._exempt_bytes = 0
        self._queue: deque[bytes | memoryview] | None = None
        self._emptied: trio.Event | None = None
        self._fragments = bytearray()
        self._is_text = True
        self._pinged_at: float | None = None

    @property
    def close_code(self) -> int:
        """The code of whichever side closed first, or 1006 if neither did."""
        return self._protocol.close_sent.code if self._protocol.close_sent else 1006

    @property
    def closed_by_client(self) -> bool:
        return bool(self._protocol.close_rcvd_then_sent)

    def open(self, owner: Owner) -> None:
        """Answer the handshake. Reading is paused until `resume_reading`."""
        self._owner = owner
        self.write(b"")

    def write(self, frames: bytes) -> None:
        if self._unwritten:
            frames, self._unwritten = self._unwritten + frames, b""
        if frames and self._open:
            self._write(frames)

    def send(self, text: bytes) -> None:
        self.write(self.headers[len(text)] + text)

    def send_with_next(self, text: bytes) -> None:
        """This leaves with the next `write`, which may be an empty one."""
        self._unwritten += self.headers[len(text)] + text

    def send_answer(self, text: bytes) -> None:
        """An answer may be of any size, so it doesn't count against the queue's cap. Send one at a time."""
        self._exempt_bytes = len(text)
        self.send(text)
        if self._queue is None:
            self._exempt_bytes = 0

    def ping(self, after_text: bytes | None) -> None:
        """The text and the ping leave in one write, since writes are most of what an idle socket costs."""
        if self._open:
            if after_text:
                self._protocol.send_text(after_text)
            self._pinged_at = self._pinged_at or trio.current_time()
            self._protocol.send_ping(b"")
            self.flush()

    def close(self, code: Close) -> None:
        if not self._open:
            return
        self.queued_at_close = self.queued_bytes
        if code is Close.TOO_SLOW and self._queue:
            # What is partly written must be finished, or the close frame couldn't be read.
            while len(self._queue) > 1:
                self.queued_bytes -= len(self._queue.pop())
        self._protocol.send_close(code)
        self.flush()

    def flush(self) -> None:
        """Write what the protocol has to say: pings, pongs and closing."""
        if not (writes := self._protocol.data_to_send()):
            return
        if self._unwritten and self._open:
            writes, self._unwritten = [self._unwritten, *writes], b""
        # This comes before any write, since one that overflowed the queue would close the protocol a second time.
        if self._open and self._protocol.state is not State.OPEN:
            stalled = self._queue or self.close_code == Close.TOO_SLOW
            self._release_after(STALLED_CLOSING_SECONDS if stalled else CLOSING_SECONDS)
        for _, alike in groupby(writes, bool):
            self._write(b"".join(alike))

    def _write(self, data: bytes) -> None:
        if self._queue is None:
            sent = self._try_write(data)
            if sent == len(data):
                return
            self._queue, self._emptied = deque([memoryview(data)[sent:]]), trio.Event()
            self.queued_bytes = len(data) - sent
            self._owner.start(self._drain)
        else:
            self._queue.append(data)
            self.queued_bytes += len(data)
        if (counted := self.queued_bytes - self._exempt_bytes) > QUEUE_BYTES:
            if self._open:
                self.close(Close.TOO_SLOW)
            elif counted > 8 * QUEUE_BYTES:  # The client keeps sending pings, and reads no pongs.
                self._release_after(0)

    def _try_write(self, data: bytes | memoryview) -> int:
        """Returns the bytes written. Empty data is how `websockets` asks for the sending side to be shut down."""
        try:
            if data:
                return self._sock.send(data)
            self._sock.shutdown(socket.SHUT_WR)
        except BlockingIOError:
            return 0
        except OSError:
            self._release_after(0)
        return len(data)

    async def _drain(self) -> None:
        assert self._queue is not None and self._emptied is not None
        with suppress(trio.ClosedResourceError):
            while self._queue and self._sock.fileno() >= 0:
                await trio.lowlevel.wait_writable(self._sock)
                while self._queue:
                    sent = self._try_write(data := self._queue[0])
                    self.queued_bytes -= sent
                    if sent < len(data):
                        self._queue[0] = memoryview(data)[sent:]
                        break
                    self._queue.popleft()
        self._emptied.set()
        self._queue, self._emptied, self.queued_bytes, self._exempt_bytes = None, None, 0, 0

    async def drained(self) -> None:
        """Raises `ClosedResourceError` once nothing more will be sent."""
        await trio.lowlevel.checkpoint()
        if self._emptied is not None:
            await self._emptied.wait()
        if not self._open:
            raise trio.ClosedResourceError

    def pause_reading(self) -> None:
        """Pauses nest: each needs its own `resume_reading`."""
        if not self._pauses:
            self._poller.forget(self._sock)
        self._pauses += 1

    def resume_reading(self) -> None:
        self._pauses -= 1
        if not self._pauses:
            self._poller.watch(self._sock, self._owner.read)

    async def _resume_after(self, seconds: float) -> None:
        await trio.sleep(seconds)
        self.resume_reading()

    def receive(self) -> list[bytearray]:
        """Read once, and return the messages that this completes."""
        try:
            data = self._sock.recv(READ_BYTES)
        except BlockingIOError:
            return []
        except OSError:
            data = b""
        if not data:
            self.pause_reading()
            self._release_after(0)
            return []
        was_open = self._open
        self._protocol.receive_data(data)
        frames = self._protocol.events_received()
        messages = self._assemble(frames)
        self.flush()
        if (excess := len(frames) - len(messages) - FREE_FRAMES) > 0:
            self.pause_reading()
            self._owner.start(partial(self._resume_after, excess * FRAME_SECONDS))
        return messages if was_open else []

    def _assemble(self, frames: list[Any]) -> list[bytearray]:
        messages: list[bytearray] = []
        for frame in frames:
            if frame.opcode in DATA_OPCODES:
                self._fragments += frame.data
                if frame.opcode is not Opcode.CONT:
                    self._is_text = frame.opcode is Opcode.TEXT
                if frame.fin:
                    if self._is_text and not _is_utf8(self._fragments):
                        self._protocol.fail(CloseCode.INVALID_DATA)  # RFC 6455, section 8.1
                        break
                    messages.append(self._fragments)
                    self._fragments = bytearray()
            elif frame.opcode is Opcode.PONG and self._pinged_at:
                self.round_trip_ms, self._pinged_at = round(1000 * (trio.current_time() - self._pinged_at), 1), None
        return messages

    def _release_after(self, seconds: float) -> None:
        """Send nothing more, and give the client this long to finish closing."""
        deadline = trio.current_time() + seconds
        if self._closing:
            self._closing.deadline = min(deadline, self._closing.deadline)
        else:
            self._open, self._closing = False, trio.CancelScope(deadline=deadline)
            self._owner.start(partial(self._release, self._closing))
            self._owner.closed()

    async def _release(self, closing: trio.CancelScope) -> None:
        try:
            with closing:
                await trio.sleep_forever()
        finally:
            self.pause_reading()
            trio.lowlevel.notify_closing(self._sock)
            self._sock.close()
            self._owner.released()
            # With these cycles broken, all of a connection is freed at once, not at the next full collection.
            del self._owner
            self._protocol.parser.close()
