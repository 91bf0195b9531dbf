"""An index for finding any run of two or more characters, in any script and whatever the database's locale.

Each home's messages are cut into chunks of consecutive ids. A chunk's signature is a Bloom filter of the 2-, 3- and
4-character runs in its text, so a search reads only the chunks that may match. Chunks are made in the background,
and a home's latest messages are simply read: a send pays nothing, and a search is never behind.
"""

import numpy as np
from numpy.typing import NDArray

from hearth.db.connection import DbConnection
from hearth.models.text import folded

# The hashing and these two sizes are part of the stored format.
SIGNATURE_BYTES = 3968  # Two chunks fit a page.
_PROBES = {2: 3, 3: 2, 4: 2}  # Bits set for a run, by its length. Pairs get more, as a search may be one pair.

CHUNK_BYTES = 5000  # This much UTF-8 sets about a third of the bits, in any script.
MIN_BYTES = 20  # A shorter message counts as this long, which caps the messages in a chunk.
STEP = 500

# Edits share this lock, and the indexer takes it alone, so that no chunk is made from text that is being replaced.
_LOCK = "0, 2"

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def bits_of(text: str) -> NDArray[np.uint64]:
    """The bits that are set in the signature of any chunk that contains `text`, as `folded` compares it."""
    points = np.frombuffer(folded(text).encode("utf-32-le"), np.uint32).astype(np.uint64)
    runs, found = points, []
    for length, probes in _PROBES.items():
        runs = hashed = runs[:-1] * _MULTIPLIER + points[length - 1 :]
        for _ in range(probes):
            hashed = (hashed ^ (hashed >> np.uint64(29))) * _MULTIPLIER
            found.append(hashed >> np.uint64(32))
    bits: NDArray[np.uint64] = np.concatenate(found) * np.uint64(SIGNATURE_BYTES * 8) >> np.uint64(32)
    return bits


def _signature_of(text: str) -> NDArray[np.uint8]:
    bits = np.zeros(SIGNATURE_BYTES * 8, np.bool_)
    bits[bits_of(text)] = True
    return np.packbits(bits, bitorder="little")  # As Postgres's get_bit counts them.


def indexed_until(home: str) -> str:
    """SQL for the id after which a home's messages are in no chunk. Ids rise in commit order within a home."""
    return f"(select coalesce(max(last_id), 0) from search_chunks where home_id = {home})"


async def add_edit(db: DbConnection, home_id: int, message_id: int, body: str) -> None:
    await db.execute(f"select pg_advisory_xact_lock_shared({_LOCK})")
    chunk = await db.row(
        "select last_id, signature from search_chunks where home_id = $1 and last_id >= $2 order by last_id limit 1",
        home_id,
        message_id,
    )
    if chunk:
        signature = np.frombuffer(chunk["signature"], np.uint8) | _signature_of(body)
        await db.execute(
            "update search_chunks set signature = $3 where (home_id, last_id) = ($1, $2)",
            home_id,
            chunk["last_id"],
            signature.tobytes(),
        )


class Indexer:
    """Indexes the homes that have a chunk of new text. It looks at every home once, and then at the active ones."""

    def __init__(self) -> None:
        self._behind: list[int] = []
        self._looked_at: int | None = None

    async def step(self, db: DbConnection) -> bool:
        """Returns True if there is more to index."""
        if not self._behind:
            now = await db.value("select coalesce(max(id), 0) from messages")
            self._behind = await _homes_behind(db, self._looked_at)
            self._looked_at = now
        if self._behind and not await _index_some(db, self._behind[-1]):
            self._behind.pop()
        return bool(self._behind)


async def _homes_behind(db: DbConnection, active_since: int | None) -> list[int]:
    """This can miss a message that commits late. Its home is then indexed after its next message."""
    every = "select id from servers union select conversation_id from participants"
    active = "select distinct home_id from (select home_id from messages where id > $1 offset 0) latest"
    return await db.column(
        f"""select home from ({every if active_since is None else active}) homes(home) where {CHUNK_BYTES} <= (
                select sum(greatest(octet_length(body), {MIN_BYTES})) from (
                    select body from messages where home_id = home and id > {indexed_until("home")}
                    order by id limit {STEP}
                ) waiting
            )""",
        *(() if active_since is None else (active_since,)),
    )


async def _index_some(db: DbConnection, home_id: int) -> bool:
    """Make the home's next few chunks. Returns True if there may be more."""
    async with db.transaction():
        await db.execute(f"select pg_advisory_xact_lock({_LOCK})")
        rows = await db.rows(
            f"select id, body from messages where home_id = $1 and id > {indexed_until('$1')} order by id limit {STEP}",
            home_id,
        )
        chunks, start, size = [], 0, 0
        for end, (last_id, body) in enumerate(rows, 1):
            size += max(len(body.encode()), MIN_BYTES)
            if size >= CHUNK_BYTES:
                text = "\n".join(row["body"] for row in rows[start:end])
                chunks.append((last_id, rows[start]["id"], _signature_of(text).tobytes()))
                start, size = end, 0
        if chunks:
            await db.execute(
                "insert into search_chunks select $1, * from unnest($2::bigint[], $3::bigint[], $4::bytea[])",
                home_id,
                *zip(*chunks, strict=True),
            )
    return len(rows) == STEP
