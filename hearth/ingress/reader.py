"""Running one read: in its turn, and in one snapshot."""

from collections.abc import Callable
from typing import Any, NamedTuple

from hearth.core.access import transactions
from hearth.core.access.transactions import Reading
from hearth.core.access.viewer import Viewer
from hearth.db.pool import Pool
from hearth.ingress.signature import Input, Signature
from hearth.ingress.turns import Turns
from hearth.models.errors import Invalid, NotFound
from hearth.runtime.tasks import in_portions


class Answer(NamedTuple):
    body: bytes
    seq: int
    viewer: Viewer


class Reader:
    def __init__(self, pool: Pool, turns: Turns) -> None:
        self._pool, self._turns = pool, turns

    async def read(
        self, read: Signature, input: Input, digest: bytes, require_account: Callable[[int], object] | None = None
    ) -> Answer:
        def identified(viewer: Viewer) -> None:
            self._turns.account_ids[digest] = viewer.id
            if require_account:
                require_account(viewer.id)

        # Without an id in its path, a crowd would be asking for the same route.
        async with self._turns.take(digest, read.subject(input) or read.action, writes=False):
            if read.context is Reading:
                async with self._pool.connection() as db:
                    try:
                        answer = await read.call(reading := Reading(db, digest), input)
                    except (Invalid, NotFound):
                        identified((await reading.viewer())[0])  # 401 ranks before these.
                        raise
                    viewer, seq = await reading.viewer()
                    identified(viewer)
            else:
                async with transactions.snapshot(self._pool, digest) as snapshot:
                    viewer, seq = snapshot.viewer, snapshot.seq
                    identified(viewer)
                    answer = await read.call(snapshot, input)
            return Answer(await _encode(read, answer), seq, viewer)


async def _encode(read: Signature, answer: Any) -> bytes:
    """A long list is encoded in portions, so that other work goes on in between."""
    if not isinstance(answer, list):
        return read.encode(answer)
    return b"[%b]" % b",".join([read.encode(portion)[1:-1] async for portion in in_portions(answer)])
