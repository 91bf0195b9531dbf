"""What a crowd in one place costs someone elsewhere: `python -m bench crowd`."""

import asyncio
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from time import monotonic

import uvloop

from bench.contenders import Hearth, Postgres
from bench.crowd import community, programs, tabs  # noqa: F401 - importing them registers their loads
from bench.crowd.bystander import LEGEND, Bystander, Span, compare
from bench.crowd.loads import LOADS, Load
from bench.crowd.town import ELSEWHERE, Town, plan, seed_extras

CROWD_NICENESS = 10
REST_SECONDS = 3
MIN_SECONDS = 2
"""A short burst is still watched for this long, which takes in the deliveries that follow it."""


def run(postgres: Postgres, names: Sequence[str], gateways: int | None) -> None:
    server = Hearth(postgres, plan)
    server.settings = {"HEARTH_GATEWAYS": str(gateways)} if gateways else {}
    uvloop.run(seed_extras(server.dsn))
    print(LEGEND)
    for name in filter(names.__contains__, LOADS):
        measure(server, name, LOADS[name])


def measure(server: Hearth, name: str, load: Load) -> None:
    with server.running(), Bystander(server, ELSEWHERE) as bystander:
        with ThreadPoolExecutor(1, initializer=_lower_priority) as thread:
            outcome, *spans = thread.submit(uvloop.run, _run_one(server, load)).result()
        samples = bystander.stop()
    print(f"\n{name}: {outcome}")
    compare(samples, *spans)


def _lower_priority() -> None:
    """A real crowd has machines of its own, so this thread should give way to Hearth and the bystander."""
    os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), CROWD_NICENESS)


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
