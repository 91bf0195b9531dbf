"""One port for everything: an API process accepts a WebSocket's connection, and passes it on to the gateway.

Each handoff is one connection to the gateway's Unix socket. It carries the client's descriptor and the head of its
request, and is answered with one byte once the gateway has taken over. With no descriptor, it is a health check.

A gateway is down only if its socket refuses or closes. One that is slow is waited for.
"""

import socket
from collections import defaultdict
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path

import trio
from websockets.datastructures import Headers
from websockets.http11 import Response

from hearth.models.errors import Refusal, Unavailable
from hearth.runtime.paths import short_path

WAIT_SECONDS = 30
HEALTH_SECONDS = 5
RETRY_SECONDS = 0.02
AT_ONCE = 32
MAX_HEAD_BYTES = 64 * 1024
TAKEN = b"+"

# The rest of a burst waits in this process, in order, so a gateway's backlog stays short and health checks get through.
_turns: defaultdict[Path, trio.Semaphore] = defaultdict(lambda: trio.Semaphore(AT_ONCE))


def delivery_down() -> Unavailable:
    return Unavailable("Live delivery is down right now; try again in a moment.")


def no_room() -> Unavailable:
    return Unavailable("Hearth has no room for more connections; try again in a moment.", "busy")


async def upgrade(gateway: Path, client: socket.socket, head: bytes) -> None:
    """Pass a client on, or answer it 503. Either way, close `client` afterwards without shutting it down."""
    with trio.move_on_after(WAIT_SECONDS):
        async with _turns[gateway]:
            if not await _hand_over(gateway, [client.fileno()], head):
                refuse(client, delivery_down())
            return
    refuse(client, no_room())


async def is_delivering(gateway: Path) -> bool:
    with trio.move_on_after(HEALTH_SECONDS):
        return await _hand_over(gateway, [], b"")
    return False


def refuse(client: socket.socket, refusal: Refusal) -> None:
    """Answer an upgrade with an error."""
    status, body = HTTPStatus(refusal.status), refusal.to_error().to_json()
    headers = {"Content-Type": "application/json", "Content-Length": str(len(body)), "Connection": "close"}
    with suppress(OSError):
        client.send(Response(status, status.phrase, Headers(headers | refusal.headers), body).serialize())


async def _hand_over(gateway: Path, descriptors: list[int], head: bytes) -> bool:
    with suppress(OSError), socket.socket(socket.AF_UNIX) as sock:
        sock.setblocking(False)
        await _connect(sock, gateway)
        socket.send_fds(sock, [b"%8d%b" % (len(head), head)], descriptors)
        await trio.lowlevel.wait_readable(sock)
        return sock.recv(1) == TAKEN
    return False


async def _connect(sock: socket.socket, gateway: Path) -> None:
    while True:
        try:
            return sock.connect(short_path(gateway))
        except BlockingIOError:  # The backlog is full, and a Unix socket has no event for when it has room again.
            await trio.sleep(RETRY_SECONDS)


async def receive(sock: socket.socket) -> tuple[socket.socket | None, bytes]:
    """The client's socket and its request head. Raises `OSError` if they didn't both arrive."""
    await trio.lowlevel.wait_readable(sock)
    data, descriptors, flags, _ = socket.recv_fds(sock, 8 + MAX_HEAD_BYTES, 1)
    client = socket.socket(fileno=descriptors[0]) if descriptors else None
    if flags & socket.MSG_CTRUNC or not data or int(data[:8]) != len(data) - 8:
        if client:
            client.close()
        raise ConnectionAbortedError
    return client, data[8:]
