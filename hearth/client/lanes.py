"""Runs jobs in order within a lane and concurrently across lanes, with limits on running and queued jobs."""

from collections import deque
from collections.abc import Awaitable, Callable, Hashable

import anyio
from anyio.abc import TaskGroup

MAX_QUEUED = 1000

LaneJob = Callable[[], Awaitable[None]]


class Lanes:
    def __init__(self, tasks: TaskGroup, concurrency: int) -> None:
        self._tasks = tasks
        self._lanes: dict[Hashable, deque[LaneJob]] = {}
        self._running = anyio.Semaphore(concurrency)  # Acquiring it yields, so jobs can't starve the socket.
        self._room = anyio.Semaphore(MAX_QUEUED, fast_acquire=True)
        self._closed = False

    async def add(self, lane: Hashable, job: LaneJob) -> None:
        """Queue a job, first waiting for room if too many are queued."""
        await self._room.acquire()
        if lane not in self._lanes:
            self._lanes[lane] = deque()
            self._tasks.start_soon(self._work, lane)
        self._lanes[lane].append(job)

    def close(self) -> None:
        """Start no more jobs."""
        self._closed = True

    async def _work(self, lane: Hashable) -> None:
        jobs = self._lanes[lane]
        while jobs:
            async with self._running:
                if self._closed:
                    return
                await jobs.popleft()()
            self._room.release()
        del self._lanes[lane]
