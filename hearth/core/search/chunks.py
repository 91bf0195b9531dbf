"""An index for finding any run of two or more characters, in any script and whatever the database's locale.

Each home's messages are cut into chunks of consecutive ids. A chunk's signature is a Bloom filter of the short runs
of characters in its text, so a search reads only the chunks that may match. Chunks are cut and then signed in the
background, and whatever has no signature yet is simply read: a send pays nothing, and a search is never behind.
"""

from collections.abc import Collection

from hearth.db.connection import DbConnection

CHUNK_BYTES = 5000  # This much UTF-8 sets about two fifths of the bits, in any script.
MIN_BYTES = 20  # A shorter message counts as this long, which caps the messages in a chunk.
CUT_AT_ONCE = 2000  # Messages.
SIGNED_AT_ONCE = 16  # Chunks.


def indexed_until(home: str) -> str:
    """SQL for the id after which a home's messages are in no chunk. Ids rise in commit order within a home."""
    return f"(select coalesce(max(last_id), 0) from search_chunks where home_id = {home})"


async def add_edits(db: DbConnection, edits: Collection[tuple[int, int, str]]) -> None:
    """Add each (home, message, new text) to the message's chunk, if that is signed. The homes must be locked."""
    rows = await db.rows(
        """select home_id, last_id, signature, body
           from unnest($1::bigint[], $2::bigint[], $3::text[]) edit(home, id, body), lateral (
               select * from search_chunks where home_id = home and last_id >= id order by last_id limit 1
           ) chunk where signature is not null""",
        *zip(*edits, strict=True),
    )
    signatures: dict[tuple[int, int], bytes] = {}
    for home_id, last_id, stored, body in rows:
        from hearth.core.search.signatures import signature_of

        signatures[home_id, last_id] = signature_of(body, signatures.get((home_id, last_id), stored))
    if signatures:
        await db.execute(
            """update search_chunks set signature = new.signature
               from unnest($1::bigint[], $2::bigint[], $3::bytea[]) new(home, id, signature)
               where (home_id, last_id) = (home, id)""",
            *zip(*signatures, strict=True),
            list(signatures.values()),
        )


async def cut_again_from(db: DbConnection, home_id: int, id: int) -> None:
    """For a locked home that has gained many messages, from this id on. They are signed in the background."""
    await db.execute("delete from search_chunks where home_id = $1 and last_id >= $2", home_id, id)
    await db.execute(
        f"""insert into search_chunks (home_id, first_id, last_id)
            select $1, min(id), max(id) from (
                select id, sum(greatest(octet_length(body), {MIN_BYTES})) over (order by id rows unbounded preceding)
                from messages where home_id = $1 and id > {indexed_until("$1")}
            ) waiting(id, total) group by total / {CHUNK_BYTES}""",
        home_id,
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
        if self._behind and not await _cut_some(db, self._behind[-1]):
            self._behind.pop()
        return await _sign_some(db) or bool(self._behind)


async def _homes_behind(db: DbConnection, active_since: int | None) -> list[int]:
    """This can miss a message that commits late. Its home is then indexed after its next message."""
    every = "select id from servers union select conversation_id from participants"
    active = "select distinct home_id from (select home_id from messages where id > $1 offset 0) latest"
    return await db.column(
        f"""select home from ({every if active_since is None else active}) homes(home) where {CHUNK_BYTES} <= (
                select sum(greatest(octet_length(body), {MIN_BYTES})) from (
                    select body from messages where home_id = home and id > {indexed_until("home")}
                    order by id limit {CHUNK_BYTES // MIN_BYTES}
                ) waiting
            )""",
        *(() if active_since is None else (active_since,)),
    )


async def _cut_some(db: DbConnection, home_id: int) -> bool:
    """Cut the home's next few chunks. Returns True if there may be more."""
    until = await db.value(f"select {indexed_until('$1')}", home_id)
    rows = await db.rows(
        f"select id, octet_length(body) from messages where home_id = $1 and id > $2 order by id limit {CUT_AT_ONCE}",
        home_id,
        until,
    )
    # Chunks leave no gaps, since an import may add older messages before these are stored.
    chunks, first_id, size = [], until + 1, 0
    for last_id, length in rows:
        size += max(length, MIN_BYTES)
        if size >= CHUNK_BYTES:
            chunks.append((first_id, last_id))
            first_id, size = last_id + 1, 0
    if not chunks:
        return False
    async with db.transaction():
        if not await db.value("select lock_soon($1)", home_id):
            return False
        await db.execute(  # Another node may have been quicker.
            f"""insert into search_chunks (home_id, first_id, last_id)
                select $1, * from unnest($3::bigint[], $4::bigint[]) where {indexed_until("$1")} = $2""",
            home_id,
            until,
            *zip(*chunks, strict=True),
        )
    return len(rows) == CUT_AT_ONCE


async def _sign_some(db: DbConnection) -> bool:
    """Sign a few of one home's chunks. Returns False if there were none, or the home stayed locked."""
    chunks = await db.rows(
        f"""select home_id, first_id, last_id, xmin::text as version, array_to_string(array(
                select body from messages where home_id = c.home_id and id between first_id and last_id
            ), E'\\n') as text
            from search_chunks c
            where signature is null and home_id = (select min(home_id) from search_chunks where signature is null)
            order by last_id desc limit {SIGNED_AT_ONCE}"""
    )
    if not chunks:
        return False
    from hearth.core.search.signatures import signature_of

    home_id, signatures = chunks[0]["home_id"], [signature_of(chunk["text"]) for chunk in chunks]
    async with db.transaction():  # The home is locked only now, so its writers don't wait for the hashing.
        if not await db.value("select lock_soon($1)", home_id):
            return False
        await db.execute(  # Another node may have signed a chunk meanwhile, or an import cut it again.
            """update search_chunks c set signature = new.signature
               from unnest($2::bigint[], $3::bytea[], $4::text[]) new(id, signature, version)
               where (home_id, last_id) = ($1, id) and c.xmin::text = version""",
            home_id,
            [chunk["last_id"] for chunk in chunks],
            signatures,
            [chunk["version"] for chunk in chunks],
        )
        # Any of these may have been edited since it was read.
        edited = await db.rows(
            """select home_id, id, body from messages
               where home_id = $1 and id between $2 and $3 and edited_at is not null""",
            home_id,
            chunks[-1]["first_id"],
            chunks[0]["last_id"],
        )
        if edited:
            await add_edits(db, [tuple(row) for row in edited])
    return True
