"""Clients that are cheap enough to share two cores with the server.

Each message carries a mark. A socket doesn't parse its frames: it picks the marks out of the raw bytes and keeps a
checksum of them in order, which is enough to tell afterwards that each arrived once, in the room's order.
"""

import asyncio
import re
import struct
from collections.abc import Callable, Sequence
from typing import cast
from zlib import crc32

import orjson

from bench.contenders import Contender
from testbed.seeding import User

MAX_CONNECTING = 64

_MARKS = re.compile(rb"\^\d{8}").findall
_CARRIED = 8  # One byte short of a mark, so that a mark split over two reads is seen once.
_LENGTH = re.compile(rb"(?i)content-length: (\d+)")


def mark(number: int) -> str:
    return f"^{number:08}"


class Socket(asyncio.Protocol):
    def __init__(self, server: Contender, user: User, query: str = "") -> None:
        self.user = user
        self.count = 0
        self.checksum = 0
        self.watch: Callable[[list[bytes], bytes], object] | None = None
        """Called with each read's marks and bytes."""
        self.opened: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()
        """Resolves to the bytes of the read that held `ready`."""
        self.lost = False
        self._server = server
        self._query = query
        self._carry = b""
        self._upgraded = False
        self._awaited: tuple[bytes, asyncio.Future[bytes]] | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.transport.write(
            f"GET {self._server.socket_path()}{self._query} HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\n"
            f"Connection: Upgrade\r\nSec-WebSocket-Key: {'A' * 22}==\r\nSec-WebSocket-Version: 13\r\n"
            f"{self._server.credentials(self.user)}\r\n\r\n".encode()
        )

    def connection_lost(self, error: Exception | None) -> None:
        self.lost = True
        if not self.opened.done():
            self.opened.set_exception(ConnectionError("The server closed a socket before it was ready."))

    def send(self, payload: bytes, opcode: int = 0x81) -> None:
        """A client must mask its frames. A mask of zeros leaves the payload as it is, and so costs nothing."""
        size = len(payload)
        head = bytes([opcode, 0x80 | size]) if size < 126 else struct.pack("!BBH", opcode, 0xFE, size)
        self.transport.write(b"%b\0\0\0\0%b" % (head, payload))

    async def ask(self, frame: dict[str, object]) -> int:
        """Send one of Hearth's frames, and return its ack's status. Ask one at a time."""
        return int((await self.request(orjson.dumps(frame | {"ref": "asked"}), b'"ref":"asked","status":'))[:3])

    async def request(self, frame: bytes, marker: bytes) -> bytes:
        """Send a frame, and return the first bytes that follow `marker` in its answer."""
        self._awaited = marker, asyncio.get_running_loop().create_future()
        self.send(frame)
        return await self._awaited[1]

    def data_received(self, data: bytes) -> None:
        if self._awaited and (found := data.find(self._awaited[0])) >= 0:
            (marker, answer), self._awaited = self._awaited, None
            answer.set_result(data[found + len(marker) :][:24])
        if marks := _MARKS(self._carry + data):
            self.count += len(marks)
            self.checksum = crc32(b"".join(marks), self.checksum)
        self._carry = data[-_CARRIED:] if len(data) >= _CARRIED else (self._carry + data)[-_CARRIED:]
        if self.watch:
            self.watch(marks, data)
        if data.endswith(self._server.ping):
            if self._server.pong:
                self.send(self._server.pong)
            else:
                self.send(b"", opcode=0x8A)
        if not self.opened.done():
            self._open(data)

    def _open(self, data: bytes) -> None:
        if not self._upgraded:
            self._upgraded = True
            if not data.startswith(b"HTTP/1.1 101"):
                self.opened.set_exception(ConnectionError(data.decode(errors="replace")))
            elif hello := self._server.hello(self.user):
                self.send(hello)
        if self._server.ready in data:
            self.opened.set_result(data)


async def connect(server: Contender, users: Sequence[User], queries: Sequence[str] = ()) -> list[Socket]:
    """Returns once all are ready."""
    sockets = [Socket(server, user, queries[n] if queries else "") for n, user in enumerate(users)]
    waiting = iter(sockets)

    async def open_each() -> None:
        for socket in waiting:
            await asyncio.get_running_loop().create_connection(lambda s=socket: s, "127.0.0.1", server.port)  # type: ignore[misc]
            await socket.opened

    await asyncio.gather(*(open_each() for _ in range(MAX_CONNECTING)))
    return sockets


class Refused(Exception):
    def __init__(self, status: int, text: str) -> None:
        super().__init__(f"{status} {text}")
        self.status = status


class Http:
    """One kept-alive connection."""

    def __init__(self, server: Contender) -> None:
        self._server = server
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        self.head = b""

    async def request(self, who: User | str, method: str, path: str, body: bytes = b"") -> bytes:
        """`who` is a user or a header. Anything but success raises."""
        if self._streams is None or self._streams[0].at_eof():
            self._streams = await asyncio.open_connection("127.0.0.1", self._server.port)
        reader, writer = self._streams
        credentials = who if isinstance(who, str) else self._server.credentials(who)
        content = f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n" if method != "GET" else ""
        writer.write(
            f"{method} /api{path} HTTP/1.1\r\nHost: localhost\r\n{credentials}\r\n{content}\r\n".encode() + body
        )
        self.head = await reader.readuntil(b"\r\n\r\n")
        length = _LENGTH.search(self.head)
        answer = await reader.readexactly(int(length[1])) if length else b""
        if not self.head.startswith(b"HTTP/1.1 2"):
            raise Refused(int(self.head[9:12]), f"{method} {path}: {answer.decode()}")
        return answer

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()
