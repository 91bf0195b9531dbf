"""Choosing the gateway for a WebSocket. All of an account's go to the same one, so that it has one actor."""

import socket
from pathlib import Path

import trio
from lru import LRU

from hearth.core.access import viewer
from hearth.db.pool import Pool
from hearth.ingress import handoff
from hearth.ingress.caller import Caller
from hearth.models.errors import Refusal, Unauthorized
from hearth.settings import Settings

LOOKUPS_AT_ONCE = 2  # A burst of connections must leave the pool to other requests.


class Gateways:
    def __init__(self, settings: Settings, pool: Pool, account_ids: "LRU[bytes, int]") -> None:
        self._settings, self._pool = settings, pool
        self._sockets = settings.gateway_sockets
        self._account_ids = account_ids
        self._lookups = trio.Semaphore(LOOKUPS_AT_ONCE)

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
                async with self._lookups, self._pool.connection() as db:
                    account_id = self._account_ids[digest] = (await viewer.authenticate(db, digest)).id
        except Unauthorized:
            account_id = 0
        return self._sockets[account_id % len(self._sockets)]
