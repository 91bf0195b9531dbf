"""Finding messages by their words. The index only suggests messages: each is then checked against its row."""

from collections.abc import Sequence
from heapq import nlargest

from hearth.core.access import rules
from hearth.core.access.transactions import Snapshot
from hearth.core.limits import PAGE
from hearth.core.messages import history
from hearth.core.search import scope
from hearth.core.search.query import Query, parse
from hearth.core.search.segments import indexed_until, place
from hearth.core.search.terms import author_term, has_word, terms_of
from hearth.db.connection import Row
from hearth.models.requests import Unchecked, WordSearch
from hearth.models.shapes import FoundPage
from hearth.models.text import loose
from hearth.runtime.tasks import unhurried

FIRST_ROUND, MAX_ROUND = 4, 128  # In how many segments a term is looked up at once.
READ_AT_ONCE = 24  # Segments' ids, or homes' unindexed messages.
FIRST_TEXTS, MAX_TEXTS = 64, 512  # How many texts are read at once.

# Each home with the places there that the viewer sees. If $3 or $4 names any feeds, only those count.
_PLACES = f"""
    select home, array_agg({place("feed", "traffic")}) from (
        select c.server_id, c.id, me.sees_agents from {rules.CHANNEL_VIEWERS}
        where me.account_id = $1 and {rules.within_limit("me.server_id", "$2")}
            and (c.name = any($3) or cardinality($3::text[] || $4::text[]) = 0)
        union all
        select conversation_id, conversation_id, true from participants
        where account_id = $1 and {rules.within_limit("conversation_id", "$2")} and (
            cardinality($3 || $4) = 0 or (select name_key from accounts where id = other_id and not deleted) = any($4)
        )
    ) feeds(home, feed, sees_agents), unnest({rules.traffic_seen("sees_agents")}) traffic
    group by home
"""
# The index may have an author under the id of an imported account that has since been attached to theirs.
_AUTHORS = """
    with named as (select id from accounts where kind = any('{human,agent}') and name_key = any($1) and not deleted)
    table named union all select id from accounts where attached_to = any(array(table named))
"""

_SEGMENTS = """
    select last_id, places from unnest($1::bigint[]) home, lateral (
        select last_id, places from word_segments where home_id = home and last_id > $2 and first_id < $3 offset 0
    ) segments order by last_id desc
"""
_UNINDEXED = f"""
    select newest, home, after from unnest($1::bigint[]) home,
        lateral (select greatest({indexed_until("home")}, $2) offset 0) indexed(after),
        lateral (select max(id) from messages where home_id = home and id > after and id < $3) waiting(newest)
    where newest is not null
"""
_EDITED = """
    select distinct message_id from word_changes
    where home_id = any($1) and edited and message_id > $2 and message_id < $3 order by message_id desc
"""

_MAY_MATCH = f"""
    {place()} = any($2) and {rules.not_blocked("author_id", "$1")} and ($3::bigint[] is null or author_id = any($3))
    and ({scope.has_ascii("$4")} or {scope.MAY_NOT_BE_ASCII})
"""
_TEXTS = f"""
    select m.id, body from unnest($5::bigint[]) asked,
        lateral (select id, body from messages where id = asked and {_MAY_MATCH} offset 0) m
"""
_TEXTS_IN_RANGES = f"""
    select m.id, body, home from unnest($5::bigint[], $6::bigint[], $7::bigint[]) ranges(newest, home, after), lateral (
        select id, body from messages where home_id = home and id > greatest(after, $8) and id <= newest
            and {_MAY_MATCH} order by id desc limit $9
    ) m order by m.id desc
"""


async def search(at: Snapshot, query: Unchecked[WordSearch]) -> FoundPage:
    """The messages that you can see and that have all the words, ignoring case, accents and width."""
    asked = query.check()
    wanted = parse(asked, at.viewer.account.username)
    homes = scope.homes(at.viewer, asked.server_id)
    places = await at.db.rows(_PLACES, at.viewer.id, homes, wanted.channels, wanted.partners)
    author_ids = await at.db.column(_AUTHORS, wanted.authors) if wanted.authors else None
    matches = await _Search(at, wanted, places, author_ids).run()
    return FoundPage(results=await history.found_by(at, matches[:PAGE]), has_more=len(matches) > PAGE)


class _Search:
    """Keeps the newest matches so far, one more than a page, and reads nothing that is older than all of those."""

    def __init__(self, at: Snapshot, query: Query, places: list[Row], author_ids: list[int] | None) -> None:
        self._db, self._query, self._author_ids = at.db, query, author_ids
        self._homes = [home for home, _ in places]
        self._places = {each for _, in_home in places for each in in_home}
        self._may_match = at.viewer.id, list(self._places), author_ids, scope.longest_ascii(*query.words)
        self._matches: list[int] = []

    async def run(self) -> list[int]:
        await self._read_unindexed()
        await self._read_segments()
        await self._read(await self._db.column(_EDITED, *self._bounds))
        return self._matches

    @property
    def _after(self) -> int:
        return self._matches[PAGE] if len(self._matches) > PAGE else self._query.after_id

    @property
    def _bounds(self) -> tuple[list[int], int, int]:
        return self._homes, self._after, self._query.before_id

    async def _read_unindexed(self) -> None:
        ranges = [tuple(row) for row in await self._db.rows(_UNINDEXED, *self._bounds)]
        while ranges := sorted((each for each in ranges if each[0] > self._after), reverse=True):
            some, ranges = ranges[:READ_AT_ONCE], ranges[READ_AT_ONCE:]
            columns, limit = zip(*some, strict=True), MAX_TEXTS // len(some)
            texts = await self._db.rows(_TEXTS_IN_RANGES, *self._may_match, *columns, self._after, limit)
            await self._check(texts)
            for _, home, after in some:
                if len(ids := [text["id"] for text in texts if text["home"] == home]) == limit:
                    ranges.append((ids[-1] - 1, home, after))

    async def _read_segments(self) -> None:
        from hearth.core.search import postings

        # The longest terms come first, as they rule out the most.
        terms = sorted(terms_of(" ".join(self._query.words)), key=len, reverse=True)
        needs = [[term] for term in terms]
        if self._author_ids is not None:
            needs.insert(0, [author_term(id) for id in self._author_ids])
        rows = await self._db.rows(_SEGMENTS, *self._bounds)
        segments, size = [last_id for last_id, places in rows if not self._places.isdisjoint(places)], FIRST_ROUND
        while some := self._new_enough(segments[:size]):
            passing = await postings.intersect(self._db, some, needs)
            while few := self._new_enough(nlargest(READ_AT_ONCE, passing)):
                taken = {segment: passing.pop(segment) for segment in few}
                await self._read(await postings.ids_of(self._db, taken, self._places, self._query.before_id))
            segments, size = segments[size:], min(size * 8, MAX_ROUND)

    def _new_enough(self, ids: Sequence[int]) -> list[int]:
        after = self._after
        return [id for id in ids if id > after]

    async def _read(self, ids: Sequence[int]) -> None:
        """`ids` are newest first."""
        size = FIRST_TEXTS
        while some := self._new_enough(ids[:size]):
            await self._check(await self._db.rows(_TEXTS, *self._may_match, some))
            ids, size = ids[size:], min(size * 2, MAX_TEXTS)

    async def _check(self, texts: list[Row]) -> None:
        """`texts` are newest first."""
        found = set[int]()
        async for row in unhurried(texts):
            if len(found) <= PAGE:
                text = loose(row["body"])
                if all(has_word(text, word) for word in self._query.words):
                    found.add(row["id"])
        self._matches = nlargest(PAGE + 1, found.union(self._matches))
