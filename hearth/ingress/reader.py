"""Running one read: in its turn, and in one snapshot."""

from collections.abc import Callable
from typing import Any, NamedTuple

from hearth.core.access import transactions
from hearth.core.access.transactions import Reading
from hearth.core.access.viewer import Viewer
from hearth.db.gatherer import Gatherer
from hearth.db.pool import Pool
from hearth.ingress.lines import Lines
from hearth.ingress.signature import Input, Signature
from hearth.ingress.turns import Turns
from hearth.models.errors import Invalid, NotFound
from hearth.runtime.tasks import in_portions

Identified = Callable[[Viewer], None]
"""Called with the viewer before any answer or refusal is given."""


class Answer(NamedTuple):
    body: bytes
    seq: int
    viewer: Viewer


class Reader:
    def __init__(self, pool: Pool, turns: Turns) -> None:
        self._pool, self._gatherer, self._turns = pool, Gatherer(pool), turns
        # The gatherer has so few connections that one account's slow statements could otherwise take them all.
        self._gathering = Lines(at_once=1)

    def close(self) -> None:
        self._gatherer.close()

    async def authenticate(self, digest: bytes) -> Viewer:
        """A crowd's credentials are checked together, so it opens no connections for that."""
        viewer, _ = await Reading(self._gatherer, digest).viewer()
        self._turns.account_ids[digest] = viewer.id
        return viewer

    async def read(
        self, read: Signature, input: Input, digest: bytes, require_account: Callable[[int], object] | None = None
    ) -> Answer:
        def identified(viewer: Viewer) -> None:
            self._turns.account_ids[digest] = viewer.id
            if require_account:
                require_account(viewer.id)

        run = self._in_one_statement if read.context is Reading else self._in_snapshot
        # Without an id in its path, a crowd would be asking for the same route.
        async with self._turns.take(digest, read.subject(input) or read.action, writes=False):
            return await run(read, input, digest, identified)

    async def _in_snapshot(self, read: Signature, input: Input, digest: bytes, identified: Identified) -> Answer:
        async with transactions.snapshot(self._pool, digest) as snapshot:
            identified(snapshot.viewer)
            answer = await read.call(snapshot, input)
        return Answer(await _encode(read, answer), snapshot.seq, snapshot.viewer)

    async def _in_one_statement(self, read: Signature, input: Input, digest: bytes, identified: Identified) -> Answer:
        reading, account = Reading(self._gatherer, digest), self._turns.account_ids.get(digest, digest)
        try:
            with await self._gathering.enter(account):
                answer = await read.call(reading, input)
        except (Invalid, NotFound):
            identified((await reading.viewer())[0])  # 401 ranks before these.
            raise
        viewer, seq = await reading.viewer()
        identified(viewer)
        return Answer(read.encode(answer), seq, viewer)


async def _encode(read: Signature, answer: Any) -> bytes:
    """A long list is encoded in portions, so that other work goes on in between."""
    if not isinstance(answer, list):
        return read.encode(answer)
    return b"[%b]" % b",".join([read.encode(portion)[1:-1] async for portion in in_portions(answer)])
