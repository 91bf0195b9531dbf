"""One port for everything: an API process accepts a WebSocket's connection, and passes it on to the gateway.

Each handoff is one connection to the gateway's Unix socket. It carries the client's descriptor and the head of its
request, and is answered with one byte once the gateway has taken over. With no descriptor, it is a health check.
"""

import socket
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path

import trio
from websockets.datastructures import Headers
from websockets.http11 import Response

from hearth.models.errors import Refusal, Unavailable
from hearth.runtime.paths import short_path

SECONDS = 5
MAX_HEAD_BYTES = 64 * 1024
TAKEN = b"+"


def delivery_down() -> Unavailable:
    return Unavailable("Live delivery is down right now; try again in a moment.")


async def upgrade(gateway: Path, client: socket.socket, head: bytes) -> None:
    """Pass a client on, or answer it 503. Either way, close `client` afterwards without shutting it down."""
    if not await _hand_over(gateway, [client.fileno()], head):
        refuse(client, delivery_down())


async def is_delivering(gateway: Path) -> bool:
    return await _hand_over(gateway, [], b"")


def refuse(client: socket.socket, refusal: Refusal) -> None:
    """Answer an upgrade with an error."""
    status, body = HTTPStatus(refusal.status), refusal.to_error().to_json()
    headers = {"Content-Type": "application/json", "Content-Length": str(len(body)), "Connection": "close"}
    with suppress(OSError):
        client.send(Response(status, status.phrase, Headers(headers | refusal.headers), body).serialize())


async def _hand_over(gateway: Path, descriptors: list[int], head: bytes) -> bool:
    with suppress(OSError), socket.socket(socket.AF_UNIX) as sock, trio.move_on_after(SECONDS):
        sock.setblocking(False)
        sock.connect(short_path(gateway))
        socket.send_fds(sock, [b"%8d%b" % (len(head), head)], descriptors)
        await trio.lowlevel.wait_readable(sock)
        return sock.recv(1) == TAKEN
    return False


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
