"""Serves each accepted connection with Hypercorn, but passes WebSockets on to the gateway."""

import logging
import re
import socket
from collections import OrderedDict
from contextlib import suppress

import trio
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.config import Config
from hypercorn.trio.worker_context import WorkerContext
from hypercorn.typing import ASGIReceiveCallable, ASGISendCallable, Scope
from quart import Quart

from hearth.api.client import IDLE_SECONDS, READ_BYTES, Client
from hearth.api.gateways import Gateways
from hearth.api.pacer import Pacer
from hearth.ingress import handoff
from hearth.runtime.tasks import spare_descriptors, wait_until

STOPPING_SECONDS = 10
MAX_CONNECTIONS = 4096
MAX_SILENT = 16_384  # These cost little, and in a burst a client may connect thousands before it writes to any.

_UPGRADE = re.compile(rb"GET /ws[ ?](?=.*\r\n(?i:upgrade: *websocket))(?:[^\r\n]+\r\n)+\r\n", re.DOTALL)


def _close_idlest(sockets: OrderedDict[Client, None]) -> None:
    sockets.popitem(last=False)[0].close()


class Listener:
    def __init__(self, app: Quart, gateways: Gateways, pacer: Pacer) -> None:
        self._app = app
        self._gateways = gateways
        self._pacer = pacer
        self._in_flight = 0
        self._sockets: OrderedDict[Client, None] = OrderedDict()
        self._silent: OrderedDict[Client, None] = OrderedDict()
        self._upgrading = 0
        self._descriptors = spare_descriptors()
        self._max_sockets = min(MAX_CONNECTIONS, self._descriptors // 2)
        self._wrapped = ASGIWrapper(self._dispatch)
        self._context = WorkerContext(max_requests=None)
        self._config = Config()
        self._config.keep_alive_max_requests = 2**31
        self._config.h2_max_concurrent_streams = 4  # Each stream can hold a request's body in memory.
        self._config.include_server_header = False
        self._config.errorlog = logging.getLogger("hypercorn")

    async def handle(self, sock: socket.socket) -> None:
        """Serve one connection. If there is no room, close the one that has gone longest without a request."""
        client = Client(sock, self._pacer)
        try:
            with sock, suppress(OSError, trio.TooSlowError, trio.ClosedResourceError):
                sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                await self._wait_for_request(client)
                # Most upgrades are the first thing on their connection, and so can skip Hypercorn.
                if upgrade := _UPGRADE.match(sock.recv(READ_BYTES, socket.MSG_PEEK)):
                    await self._upgrade(client, sock, sock.recv(upgrade.end()))
                else:
                    if len(self._sockets) >= self._max_sockets:
                        _close_idlest(self._sockets)
                    self._sockets[client] = None
                    await client.serve(self._wrapped, self._config, self._context)
        finally:
            self._sockets.pop(client, None)

    async def _wait_for_request(self, client: Client) -> None:
        in_use = len(self._silent) + len(self._sockets) + self._upgrading
        if len(self._silent) >= MAX_SILENT or in_use >= self._descriptors:
            _close_idlest(max(self._silent, self._sockets, key=len))
        self._silent[client] = None
        try:
            with trio.fail_after(IDLE_SECONDS):
                await trio.lowlevel.wait_readable(client.socket)
        finally:
            self._silent.pop(client, None)

    async def _upgrade(self, client: Client, sock: socket.socket, head: bytes) -> None:
        """A socket that waits for the gateway is no longer an HTTP connection, and so is never closed as idle."""
        self._sockets.pop(client, None)
        if self._upgrading >= self._descriptors - self._max_sockets:
            handoff.refuse(sock, handoff.no_room())
            return
        self._upgrading += 1
        try:
            await self._gateways.upgrade(sock, head)
        finally:
            self._upgrading -= 1

    async def finish(self) -> None:
        """Close idle connections, and wait for the requests in flight."""
        await self._context.terminated.set()
        for client in self._sockets:
            if client.is_idle:
                client.close()
        await wait_until(lambda: not self._in_flight, STOPPING_SECONDS)

    async def _dispatch(self, scope: Scope, receive: ASGIReceiveCallable, send: ASGISendCallable) -> None:
        client: Client = scope["state"]["client"]
        if client in self._sockets:
            self._sockets.move_to_end(client)
        if scope["type"] != "websocket":
            self._in_flight += 1
            try:
                await self._app(scope, receive, send)
            finally:
                self._in_flight -= 1
        elif scope["path"] != "/ws" or scope["http_version"] != "1.1":
            await send({"type": "websocket.close", "code": 1008, "reason": None})
        else:
            headers = b"".join(b"%b: %b\r\n" % header for header in scope["headers"])
            head = b"GET /ws?%b HTTP/1.1\r\n%b\r\n" % (scope["query_string"], headers)
            # Hypercorn must stop reading before the client can answer.
            with client.socket.dup() as sock:
                client.close()
                with trio.CancelScope(shield=True):
                    await self._upgrade(client, sock, head)
