"""Drafts on the client's socket, both ways. They are signals, so any may be dropped, and none is repeated."""

from contextlib import suppress
from typing import Any

import anyio
import orjson
from anyio.streams.memory import MemoryObjectSendStream

from hearth.client.places import Destination
from hearth.client.wire import ClientWire
from hearth.models.frames import Draft


class SocketDrafts:
    def __init__(self) -> None:
        self._wire: ClientWire | None = None
        self._unsent: dict[Destination, str | None] = {}
        self._watched: list[int] = []
        self.listener: MemoryObjectSendStream[Draft] | None = None

    def connected(self, wire: ClientWire | None) -> None:
        """Call this with each new connection, and with None when it ends."""
        self._wire = wire
        if wire:
            if self._watched:
                self.watch(self._watched)
            while self._unsent:
                self.send(*self._unsent.popitem())

    def watch(self, ids: list[int]) -> None:
        self._watched = ids
        if self._wire:
            self._wire.send(orjson.dumps({"type": "watch", "ref": "watch", "ids": ids}))

    def send(self, where: Destination, text: str | None) -> None:
        if self._wire:
            self._wire.send(orjson.dumps({"type": "draft", where.key: where.id, "text": text}))
        else:
            self._unsent[where] = text

    def withdraw(self, where: Destination) -> None:
        self._unsent.pop(where, None)

    def take(self, frame: dict[str, Any]) -> None:
        if self.listener:
            with suppress(anyio.WouldBlock):
                self.listener.send_nowait(Draft.model_validate(frame))
