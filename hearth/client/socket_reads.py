"""Reads by the socket's `get` frame. HTTP can answer any read, so the socket gives up on one rather than delay it."""

from collections.abc import Iterator
from typing import Any

import anyio
import orjson

from hearth.client.wire import ClientWire, PendingFrame

MAX_AT_ONCE = 16
MAX_TARGET = 4096  # HTTP refuses a huge request with an error, whereas a huge frame would close the socket.
OVERDUE_SECONDS = 3


class SocketReads:
    def __init__(self, refs: Iterator[int]) -> None:
        self.wire: ClientWire | None = None
        """Set while the socket is live and is being read, so that an ack would be seen at once."""
        self._refs = refs
        self._pending: dict[int, PendingFrame] = {}
        self._room = anyio.Semaphore(MAX_AT_ONCE, fast_acquire=True)

    async def get(self, target: str) -> dict[str, Any] | None:
        """The ack for a path and query, or None if the socket gave up."""
        async with self._room:
            if self.wire is None or len(target) > MAX_TARGET:
                return None
            ref = next(self._refs)
            pending = self._pending[ref] = PendingFrame(orjson.dumps({"type": "get", "ref": ref, "path": target}))
            self.wire.send(pending.frame)
            try:
                with anyio.move_on_after(OVERDUE_SECONDS):
                    await pending.answered.wait()
            finally:
                self._pending.pop(ref, None)
            if not pending.answered.is_set():
                self.give_up()  # The link may be dead, and heartbeats would take a minute to show it.
            return pending.ack

    def take_ack(self, ack: dict[str, Any]) -> None:
        if pending := self._pending.pop(ack["ref"], None):
            pending.answer(ack)

    def give_up(self) -> None:
        """Leave the pending reads to HTTP, and new ones too, until `wire` is set again."""
        self.wire = None
        for pending in self._pending.values():
            pending.answered.set()
