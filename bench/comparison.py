"""Runs Hearth and the peers in turn, on one Postgres, and prints the ratios."""

from collections import deque
from collections.abc import Callable, Coroutine, Sequence
from functools import partial
from statistics import median
from typing import Any, NamedTuple

import uvloop

from bench import workloads
from bench.contenders import Bun, Contender, Hearth, Postgres, SocketIO
from bench.traffic import Way
from bench.workloads import Figures


class Workload(NamedTuple):
    run: Callable[[Contender, float, Way], Coroutine[Any, Any, Figures]]
    figures: Sequence[str]
    way: Way = "socket"
    peers: Sequence[type[Contender]] = (SocketIO, Bun)


WORKLOADS = {
    "history": Workload(workloads.history, ["pages"]),
    "history-unshared": Workload(partial(workloads.history, unshared=True), ["pages"]),
    "history-by-http": Workload(workloads.history, ["pages"], "http"),
    "big-room": Workload(workloads.big_room, ["messages"]),
    "mixed-room": Workload(workloads.mixed_room, ["deliveries"], peers=()),
    "small-rooms": Workload(workloads.small_rooms, ["messages"]),
    "small-rooms-by-http": Workload(workloads.small_rooms, ["messages"], "http"),
    "members": Workload(workloads.members, ["messages"]),
    "edits": Workload(workloads.edits, ["messages"]),
    "reactions": Workload(workloads.reactions, ["reactions"]),
    **{f"delay-{n}": Workload(partial(workloads.delay, rate=n), ["p50", "p99"]) for n in (20, 60, 200)},
    "idle": Workload(workloads.idle, ["connects", "KiB each"]),
    "resume": Workload(workloads.resume, ["seconds"], peers=()),
    "replay": Workload(workloads.replay, ["seconds", "p99 ratio"], peers=()),
}

Results = dict[str, list[Figures]]
"""One workload's figures: for each server, one item a run."""


def compare(postgres: Postgres, names: Sequence[str], runs: int, seconds: float, alone: bool) -> None:
    """Within each run the servers take turns, each in a new process, so a busy machine slows all alike."""
    servers: dict[type[Contender], Contender] = {}
    for name in filter(names.__contains__, WORKLOADS):
        workload = WORKLOADS[name]
        kinds = deque([Hearth, *(() if alone else workload.peers)])
        results: Results = {kind.name: [] for kind in kinds}
        for _ in range(runs):
            kinds.rotate()
            for kind in kinds:
                server = servers[kind] = servers.get(kind) or kind(postgres, workloads.plan)
                with server.running():
                    figures = uvloop.run(workload.run(server, seconds, workload.way))
                results[server.name].append(figures)
        _report(name, workload, results)


def _spread(values: list[float]) -> str:
    digits = 0 if median(values) >= 100 else 1 if median(values) >= 10 else 2
    return "{:,.{d}f} ({:,.{d}f} to {:,.{d}f})".format(median(values), min(values), max(values), d=digits)


def _report(name: str, workload: Workload, results: Results) -> None:
    print(f"\n{name}: medians and ranges; ratios are Hearth's figure over that peer's; CPU is in percent of a core")
    for server, runs in results.items():
        cells = []
        for figure in workload.figures:
            cells.append(f"{figure} {_spread([run[figure] for run in runs])}")
            if server != Hearth.name:
                pairs = zip(results[Hearth.name], runs, strict=True)
                cells.append(f"ratio {_spread([ours[figure] / theirs[figure] for ours, theirs in pairs])}")
        cells += [f"{key} {median(run[key] for run in runs):.1f}" for key in runs[0] if key.endswith("CPU")]
        print(f"  {server:10}", "; ".join(cells), flush=True)
