"""The dashboard's totals and charts, summed from every process's samples."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import groupby
from typing import get_args

import trio

from hearth.dashboard import delays, processes, records
from hearth.dashboard.reporter import REPORT_SECONDS
from hearth.db.connection import DbConnection, Row
from hearth.models.operator import Cause, Disk, Levels, Overview, OverviewQuery, Point, Process, Reason
from hearth.models.requests import Unchecked

STEP_SECONDS = 5


async def get(db: DbConnection, query: Unchecked[OverviewQuery]) -> Overview:
    """Totals, the last 15 minutes, the processes, and the latest restarts and disconnects, over all nodes."""
    since = query.check().since
    now, log_bytes = await db.one("select date_part('epoch', now()), pg_total_relation_size('log')")
    recent = now - STEP_SECONDS
    start = _step_of(max(min(since, recent), now - records.HISTORY_SECONDS + STEP_SECONDS))
    samples = await db.rows("select * from samples where at >= $1 order by at", start)
    history = []
    for at, group in groupby(samples, lambda sample: _step_of(sample["at"])):
        step = list(group)
        history.append(_point(at, step, _levels_at_end(step)))
        await trio.lowlevel.checkpoint()
    running = sorted((await processes.running(db)).values(), key=lambda each: (each.host, each.type, each.pid))
    return Overview(
        at=datetime.fromtimestamp(now, UTC),
        now=_point(int(recent), [sample for sample in samples if sample["at"] >= recent], levels_of(running)),
        history=history,
        log_bytes=log_bytes,
        disk=fullest_disk(running),
        processes=running,
        restarts=await processes.restarts(db),
        disconnects=await records.latest_disconnects(db),
    )


def levels_of(running: Iterable[Process]) -> Levels:
    """A gateway that doesn't respond serves nobody, so its connections don't count."""
    return _together([process.levels for process in running if process.levels and process.responding])


def fullest_disk(running: Iterable[Process]) -> Disk | None:
    disks = [process.disk for process in running if process.disk and process.responding]
    return min(disks, key=lambda disk: (not disk.low, disk.free_bytes), default=None)


def _step_of(at: float) -> int:
    return int(at) // STEP_SECONDS * STEP_SECONDS


def _together(gateways: Sequence[Levels]) -> Levels:
    return Levels(
        people=sum(each.people for each in gateways),
        agents=sum(each.agents for each in gateways),
        sockets=sum(each.sockets for each in gateways),
        log_lag=max((each.log_lag for each in gateways), default=0),
        log_entries=max((each.log_entries for each in gateways), default=0),
    )


def _levels_at_end(samples: Sequence[Row]) -> Levels:
    """Sums only the gateways that were still reporting at the end, so that a restarted one doesn't count twice."""
    gateways = [sample for sample in samples if sample["levels"]]
    last = {each["process_id"]: each for each in gateways if each["at"] > gateways[-1]["at"] - 2 * REPORT_SECONDS}
    return _together([Levels(**sample["levels"]) for sample in last.values()])


def _point(at: int, samples: Sequence[Row], levels: Levels) -> Point:
    counted, seconds = Counter[str](), Counter[int]()
    for sample in samples:
        counted.update(sample["counts"])
        seconds[sample["process_id"]] += sample["seconds"]

    def per_second(name: str) -> float:
        """Each process's count is over the time that its samples cover: they don't line up with the step."""
        rates = (each["counts"].get(name, 0) / max(seconds[each["process_id"]], REPORT_SECONDS) for each in samples)
        return round(float(sum(rates)), 2)

    return Point(
        **dict(levels),
        at=at,
        messages_per_second=per_second("messages"),
        deliveries_per_second=per_second("deliveries"),
        connects_per_second=per_second("connects"),
        delay_p50_ms=delays.percentile_ms(counted, 50),
        delay_p99_ms=delays.percentile_ms(counted, 99),
        replays=counted["replays"],
        resyncs=counted["resyncs"],
        closes={reason: count for reason in get_args(Reason) if (count := counted[f"closes:{reason}"])},
        causes={cause: count for cause in get_args(Cause) if (count := counted[f"close_causes:{cause}"])},
    )
