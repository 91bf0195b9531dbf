"""A few people in a server of their own, who read and send at a steady rate whatever the answers' delay.

They have their own process, so the work of playing the crowd doesn't show in their timings.
"""

import asyncio
import multiprocessing
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import count
from multiprocessing.connection import Connection
from time import monotonic
from typing import NamedTuple, Self

import numpy as np
import uvloop

from bench.clients import Http, Socket
from bench.contenders import Hearth
from bench.traffic import Talk
from testbed.seeding import Room

KINDS = ("send", "read", "read by HTTP")
EACH_PER_SECOND = 30
LEGEND = "For each of the bystander's requests: p95 in ms at rest, p95 under the load, their ratio, and the worst"

Span = tuple[float, float]


class Sample(NamedTuple):
    kind: str
    start: float
    seconds: float


class Bystander:
    def __init__(self, server: Hearth, room: Room) -> None:
        self._pipe, theirs = multiprocessing.Pipe()
        self._process = multiprocessing.get_context("fork").Process(
            target=lambda: uvloop.run(_live(server, room, theirs))
        )

    def __enter__(self) -> Self:
        self._process.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.join()

    def stop(self) -> list[Sample]:
        self._pipe.send("stop")
        if not self._pipe.poll(60):
            raise SystemExit("The bystander was refused, or got no answer.")
        samples: list[Sample] = self._pipe.recv()
        return samples


def compare(samples: list[Sample], rest: Span, load: Span) -> None:
    """Print a line for each kind of request."""
    for kind in KINDS:
        quiet, busy = (
            [1000 * each.seconds for each in samples if each.kind == kind and start <= each.start < end]
            for start, end in (rest, load)
        )
        p95, at_rest = np.percentile(busy, 95), np.percentile(quiet, 95)
        print(f"  {kind:12} {at_rest:5.1f} {p95:7.1f} {p95 / at_rest:6.1f}x {max(busy):7.1f}", flush=True)


async def _live(server: Hearth, room: Room, pipe: Connection) -> None:
    """A send is timed until it has been acknowledged and has come back as an event."""
    talk, readers = await Talk.open(server, [room]), await Talk.open(server, [room])
    path, samples = f"/channels/{room.general}/messages", []

    async def read(socket: Socket) -> None:
        assert await socket.ask({"type": "get", "path": path}) == 200

    steps: list[list[Callable[[], Awaitable[object]]]] = [
        [sender.send for sender in talk.senders(len(room.members), "socket")],
        [partial(read, socket) for socket in readers.sockets.values()],
        [partial(Http(server).request, user, "GET", path) for user in room.members],
    ]
    idle = [asyncio.Queue() for _ in steps]
    for queue, its_steps in zip(idle, steps, strict=True):
        for step in its_steps:
            queue.put_nowait(step)

    async def time(kind: str, queue: "asyncio.Queue[Callable[[], Awaitable[object]]]") -> None:
        start, step = monotonic(), await queue.get()
        await step()
        samples.append(Sample(kind, start, monotonic() - start))
        queue.put_nowait(step)

    began = monotonic()
    async with asyncio.TaskGroup() as group:
        for n in count():
            await asyncio.sleep(began + n / (len(KINDS) * EACH_PER_SECOND) - monotonic())
            if pipe.poll():
                break
            group.create_task(time(KINDS[n % len(KINDS)], idle[n % len(KINDS)]))
    pipe.send(samples)
