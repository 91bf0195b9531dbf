"""Takes jobs in, and runs their batches. It takes what is waiting, and never waits to fill a batch."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from random import uniform

import structlog
import trio

from hearth.core.writes.committer import Committer, Expecting
from hearth.core.writes.jobs import NOWHERE, Action, Job, Outcome
from hearth.core.writes.locations import Locations
from hearth.core.writes.pacing import EditPacer
from hearth.core.writes.queue import Lane, Queue
from hearth.db.pool import Pool, too_busy
from hearth.models.errors import Refusal
from hearth.runtime.faults import refusal_for
from hearth.runtime.tasks import Doorbell
from hearth.settings import Settings

BATCHES_PER_LANE = 2
MAX_WAITING = 20_000
MAX_LOCATED_AT_ONCE = 256
MAX_LOCKED_SECONDS = 15
MIN_RETRY_SECONDS, MAX_RETRY_SECONDS = 0.002, 0.1
BACKLOG_SECONDS = 0.02

logger = structlog.get_logger()


class Batcher:
    """A job waits in this process's queue, and not on a connection. One whose locks are held is tried again later."""

    def __init__(self, dsn: str, settings: Settings) -> None:
        # Each lane keeps its own connections, so a crowd never takes those that have everyone else's plans ready.
        self._pools = {lane: Pool(dsn, BATCHES_PER_LANE) for lane in Lane}
        self._locating_pool = Pool(dsn, 1)
        self._committer = Committer(settings)
        self._queue = Queue()
        self._doorbell = Doorbell()
        self._running = dict.fromkeys(Lane, 0)
        self._locations = Locations()
        self._unlocated: list[Job] = []
        self._unlocated_accounts: Counter[int] = Counter()
        self._to_locate = Doorbell()
        self._pacer = EditPacer()
        self._nursery: trio.Nursery
        self.waiting = 0

    def submit(self, job: Job) -> None:
        account_id = job.account.id
        is_behind_others = account_id in self._unlocated_accounts
        # Even a full queue takes each account's first job, so a flood is refused only to those who make it.
        if self.waiting >= MAX_WAITING and (is_behind_others or self._queue.has_jobs_of(account_id)):
            job.done(too_busy())
            return
        self.waiting += 1
        location = self._locations.known.get(job.target)
        if location and not is_behind_others and job.action is not Action.EDIT:
            job.location = location
            self._queue.add(job)
            self._doorbell.ring()
        else:
            self._unlocated.append(job)
            self._unlocated_accounts[account_id] += 1
            self._to_locate.ring()

    def offer_commits(self, expecting: Expecting) -> None:
        self._committer.expecting = expecting

    def hold(self, home_id: int) -> None:
        """Make a home's jobs wait until `release`, because its members have yet to be sent what it has now."""
        self._queue.hold(home_id)

    def release(self, home_id: int) -> None:
        self._queue.release(home_id)
        self._doorbell.ring()

    async def run(self) -> None:
        try:
            async with trio.open_nursery() as self._nursery:
                self._nursery.start_soon(self._locate)
                while True:
                    await self._doorbell.wait()
                    self._start_batches()
        finally:
            for pool in (*self._pools.values(), self._locating_pool):
                pool.close()

    def _start_batches(self) -> None:
        for lane in self._running:
            while self._running[lane] < BATCHES_PER_LANE and (jobs := self._queue.take(lane)):
                self._running[lane] += 1
                self._nursery.start_soon(self._run_batch, lane, jobs)

    async def _locate(self) -> None:
        while True:
            if not self._unlocated:
                await self._to_locate.wait()
            jobs = self._unlocated[:MAX_LOCATED_AT_ONCE]
            del self._unlocated[:MAX_LOCATED_AT_ONCE]
            try:
                await self._find_homes(jobs)
            except Exception as error:
                refusal = refusal_for(error, "locating failed")
                for job in jobs:
                    self._answer(job, refusal)
            else:
                for job in jobs:
                    self._pace(job)
                    self._queue.add(job)
                self._doorbell.ring()
            self._unlocated_accounts -= Counter(job.account.id for job in jobs)

    async def _find_homes(self, jobs: list[Job]) -> None:
        found = {job.target: self._locations.known.get(job.target) for job in jobs}
        async with self._locating_pool.connection() as db:
            found |= await self._locations.find(db, [target for target, known in found.items() if not known])
            for job in jobs:
                job.location = found[job.target] or NOWHERE
            await self._locations.count_members(db, {job.location.home_id for job in jobs if job.action is Action.EDIT})

    def _pace(self, job: Job) -> None:
        if job.action is Action.EDIT:
            members = self._locations.members.get(job.location.home_id, 0)
            if delay := self._pacer.delay(job.account.id, job.size, members, trio.current_time()):
                self._pause(job, delay)

    async def _run_batch(self, lane: Lane, jobs: list[Job]) -> None:
        # Nothing is awaited between pausing and settling, since a job must be back in the queue when its pause ends.
        for job in await self._commit(lane, jobs):
            self._try_later(job)
        self._queue.settle(jobs)
        self._running[lane] -= 1
        self._doorbell.ring()
        for job in jobs:
            if job.outcome is not None:
                self._answer(job, job.outcome)

    async def _commit(self, lane: Lane, jobs: list[Job]) -> list[Job]:
        """Returns the jobs that were locked out."""
        try:
            async with self._pools[lane].connection() as db:
                left = await self._committer.commit(db, jobs, wait_for_home=lane is Lane.CONTENDED)
        except Exception as error:
            if not isinstance(error, Refusal) and len({job.account.id for job in jobs}) > 1:
                return await self._commit_by_account(lane, jobs)
            refusal = refusal_for(error, "batch failed", jobs=len(jobs))
            for job in jobs:
                job.outcome = refusal
            return []
        for home_id in left.backlogged_homes:
            self.hold(home_id)
            self._after(BACKLOG_SECONDS, partial(self.release, home_id))
        return left.locked_out

    async def _commit_by_account(self, lane: Lane, jobs: list[Job]) -> list[Job]:
        """After a fault, each account's jobs are tried by themselves, so that only those which cause it fail."""
        by_account = defaultdict(list)
        for job in jobs:
            job.outcome = None
            by_account[job.account.id].append(job)
        return [job for its_jobs in by_account.values() for job in await self._commit(lane, its_jobs)]

    def _try_later(self, job: Job) -> None:
        """The pause grows with the time that the job has waited, so a lock that is held for long is tried rarely."""
        now = trio.current_time()
        job.locked_since = job.locked_since or now
        if (waited := now - job.locked_since) > MAX_LOCKED_SECONDS:
            job.outcome = too_busy()
        else:
            self._pause(job, min(max(waited / 4, MIN_RETRY_SECONDS), MAX_RETRY_SECONDS) * uniform(0.5, 1))

    def _pause(self, job: Job, seconds: float) -> None:
        job.paused = True
        self._after(seconds, partial(self._queue.resume, job))

    def _after(self, seconds: float, action: Callable[[], object]) -> None:
        async def wait() -> None:
            await trio.sleep(seconds)
            action()
            self._doorbell.ring()

        self._nursery.start_soon(wait)

    def _answer(self, job: Job, outcome: Outcome) -> None:
        self.waiting -= 1
        try:
            job.done(outcome)
        except Exception:  # One caller's fault must not keep the rest from their answers.
            logger.exception("answering failed", account=job.account.id)
