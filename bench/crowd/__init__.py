"""What a crowd in one place costs someone elsewhere: `python -m bench crowd`."""

import asyncio
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from time import monotonic

import numpy as np
import uvloop

from bench.contenders import Hearth, Postgres
from bench.crowd import tabs  # noqa: F401 - importing it registers its loads
from bench.crowd.bystander import KINDS, Bystander, Sample
from bench.crowd.loads import LOADS, Load
from bench.crowd.town import Town, plan, seed_extras

CROWD_NICENESS = 10
REST_SECONDS = 3
MIN_SECONDS = 2
"""A short burst is still watched for this long, which takes in the deliveries that follow it."""


def run(postgres: Postgres, names: Sequence[str], gateways: int | None) -> None:
    server = Hearth(postgres, plan)
    server.settings = {"HEARTH_GATEWAYS": str(gateways)} if gateways else {}
    uvloop.run(seed_extras(server.dsn))
    print("For each of the bystander's requests: p95 in ms at rest, p95 under the load, their ratio, and the worst")
    for name in filter(names.__contains__, LOADS):
        measure(server, name, LOADS[name])


def measure(server: Hearth, name: str, load: Load) -> None:
    with server.running(), Bystander(server) as bystander:
        with ThreadPoolExecutor(1, initializer=_lower_priority) as thread:
            outcome, *spans = thread.submit(uvloop.run, _run_one(server, load)).result()
        samples = bystander.stop()
    print(f"\n{name}: {outcome}")
    for kind in KINDS:
        quiet, busy = (_delays(samples, kind, span) for span in spans)
        p95, at_rest = np.percentile(busy, 95), np.percentile(quiet, 95)
        print(f"  {kind:12} {at_rest:5.1f} {p95:7.1f} {p95 / at_rest:6.1f}x {max(busy):7.1f}", flush=True)


def _lower_priority() -> None:
    """A real crowd has machines of its own, so this thread should give way to Hearth and the bystander."""
    os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), CROWD_NICENESS)


Span = tuple[float, float]


async def _run_one(server: Hearth, load: Load) -> tuple[str, Span, Span]:
    """Rest is measured with the crowd already connected."""
    town = Town(server)
    async with load(town) as act:
        await asyncio.sleep(1)
        rest = monotonic()
        await asyncio.sleep(REST_SECONDS)
        start = monotonic()
        outcome = await act()
        await asyncio.sleep(start + MIN_SECONDS - monotonic())
        end = monotonic()
        await asyncio.sleep(1)  # The bystander's last requests end before the crowd disconnects.
    return f"{outcome}; {town.summary()}", (rest, start), (start, end)


def _delays(samples: list[Sample], kind: str, span: Span) -> list[float]:
    return [1000 * each.seconds for each in samples if each.kind == kind and span[0] <= each.start < span[1]]
