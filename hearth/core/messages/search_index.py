"""An index for finding any run of two or more characters, in any script and whatever the database's locale.

Each home's messages are cut into chunks of consecutive ids. A chunk's signature is a Bloom filter of the 2-, 3- and
4-character runs in its text, so a search reads only the chunks that may match. Chunks are made in the background,
and a home's latest messages are simply read: a send pays nothing, and a search is never behind.
"""

from hearth.db.connection import DbConnection

CHUNK_BYTES = 5000  # This much UTF-8 sets about a third of the bits, in any script.
MIN_BYTES = 20  # A shorter message counts as this long, which caps the messages in a chunk.
STEP = 500

# Edits share this lock, and the indexer takes it alone, so that no chunk is made from text that is being replaced.
_LOCK = "0, 2"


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
        from hearth.core.messages.signatures import signature_of

        await db.execute(
            "update search_chunks set signature = $3 where (home_id, last_id) = ($1, $2)",
            home_id,
            chunk["last_id"],
            signature_of(body, chunk["signature"]),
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
    from hearth.core.messages.signatures import signature_of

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
                chunks.append((last_id, rows[start]["id"], signature_of(text)))
                start, size = end, 0
        if chunks:
            await db.execute(
                "insert into search_chunks select $1, * from unnest($2::bigint[], $3::bigint[], $4::bytea[])",
                home_id,
                *zip(*chunks, strict=True),
            )
    return len(rows) == STEP
