"""An index for finding any run of two or more characters, in any script and whatever the database's locale.

Each home's messages are cut into chunks of consecutive ids. A chunk's signature is a Bloom filter of the 2-, 3- and
4-character runs in its text, so a search reads only the chunks that may match. Chunks are made in the background,
and a home's latest messages are simply read: a send pays nothing, and a search is never behind.
"""

from collections.abc import Collection

from hearth.db.connection import DbConnection

CHUNK_BYTES = 5000  # This much UTF-8 sets about a third of the bits, in any script.
MIN_BYTES = 20  # A shorter message counts as this long, which caps the messages in a chunk.
STEP = 500


def indexed_until(home: str) -> str:
    """SQL for the id after which a home's messages are in no chunk. Ids rise in commit order within a home."""
    return f"(select coalesce(max(last_id), 0) from search_chunks where home_id = {home})"


async def add_edits(db: DbConnection, edits: Collection[tuple[int, int, str]]) -> None:
    """Add each (home, message, new text) to the message's chunk, if it is in one. The homes must be locked."""
    rows = await db.rows(
        """select home_id, last_id, signature, body
           from unnest($1::bigint[], $2::bigint[], $3::text[]) edit(home, id, body), lateral (
               select * from search_chunks where home_id = home and last_id >= id order by last_id limit 1
           ) chunk""",
        *zip(*edits, strict=True),
    )
    signatures: dict[tuple[int, int], bytes] = {}
    for home_id, last_id, stored, body in rows:
        from hearth.core.messages.signatures import signature_of

        signatures[home_id, last_id] = signature_of(body, signatures.get((home_id, last_id), stored))
    if signatures:
        await db.execute(
            """update search_chunks set signature = new.signature
               from unnest($1::bigint[], $2::bigint[], $3::bytea[]) new(home, id, signature)
               where (home_id, last_id) = (home, id)""",
            *zip(*signatures, strict=True),
            list(signatures.values()),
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

    until = await db.value(f"select {indexed_until('$1')}", home_id)
    rows = await db.rows(
        f"select id, body from messages where home_id = $1 and id > $2 order by id limit {STEP}", home_id, until
    )
    chunks, start, size = [], 0, 0
    for end, (last_id, body) in enumerate(rows, 1):
        size += max(len(body.encode()), MIN_BYTES)
        if size >= CHUNK_BYTES:
            text = "\n".join(row["body"] for row in rows[start:end])
            chunks.append((last_id, rows[start]["id"], signature_of(text)))
            start, size = end, 0
    return bool(chunks) and await _store(db, home_id, until, chunks) and len(rows) == STEP


async def _store(db: DbConnection, home_id: int, until: int, chunks: list[tuple[int, int, bytes]]) -> bool:
    """The home is locked only now, so its writers don't wait for the hashing. Returns False if it stayed locked."""
    async with db.transaction():
        if not await db.value("select lock_soon($1)", home_id):
            return False
        if await db.execute(  # Another node may have been quicker.
            f"""insert into search_chunks select $1, * from unnest($3::bigint[], $4::bigint[], $5::bytea[])
                where {indexed_until("$1")} = $2""",
            home_id,
            until,
            *zip(*chunks, strict=True),
        ):
            # Any of these may have been edited since it was read.
            edited = await db.rows(
                """select home_id, id, body from messages
                   where home_id = $1 and id > $2 and id <= $3 and edited_at is not null""",
                home_id,
                until,
                chunks[-1][0],
            )
            if edited:
                await add_edits(db, [tuple(row) for row in edited])
    return True
