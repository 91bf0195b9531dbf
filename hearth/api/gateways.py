"""Choosing the gateway for a WebSocket. All of an account's go to the same one, so that it has one actor."""

import socket
from pathlib import Path

from lru import LRU

from hearth.ingress import handoff
from hearth.ingress.caller import Caller
from hearth.ingress.reader import Reader
from hearth.models.errors import Refusal, Unauthorized
from hearth.settings import Settings


class Gateways:
    def __init__(self, settings: Settings, reader: Reader, account_ids: "LRU[bytes, int]") -> None:
        self._settings, self._reader = settings, reader
        self._sockets = settings.gateway_sockets
        self._account_ids = account_ids

    async def upgrade(self, client: socket.socket, head: bytes) -> None:
        try:
            gateway = await self._choose(head)
        except Refusal as refusal:
            handoff.refuse(client, refusal)
        else:
            await handoff.upgrade(gateway, client, head)

    async def _choose(self, head: bytes) -> Path:
        """This checks nothing. A request with no valid credential goes to the first gateway, which refuses it."""
        if len(self._sockets) == 1:
            return self._sockets[0]
        fields = [line.partition(":") for line in head.decode("latin-1").split("\r\n")]

        def header(wanted: str) -> list[str]:
            return [value.strip() for name, _, value in fields if name.lower() == wanted.lower()]

        try:
            digest = Caller(header, "", self._settings).digest
            if (account_id := self._account_ids.get(digest)) is None:
                account_id = (await self._reader.authenticate(digest)).id
        except Unauthorized:
            account_id = 0
        return self._sockets[account_id % len(self._sockets)]
