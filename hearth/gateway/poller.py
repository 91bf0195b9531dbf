"""Waiting for all clients' sockets in one task. A task for each would cost 4 KB, and a switch for every frame."""

import selectors
import socket
from collections.abc import Callable

import trio

SOCKETS_PER_TURN = 64


class Poller:
    def __init__(self) -> None:
        self._selector = selectors.DefaultSelector()

    def watch(self, sock: socket.socket, read: Callable[[], object]) -> None:
        """Call `read`, which must not raise, whenever the socket has data. Call `forget` before closing the socket."""
        self._selector.register(sock, selectors.EVENT_READ, read)

    def forget(self, sock: socket.socket) -> None:
        self._selector.unregister(sock)

    async def run(self) -> None:
        watched = self._selector.get_map()
        while True:
            await trio.lowlevel.wait_readable(self._selector)
            for count, (key, _) in enumerate(self._selector.select(0), 1):
                if watched.get(key.fd) is key:  # It may have been forgotten since.
                    key.data()
                if count % SOCKETS_PER_TURN == 0:
                    await trio.lowlevel.checkpoint()
