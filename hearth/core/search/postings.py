"""Looking terms up in segments. Import this where it is used: on a small host, it loads numpy only then."""

from collections.abc import Collection, Sequence

import numpy as np

from hearth.core.search.segments import MAX_MESSAGES
from hearth.db.connection import DbConnection

# For each of the segments $1, the postings of the terms that begin with any of $2. Those terms lie together, no UTF-8
# has the byte FF, and `width_bucket` is a binary search.
_POSTINGS = r"""
    select segment, substring(postings from start + 1 for stop - start)
    from unnest($1::bigint[]) segment, unnest($2::bytea[]) prefix, lateral (
        select postings, offsets[width_bucket(prefix, terms) + 1] as start,
            offsets[width_bucket(prefix || '\xff'::bytea, terms) + 1] as stop
        from word_blocks
        where last_id = segment and first_term < prefix || '\xff'::bytea and first_term >= coalesce(
            (select first_term from word_blocks where last_id = segment and first_term < prefix
             order by first_term desc limit 1), ''
        ) offset 0
    ) block
    where stop > start
"""


async def candidates(
    db: DbConnection, segments: list[int], needs: list[list[bytes]], places: Collection[int], after: int, before: int
) -> Sequence[int]:
    """The ids, newest first, of the messages in these places that have one of the prefixes of each need."""
    passing = {segment: np.ones(MAX_MESSAGES, np.bool_) for segment in segments}
    for prefixes in needs:
        having = {segment: np.zeros(MAX_MESSAGES, np.bool_) for segment in passing}
        for segment, postings in await db.rows(_POSTINGS, list(passing), prefixes):
            having[segment][np.frombuffer(postings, "<u2")] = True
        passing = {segment: both for segment, has in having.items() if (both := has & passing[segment]).any()}
        if not passing:
            return []

    found = []
    sql = "select last_id, places, ids, place_numbers from word_segments where last_id = any($1)"
    for segment, own_places, packed_ids, place_numbers in await db.rows(sql, list(passing)):
        ids = np.frombuffer(packed_ids, "<i8")
        is_wanted = np.array([place in places for place in own_places])[np.frombuffer(place_numbers, "<u2")]
        found.append(ids[passing[segment][: len(ids)] & is_wanted & (ids > after) & (ids < before)])
    return np.sort(np.concatenate(found)).astype(np.int64).data[::-1]  # A view, as few of them may be needed.
