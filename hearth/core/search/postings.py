"""Looking terms up in segments. Import this where it is used: on a small host, it loads numpy only then."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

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


Passing = dict[int, NDArray[np.bool_]]
"""For each segment, whether each of its messages may match."""


async def intersect(db: DbConnection, segments: list[int], needs: list[list[bytes]]) -> Passing:
    """The messages that have one of the prefixes of each need. A segment with none is left out."""
    passing = dict.fromkeys(segments, np.ones(MAX_MESSAGES, np.bool_))
    for prefixes in needs:
        if not passing:
            break
        having = defaultdict[int, NDArray[np.bool_]](lambda: np.zeros(MAX_MESSAGES, np.bool_))
        for segment, postings in await db.rows(_POSTINGS, list(passing), prefixes):
            having[segment][np.frombuffer(postings, "<u2")] = True
        passing = {segment: both for segment, has in having.items() if (both := has & passing[segment]).any()}
    return passing


async def ids_of(db: DbConnection, passing: Passing, places: Collection[int], before: int) -> Sequence[int]:
    """Of the messages that pass, those in these places, newest first."""
    found = []
    sql = "select last_id, places, ids, place_numbers from word_segments where last_id = any($1)"
    for segment, own_places, packed_ids, place_numbers in await db.rows(sql, list(passing)):
        numbers = np.flatnonzero(passing[segment][: len(packed_ids) // 8])
        ids = np.frombuffer(packed_ids, "<i8")[numbers]
        is_wanted = np.array([place in places for place in own_places])[np.frombuffer(place_numbers, "<u2")[numbers]]
        found.append(ids[is_wanted & (ids < before)])
    return np.sort(np.concatenate(found)).astype(np.int64).data[::-1]  # A view, as few of them may be needed.
