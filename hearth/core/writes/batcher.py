"""Gathers waiting jobs into batches. It takes what is waiting, and never waits to fill a batch."""

from collections import Counter, deque
from collections.abc import Hashable

import structlog
import trio

from hearth.core.writes.batch import Committer
from hearth.core.writes.jobs import Job, Outcome, Sent
from hearth.db.pool import Pool, too_busy
from hearth.models.requests import NewMessage
from hearth.models.text import mentioned_names
from hearth.runtime.faults import refusal_for
from hearth.runtime.meters import counts
from hearth.runtime.tasks import Doorbell

LANES = 3  # Batches that may be under way at once.
SLOW_SECONDS = 0.02  # Batches go one at a time, which makes them larger, unless one takes longer than this.
WAITING_LANES = 4  # Batches that may be waiting for a locked home.
MAX_BATCH = 256  # Counted in accounts to lock: senders, and those that they mention.
MAX_WAITING = 20_000

logger = structlog.get_logger()


class Batcher:
    """A batch passes over a home that another process has locked. That home's jobs then wait for it in a lane of
    their own, so one busy server holds up no other."""

    def __init__(self, pool: Pool) -> None:
        self._committer = Committer(pool)
        self._queues: dict[Hashable, deque[Job]] = {}
        self._busy_senders: set[Hashable] = set()
        self._busy_homes: Counter[int] = Counter()
        self._free_lanes = LANES
        self._waiting_lanes = trio.CapacityLimiter(WAITING_LANES)
        self._doorbell = Doorbell()
        self.waiting = 0

    def submit(self, job: Job) -> None:
        if self.waiting >= MAX_WAITING:
            job.done(too_busy())
            return
        self._queues.setdefault(job.sender, deque()).append(job)
        self.waiting += 1
        self._doorbell.ring()

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            while True:
                await self._doorbell.wait()
                while self._free_lanes and (jobs := self._take()):
                    self._free_lanes -= 1
                    finished = trio.Event()
                    nursery.start_soon(self._lane, nursery, jobs, self._hold(jobs), finished)
                    with trio.move_on_after(SLOW_SECONDS):
                        await finished.wait()

    async def _lane(self, nursery: trio.Nursery, jobs: list[Job], homes: Counter[int], finished: trio.Event) -> None:
        for home in await self._commit(jobs, wait_for_homes=False):
            self._busy_homes[home] += 1
            nursery.start_soon(self._waiting_lane, home)
        self._free_lanes += 1
        self._release(homes)
        finished.set()

    async def _waiting_lane(self, home: int) -> None:
        async with self._waiting_lanes:
            if jobs := self._take(only=home):
                await self._commit(jobs, wait_for_homes=True)
        self._release(Counter([home]))

    def _hold(self, jobs: list[Job]) -> Counter[int]:
        homes = Counter({self._committer.home_of(job) for job in jobs})
        self._busy_homes += homes
        return homes

    def _release(self, homes: Counter[int]) -> None:
        self._busy_homes -= homes
        self._doorbell.ring()

    def _take(self, only: int | None = None) -> list[Job]:
        """The next batch: each idle sender's first jobs, up to one whose home is busy. Those senders then go last."""
        jobs: list[Job] = []
        size = 0
        for sender, queue in self._queues.items():
            while queue and size < MAX_BATCH and sender not in self._busy_senders:
                home = self._committer.home_of(queue[0])
                is_free = home not in self._busy_homes if only is None else home == only
                if not is_free:
                    break
                jobs.append(job := queue.popleft())
                size += 1 + (len(mentioned_names(job.request.body)) if isinstance(job.request, NewMessage) else 0)
            if size >= MAX_BATCH:
                break
        for sender in {job.sender for job in jobs}:
            self._busy_senders.add(sender)
            if queue := self._queues.pop(sender):
                self._queues[sender] = queue
        return jobs

    async def _commit(self, jobs: list[Job], *, wait_for_homes: bool) -> set[int]:
        """Answers the jobs, or puts them back. Returns the homes that were passed over."""
        outcomes: dict[int, Outcome]
        try:
            outcomes, busy = await self._committer.commit(jobs, wait_for_homes)
        except Exception as error:
            refusal = refusal_for(error, "batch failed", jobs=len(jobs))
            outcomes, busy = dict.fromkeys(range(len(jobs)), refusal), set()
        for index in reversed(range(len(jobs))):
            if index not in outcomes:
                self._queues.setdefault(jobs[index].sender, deque()).appendleft(jobs[index])
        self._busy_senders -= {job.sender for job in jobs}
        self.waiting -= len(outcomes)
        counts["messages"] += sum(isinstance(outcome, Sent) and outcome.is_new for outcome in outcomes.values())
        for index in sorted(outcomes):
            try:
                jobs[index].done(outcomes[index])
            except Exception:  # One caller's fault must not keep the rest from their answers.
                logger.exception("answering failed", account=jobs[index].account.id)
        return busy
