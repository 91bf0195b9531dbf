"""An arrival is what a new connection starts from: its viewer, its seq and its streams, at one position of the log."""

from collections.abc import Collection
from typing import NamedTuple

from hearth.core.access import viewer
from hearth.core.access.viewer import Viewer
from hearth.db.connection import DbConnection
from hearth.log import reading


class Arrival(NamedTuple):
    viewer: Viewer
    seq: int
    streams: list[int]


class Arrivals(NamedTuple):
    position: int
    """The position in the log that all of these arrivals are read at."""
    pruned: int
    by_digest: dict[bytes, Arrival]
    """Credentials that no longer work are left out."""


_ARRIVALS = f"""
    select {reading.HEAD} as head, {reading.PRUNED} as pruned, found.* from (select) always left join (
        select cr.digest, {viewer.COLUMNS}, {reading.seq_of("a.id")} as seq, {reading.streams_of("a.id")} as streams
        from {viewer.SOURCE} where cr.digest = any($1)
    ) found on true
"""


async def load(db: DbConnection, digests: Collection[bytes]) -> Arrivals:
    """One statement, and so one snapshot: no revocation or event can fall between its parts."""
    rows = await db.rows(_ARRIVALS, digests)
    found = {row["digest"]: Arrival(Viewer.from_row(row), row["seq"], row["streams"]) for row in rows if row["digest"]}
    return Arrivals(rows[0]["head"], rows[0]["pruned"], found)
