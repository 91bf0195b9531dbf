"""The index of word search, and the chore that makes it.

Each home's messages are cut into segments of consecutive ids. A segment has its terms in sorted blocks, each term with
its postings: the numbers, in the segment, of the messages that have it. A segment is never changed, only made again.
A search reads what is in no segment yet, or was edited since: a send pays nothing, and a search is never behind.
"""

import struct
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Sequence

import trio

from hearth.core.search.terms import END, author_term, terms_of
from hearth.db.connection import DbConnection, Row
from hearth.models.base import MAX_ID
from hearth.models.text import loose
from hearth.runtime.tasks import in_portions, unhurried

MAX_MESSAGES = 4096
MIN_BYTES = 192  # A shorter message counts as this long.
MAX_BYTES = MAX_MESSAGES * MIN_BYTES
BLOCK_BYTES = 1800
MANY_WAITING = 256  # A home with this many new or edited messages doesn't wait for the sweep.
SWEEP_SECONDS = 60

_LOCK = "0, 4"  # Only indexers and imports take it.
_SIZE = f"greatest(octet_length(body), {MIN_BYTES})"

# As many of the messages after $2, and up to $3, as fit in a segment.
_NEXT = f"""(
    select *, {_SIZE} as size, sum({_SIZE}) over (order by id rows unbounded preceding) as total
    from messages where home_id = $1 and id > $2 and id <= $3 order by id limit {MAX_MESSAGES}
) next where total <= {MAX_BYTES}"""


def place(feed: str = "coalesce(channel_id, conversation_id)", agent_traffic: str = "agent_traffic") -> str:
    """SQL for a message's place: its feed's id, negated for agent traffic. A viewer sees all of a place, or none."""
    return f"(case when {agent_traffic} then -{feed} else {feed} end)"


def indexed_until(home: str, before: str = str(MAX_ID)) -> str:
    """SQL for the id after which a home's messages are in no segment. Ids rise in commit order within a home."""
    return f"(select coalesce(max(last_id), 0) from word_segments where home_id = {home} and last_id < {before})"


def _has_waiting(at_least: int) -> str:
    return f"""exists(
        select from messages where home_id = home and id > {indexed_until("home")} order by id offset {at_least - 1}
    )"""


_ALL_BEHIND = f"""
    select home from (select id from servers union select conversation_id from participants) homes(home)
    where {_has_waiting(1)}
    union select home_id from word_changes
"""
_FAR_BEHIND = f"""
    select home from (select distinct home_id from (select home_id from messages where id > $1 offset 0) m) homes(home)
    where {_has_waiting(MANY_WAITING)}
    union select home_id from word_changes where edited group by home_id having count(*) >= {MANY_WAITING}
"""


async def forget_from(db: DbConnection, home_id: int, id: int) -> None:
    """For a transaction that adds older messages, from this id on. No indexer runs until it ends."""
    if id < MAX_ID:
        await db.execute(f"select pg_advisory_xact_lock({_LOCK})")
        await db.execute("delete from word_segments where home_id = $1 and last_id >= $2", home_id, id)


class Indexer:
    """Homes take turns, a segment at a time. It takes no home's lock, so no writer waits for it."""

    def __init__(self) -> None:
        self._behind: deque[tuple[int, int]] = deque()
        """Each home, and the id up to which this pass has dealt with its changes."""
        self._looked_at = 0
        self._next_sweep = float("-inf")

    async def step(self, db: DbConnection) -> bool:
        """Returns True if there is more to index."""
        if not self._behind:
            self._behind.extend((home_id, 0) for home_id in await self._look(db))
        if self._behind:
            home_id, done = self._behind.popleft()
            async with db.transaction():
                if not await db.value(f"select pg_try_advisory_xact_lock({_LOCK})"):
                    self._behind.clear()  # Another node is at it.
                elif (reached := await _index_some(db, home_id, done)) is not None:
                    self._behind.append((home_id, reached))
        return bool(self._behind)

    async def _look(self, db: DbConnection) -> list[int]:
        since, self._looked_at = self._looked_at, await db.value("select coalesce(max(id), 0) from messages")
        if trio.current_time() < self._next_sweep:
            return await db.column(_FAR_BEHIND, since)
        self._next_sweep = trio.current_time() + SWEEP_SECONDS
        return await db.column(_ALL_BEHIND)


async def _index_some(db: DbConnection, home_id: int, done: int) -> int | None:
    """Make the first changed segment after `done` again, or else a new one. Returns how far it got, or None if done."""
    changed = await db.row(
        f"""select {indexed_until("$1", "s.last_id")}, last_id from word_segments s
            where home_id = $1
                and last_id >= (select min(message_id) from word_changes where home_id = $1 and message_id > $2)
            order by last_id limit 1""",
        home_id,
        done,
    )
    if changed:
        after, last_id = changed
        await _remake(db, home_id, after, last_id)
        return int(last_id)

    after = await db.value(f"select {indexed_until('$1')}", home_id)
    await db.execute("delete from word_changes where home_id = $1 and message_id > $2", home_id, after)
    last_id, size = await db.one(f"select max(id), max(total) from {_NEXT}", home_id, after, MAX_ID)
    if last_id is None:
        return None
    await _remake(db, home_id, await _merged_from(db, home_id, size), last_id)
    return last_id if size > MAX_BYTES // 2 else None


async def _merged_from(db: DbConnection, home_id: int, size: int) -> int:
    """A new segment takes in the small ones before it, so a home has few, and a message is indexed only a few times."""
    sql = "select last_id, size from word_segments where home_id = $1 order by last_id desc limit $2"
    for last_id, earlier in await db.rows(sql, home_id, MAX_MESSAGES.bit_length() + 1):
        if earlier > 2 * size or earlier + size > MAX_BYTES:
            return int(last_id)
        size += earlier
    return 0


async def _remake(db: DbConnection, home_id: int, after: int, last_id: int) -> None:
    """The changes are removed before the texts are read, so one that commits in between stays noted."""
    await db.execute(
        """with seen as (delete from word_changes where home_id = $1 and message_id > $2 and message_id <= $3)
           delete from word_segments where home_id = $1 and last_id > $2 and last_id <= $3""",
        home_id,
        after,
        last_id,
    )
    sql = f"select id, {place()} as place, total, author_id, body from {_NEXT} order by id"
    while after < last_id and (messages := await db.rows(sql, home_id, after, last_id)):
        await _store(db, home_id, messages)
        after = messages[-1]["id"]


async def _store(db: DbConnection, home_id: int, messages: list[Row]) -> None:
    ids, places = [message["id"] for message in messages], dict[int, int]()
    place_numbers = [places.setdefault(message["place"], len(places)) for message in messages]
    await db.execute(
        "insert into word_segments values ($1, $2, $3, $4, $5, $6, $7)",
        home_id,
        ids[-1],
        ids[0],
        messages[-1]["total"],
        list(places),
        _packed("q", ids),
        _packed("H", place_numbers),
    )
    blocks: list[tuple[object, ...]] = [(ids[-1], *block) async for block in _blocks(await _postings(messages))]
    async for some in in_portions(blocks, 50):
        await db.rows_of_each("insert into word_blocks values ($1, $2, $3, $4, $5)", some)


async def _postings(messages: list[Row]) -> dict[bytes, list[int]]:
    """Messages repeat their words, so each word's terms are worked out once."""
    by_word: dict[str, list[int]] = defaultdict(list)
    by_term: dict[bytes, list[int]] = defaultdict(list)
    async for number, message in unhurried(enumerate(messages)):
        by_term[author_term(message["author_id"] or 0) + END].append(number)
        for word in set(message["body"].split()):
            by_word[word].append(number)
    async for word, numbers in unhurried(by_word.items()):
        for term in terms_of(loose(word)):
            by_term[term + END] += numbers
    return by_term


async def _blocks(postings: dict[bytes, list[int]]) -> AsyncIterator[tuple[bytes, list[bytes], list[int], bytes]]:
    ordered = sorted(postings)
    terms, offsets, numbers, size = [], [0], list[int](), 0
    async for term in unhurried(ordered):
        terms.append(term)
        numbers += set(postings[term])
        offsets.append(2 * len(numbers))
        size += len(term) + 10  # Its header, padding and offset.
        if size + offsets[-1] >= BLOCK_BYTES or term is ordered[-1]:
            yield terms[0], terms, offsets, _packed("H", numbers)
            terms, offsets, numbers, size = [], [0], [], 0


def _packed(kind: str, numbers: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(numbers)}{kind}", *numbers)
