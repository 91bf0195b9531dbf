"""Bare HTTP and WebSocket clients, cheap enough to share a machine with the servers, on a network that can go bad.

A link is one TCP connection on that network.
"""

import asyncio
import struct
from contextlib import suppress

ANSWER_SECONDS = 10


class Network:
    """One device's links to Hearth."""

    def __init__(self, port):
        self.port = port
        self.links = set()
        self.delay = 0
        self._idle = []

    def cut(self):
        for link in list(self.links):
            link.transport.abort()

    def swallow(self):
        """The open links carry nothing more, and neither end is told."""
        for link in self.links:
            link.dead = True

    async def stall(self, seconds):
        links = list(self.links)
        for link in links:
            link.transport.pause_reading()
        await asyncio.sleep(seconds)
        for link in self.links.intersection(links):
            link.transport.resume_reading()

    async def open(self, link):
        await asyncio.get_running_loop().create_connection(lambda: link, "127.0.0.1", self.port)
        return link

    async def request(self, method, path, credentials, body):
        """The status, headers and body, or None if no whole answer came."""
        self._idle = [link for link in self._idle if link in self.links]
        link = None
        with suppress(OSError):
            async with asyncio.timeout(ANSWER_SECONDS):
                link = self._idle.pop() if self._idle else await self.open(_Http(self))
                head = f"{method} /api{path} HTTP/1.1\r\nHost: localhost\r\n{credentials}\r\n"
                head += f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
                answer = await link.ask(head.encode() + body)
                self._idle.append(link)
                return answer
        if link:
            link.transport.abort()
        return None


class _Link(asyncio.Protocol):
    def __init__(self, network):
        self.network = network
        self.dead = False
        self.buffer = b""
        self._held = []

    def connection_made(self, transport):
        self.transport = transport
        self.network.links.add(self)

    def connection_lost(self, error):
        self.network.links.discard(self)

    def data_received(self, data):
        if not self.dead:
            self.buffer += data
            self.read()

    def write(self, data):
        """What is written in one turn of the loop, or during one delay, leaves together."""
        if not self._held:
            asyncio.get_running_loop().call_later(self.network.delay, self._flush)
        self._held.append(data)

    def _flush(self):
        if not self.dead and not self.transport.is_closing():
            self.transport.write(b"".join(self._held))
        self._held.clear()

    def head(self):
        """The status, the headers and what follows them, once the head is whole."""
        head, blank, rest = self.buffer.partition(b"\r\n\r\n")
        if not blank:
            return None
        first, *lines = head.decode().split("\r\n")
        # Of a repeated header the first is kept, which for Set-Cookie is the session's.
        headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in reversed(lines))}
        return int(first[9:12]), headers, rest


class _Http(_Link):
    _answer = None

    def ask(self, request):
        self._answer = asyncio.get_running_loop().create_future()
        self.write(request)
        return self._answer

    def read(self):
        if (answer := self.head()) and len(answer[2]) >= int(answer[1].get("content-length", 0)):
            self.buffer = b""
            self._settle(answer)

    def connection_lost(self, error):
        super().connection_lost(error)
        self._settle(None)

    def _settle(self, answer):
        if self._answer and not self._answer.done():
            self._answer.set_result(answer)


class RawSocket(_Link):
    """Hands each text frame to `receive`. Hearth never fragments one."""

    def __init__(self, network, query, credentials, receive):
        super().__init__(network)
        self.status = self.close_code = None
        self.headers = {}
        self.heard = True
        self.lost = asyncio.get_running_loop().create_future()
        self._receive = receive
        self._upgrade = (
            f"GET /ws{query} HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            f"Sec-WebSocket-Key: {'A' * 22}==\r\nSec-WebSocket-Version: 13\r\n{credentials}\r\n\r\n"
        )

    def connection_made(self, transport):
        super().connection_made(transport)
        self.write(self._upgrade.encode())

    def connection_lost(self, error):
        super().connection_lost(error)
        self.lost.set_result(None)

    def send(self, payload, opcode=0x81):
        size = len(payload)
        head = bytes([opcode, 0x80 | size]) if size < 126 else struct.pack("!BBH", opcode, 0xFE, size)
        self.write(b"%b\0\0\0\0%b" % (head, payload))

    def read(self):
        self.heard = True
        if self.status is None and (answer := self.head()):
            self.status, self.headers, self.buffer = answer
        if self.status == 101:
            self._read_frames()
        elif self.status:
            self.transport.abort()

    def _read_frames(self):
        data, at = self.buffer, 0
        while len(data) >= at + 2:
            start = at + {126: 4, 127: 10}.get(data[at + 1], 2)
            end = start + (int.from_bytes(data[at + 2 : start]) or data[at + 1])
            if end > len(data):
                break
            opcode, payload, at = data[at], data[start:end], end
            if opcode == 0x81:
                self._receive(payload)
            elif opcode == 0x89:
                self.send(payload, 0x8A)
            elif opcode == 0x88:
                self.close_code = int.from_bytes(payload[:2])
                self.transport.abort()
        self.buffer = data[at:]
