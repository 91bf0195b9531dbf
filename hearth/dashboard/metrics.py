"""The whole Hearth's figures for Prometheus. Every API process of every node gives the same ones."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from hearth.dashboard import delays, processes
from hearth.dashboard.overview import fullest_disk, levels_of
from hearth.db.connection import DbConnection
from hearth.models.operator import Cause, Process, Reason

_COUNTERS = {
    "messages": "Messages sent.",
    "deliveries": "Live events, times the sockets that each was addressed to.",
    "connects": "Sockets opened.",
    "replays": "Sockets that resumed with `since`.",
    "resyncs": "Sockets that were told resync.required.",
}
_LABELLED_COUNTERS = {
    "closes": ("Sockets closed.", "reason", get_args(Reason)),
    "close_causes": ("Sockets closed as tooSlow or signedOut, told apart.", "cause", get_args(Cause)),
    "http_requests": ("HTTP requests answered.", "status", ("2xx", "3xx", "4xx", "5xx")),
}


async def exposition(db: DbConnection) -> bytes:
    totals = Counter({row["name"]: row["total"] for row in await db.rows("select name, total from totals")})
    running = list((await processes.running(db)).values())
    return generate_latest(_Figures(totals, running, await db.value("select pg_total_relation_size('log')")))


@dataclass
class _Figures(Collector):
    totals: Counter[str]
    running: list[Process]
    log_bytes: int

    def collect(self) -> Iterator[Metric]:
        yield from self._counters()
        yield from self._levels()
        yield from self._processes()
        bounds = [*(str(bound / 1000) for bound in delays.BOUNDS_MS), "+Inf"]
        yield HistogramMetricFamily(
            "hearth_delivery_delay_seconds",
            "From a commit until its sockets have been written to.",
            buckets=list(zip(bounds, delays.cumulative(self.totals), strict=True)),
            sum_value=self.totals["delay_seconds"],
        )

    def _counters(self) -> Iterator[Metric]:
        for name, help in _COUNTERS.items():
            yield CounterMetricFamily(f"hearth_{name}", help, self.totals[name])
        for name, (help, label, values) in _LABELLED_COUNTERS.items():
            family = CounterMetricFamily(f"hearth_{name}", help, labels=[label])
            for value in values:
                family.add_metric([value], self.totals[f"{name}:{value}"])
            yield family

    def _levels(self) -> Iterator[Metric]:
        levels = levels_of(self.running)
        accounts = GaugeMetricFamily("hearth_connected_accounts", "Accounts with a socket open.", labels=["kind"])
        accounts.add_metric(["human"], levels.people)
        accounts.add_metric(["agent"], levels.agents)
        yield accounts
        yield GaugeMetricFamily("hearth_sockets", "Open sockets.", levels.sockets)
        yield GaugeMetricFamily("hearth_log_lag_entries", "What the slowest gateway has yet to read.", levels.log_lag)
        yield GaugeMetricFamily("hearth_log_entries", "Entries kept for replay.", levels.log_entries)
        yield GaugeMetricFamily("hearth_log_bytes", "The log's size on disk.", self.log_bytes)
        if disk := fullest_disk(self.running):
            yield GaugeMetricFamily("hearth_disk_free_bytes", "Free space on the database's disk.", disk.free_bytes)
            yield GaugeMetricFamily("hearth_disk_low", "1 while new text is refused for lack of space.", disk.low)

    def _processes(self) -> Iterator[Metric]:
        labels = ["type", "host", "pid"]
        families = [
            GaugeMetricFamily("hearth_process_responding", "0 if it has stopped reporting.", labels=labels),
            GaugeMetricFamily("hearth_process_cpu_cores", "CPU used in the last second.", labels=labels),
            GaugeMetricFamily("hearth_process_memory_bytes", "Resident memory.", labels=labels),
            GaugeMetricFamily("hearth_process_loop_lag_seconds", "How late a timer has just been.", labels=labels),
            GaugeMetricFamily("hearth_process_start_time_seconds", "When it started, since 1970.", labels=labels),
        ]
        for each in self.running:
            figures = (
                each.responding,
                each.cpu_percent / 100,
                each.memory_bytes,
                each.loop_lag_ms / 1000,
                each.started_at.timestamp(),
            )
            for family, figure in zip(families, figures, strict=True):
                family.add_metric([each.type, each.host, str(each.pid)], figure)
        yield from families
