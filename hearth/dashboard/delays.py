"""The delay from a commit to the sockets, as a histogram, which can be summed over processes and time."""

import time
from bisect import bisect_left
from collections import deque
from collections.abc import Mapping
from itertools import accumulate

from hearth.db.connection import DbConnection
from hearth.runtime.meters import counts

BOUNDS_MS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 250, 500, 1000, 2500, 10_000, 60_000)
MAX_KEPT = 10_000
MAX_TIMED = 100


class Written:
    """What a gateway has written to sockets since its last report.

    Deliveries are counted together with their delays, so that no report has the one without the other.
    """

    def __init__(self) -> None:
        self._deliveries = 0
        self._timings: deque[tuple[int, float, int]] = deque(maxlen=MAX_KEPT)

    def add(self, position: int, deliveries: int) -> None:
        """The last of these sockets has just been written to, with effects from this position of the log on."""
        self._deliveries += deliveries
        self._timings.append((position, time.time(), deliveries))

    async def report(self, db: DbConnection) -> None:
        """Commit times are looked up here, for an even sample, so that delivery itself needn't carry them."""
        if not self._timings:
            return
        total = self._deliveries
        sample = list(self._timings)[:: len(self._timings) // MAX_TIMED + 1]
        scale = total / sum(deliveries for _, _, deliveries in sample)
        self._timings.clear()
        sql = "select position, date_part('epoch', at) as at from log where position = any($1)"
        committed = {row["position"]: row["at"] for row in await db.rows(sql, [position for position, _, _ in sample])}
        for position, written, deliveries in sample:
            if position in committed:
                seconds = max(written - committed[position], 0)
                counts[f"delay:{bisect_left(BOUNDS_MS, 1000 * seconds)}"] += deliveries * scale
                counts["delay_seconds"] += seconds * deliveries * scale
        counts["deliveries"] += total
        self._deliveries -= total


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
