"""The delay from a commit to the sockets, as a histogram, which can be summed over processes and time."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from hearth.db.connection import DbConnection
from hearth.runtime.meters import counts

BOUNDS_MS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 250, 500, 1000, 2500, 10_000, 60_000)
MAX_TIMED = 100


class Delivery(NamedTuple):
    """One page of the log, written to the sockets."""

    first_position: int
    written_at: float
    events: int
    """Summed over the sockets."""


async def measure(db: DbConnection, pages: Sequence[Delivery]) -> None:
    """Count deliveries together with their delays, so that no report has the one without the other.

    Commit times are looked up here, for an even sample, so that delivery itself needn't carry them.
    """
    stride = len(pages) // MAX_TIMED + 1
    timed = {position: (written, events * stride) for position, written, events in pages[::stride]}
    rows = await db.rows("select position, date_part('epoch', at) from log where position = any($1)", list(timed))
    counts["deliveries"] += sum(page.events for page in pages)
    for position, committed in rows:
        written, deliveries = timed[position]
        seconds = max(written - committed, 0)
        counts[f"delay:{bisect_left(BOUNDS_MS, 1000 * seconds)}"] += deliveries
        counts["delay_seconds"] += seconds * deliveries


def cumulative(counted: Mapping[str, float]) -> list[float]:
    """The deliveries within each bound, and then all of them."""
    return list(accumulate(counted.get(f"delay:{bucket}", 0) for bucket in range(len(BOUNDS_MS) + 1)))


def percentile_ms(counted: Mapping[str, float], percent: int) -> float | None:
    within = cumulative(counted)
    if not (rank := within[-1] * percent / 100):
        return None
    bucket = bisect_left(within, rank)
    if bucket == len(BOUNDS_MS):
        return BOUNDS_MS[-1]
    low, below = (BOUNDS_MS[bucket - 1], within[bucket - 1]) if bucket else (0, 0)
    return round(low + (BOUNDS_MS[bucket] - low) * (rank - below) / (within[bucket] - below), 1)
