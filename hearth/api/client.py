"""One HTTP connection, served by Hypercorn's protocol. This is the only file that uses its undocumented `TCPServer`."""

import re
import socket
from contextlib import suppress
from math import inf
from typing import Any, cast

import trio
from hypercorn.config import Config
from hypercorn.events import Closed, Event, RawData, Updated
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext
from hypercorn.typing import AppWrapper

from hearth.api.pacer import Pacer
from hearth.runtime.tasks import acquire_within

IDLE_SECONDS = 75  # Longer than proxies keep an idle connection, so that the proxy closes it first.
WRITE_SECONDS = 30
READ_BYTES = 16 * 1024  # h11 limits a request's head only while it is incomplete, so one read mustn't hold a huge one.

_FINAL_HEAD = re.compile(rb"HTTP/1\.1 [2-5]")


class Client:
    """An answer's head leaves in one write with its body, and no write waits for ever on a client that doesn't read."""

    def __init__(self, sock: socket.socket, pacer: Pacer) -> None:
        self.socket = sock
        self.is_idle = True
        self._pacer = pacer
        self._head = b""
        self._writing = trio.Semaphore(1)

    async def serve(self, app: AppWrapper, config: Config, context: WorkerContext) -> None:
        """Setting Hypercorn up costs as much as a request, so that waits for the first request's turn too."""
        if first := await self.receive():
            await _Server(app, config, context, self, first).run()

    async def receive(self) -> bytes:
        """Returns nothing once the connection has ended."""
        with suppress(OSError, trio.ClosedResourceError):
            while self.socket.fileno() >= 0:
                await trio.lowlevel.wait_readable(self.socket)
                with suppress(BlockingIOError):
                    data = self.socket.recv(READ_BYTES)
                    await self._pacer.before_request(data)
                    return data
        return b""

    async def send(self, data: bytes) -> bool:
        """Returns False if the connection has ended."""
        # Hypercorn always writes again after a final head, even if the body is empty.
        if not self._head and _FINAL_HEAD.match(data):
            self._head = data
            return True
        unsent, self._head = memoryview(self._head + data), b""
        await acquire_within(self._writing, inf)
        try:
            while unsent:
                try:
                    unsent = unsent[self.socket.send(unsent) :]
                except BlockingIOError:
                    with trio.fail_after(WRITE_SECONDS):
                        await trio.lowlevel.wait_writable(self.socket)
        except (OSError, trio.TooSlowError, trio.ClosedResourceError):
            self.close()
            return False
        finally:
            self._writing.release()
        return True

    async def aclose(self) -> None:
        self.close()

    def close(self) -> None:
        if self.socket.fileno() >= 0:
            trio.lowlevel.notify_closing(self.socket)
            self.socket.close()


class _Server(TCPServer):
    """Hypercorn's own starts a task for each pause between requests, and switches tasks at each piece of an answer."""

    def __init__(self, app: AppWrapper, config: Config, context: WorkerContext, client: Client, first: bytes) -> None:
        super().__init__(app, config, context, {"client": client}, cast(Any, client))
        self._client = client
        self._first = first
        self._reading = trio.CancelScope(relative_deadline=IDLE_SECONDS)

    async def protocol_send(self, event: Event) -> None:
        if type(event) is RawData:
            if not await self._client.send(event.data):
                await self.protocol.handle(Closed())
        elif type(event) is Updated:
            self._client.is_idle = event.idle
            self._reading.relative_deadline = IDLE_SECONDS if event.idle else inf
        else:
            await super().protocol_send(event)

    async def _read_data(self) -> None:
        data, self._first = self._first, b""
        with self._reading:
            while data:
                await self.protocol.handle(RawData(data))
                data = await self._client.receive()
            await self.protocol.handle(RawData(b""))
        await self.protocol.handle(Closed())

    async def _idle_timeout(self) -> None:
        """`_reading` does this."""
