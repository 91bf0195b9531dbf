"""Runs Hearth and the peers in turn, on one Postgres, and prints the ratios."""

from collections.abc import Callable, Coroutine, Sequence
from functools import partial
from statistics import median
from typing import Any, NamedTuple

import uvloop

from bench import workloads
from bench.contenders import Contender, Express, Hearth, Postgres, SocketIO
from bench.traffic import Way
from bench.workloads import Figures


class Workload(NamedTuple):
    run: Callable[[Contender, float, Way], Coroutine[Any, Any, Figures]]
    figures: Sequence[str]
    entrants: Sequence[tuple[type[Contender], Way]]


_EVERY_WAY: list[tuple[type[Contender], Way]] = [
    (Hearth, "socket"),
    (Hearth, "http"),
    (SocketIO, "http"),
    (SocketIO, "socket"),
    (Express, "http"),
]
_ONE_WAY = [entrant for entrant in _EVERY_WAY if entrant[1] == "http"]
_ALONE = _EVERY_WAY[:1]
_FOR_DELAY = [_EVERY_WAY[0], *_EVERY_WAY[2:4]]

WORKLOADS = {
    # First, because newer messages in other rooms make Postgres choose a poor plan for the peers' query.
    "history": Workload(workloads.history, ["pages"], _ONE_WAY),
    "big-room": Workload(workloads.big_room, ["deliveries"], _EVERY_WAY),
    "mixed-room": Workload(workloads.mixed_room, ["deliveries"], _ALONE),
    "small-rooms": Workload(workloads.small_rooms, ["messages"], _EVERY_WAY),
    **{f"delay-{n}": Workload(partial(workloads.delay, rate=n), ["p50", "p99"], _FOR_DELAY) for n in (20, 60, 200)},
    "idle": Workload(workloads.idle, ["connects", "KiB each"], _ONE_WAY),
    "resume": Workload(workloads.resume, ["seconds"], _ALONE),
    "replay": Workload(workloads.replay, ["seconds", "p99 ratio"], _ALONE),
}
BASELINE = "Socket.IO (http)"

Results = dict[str, list[Figures]]
"""One workload's figures: for each entrant, one item a run."""


def compare(postgres: Postgres, names: Sequence[str], runs: int, seconds: float, alone: bool) -> dict[str, Results]:
    """Within each run the entrants take turns, each in a new process, so a busy machine slows all alike."""
    servers: dict[type[Contender], Contender] = {}
    everything = {}
    for name in filter(names.__contains__, WORKLOADS):
        workload = WORKLOADS[name]
        results: Results = {}
        for _ in range(runs):
            for kind, way in workload.entrants:
                if kind is Hearth or not alone:
                    server = servers[kind] = servers.get(kind) or kind(postgres, workloads.plan)
                    with server.running():
                        figures = uvloop.run(workload.run(server, seconds, way))
                    results.setdefault(f"{server.name} ({way})", []).append(figures)
        _report(name, workload, results)
        everything[name] = results
    return everything


def _spread(values: list[float]) -> str:
    digits = 0 if median(values) >= 100 else 1 if median(values) >= 10 else 2
    return "{:,.{d}f} ({:,.{d}f} to {:,.{d}f})".format(median(values), min(values), max(values), d=digits)


def _report(name: str, workload: Workload, results: Results) -> None:
    print(f"\n{name}: medians and ranges; ratios are to {BASELINE} in the same run; CPU is in percent of a core")
    for entrant, runs in results.items():
        cells = []
        for figure in workload.figures:
            cells.append(f"{figure} {_spread([run[figure] for run in runs])}")
            if BASELINE in results and entrant != BASELINE:
                pairs = zip(runs, results[BASELINE], strict=True)
                cells.append(f"ratio {_spread([ours[figure] / theirs[figure] for ours, theirs in pairs])}")
        cells += [f"{key} {median(run[key] for run in runs):.1f}" for key in runs[0] if key.endswith("CPU")]
        print(f"  {entrant:22}", "; ".join(cells), flush=True)
