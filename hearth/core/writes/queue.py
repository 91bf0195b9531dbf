"""Whose jobs go next. Homes take turns, and so do the accounts within each. It does no I/O."""

from collections import deque
from collections.abc import Iterable
from enum import IntEnum, auto

from hearth.core.writes.jobs import Action, Job

MAX_WORK = 64  # For one batch. A larger one would hold its locks, and the event loop, for longer.
MAX_BYTES = 16 * 1024  # Of text for one home in one batch, since each of its members is sent all of it.
CROWD = 16  # A home with more jobs waiting than this is crowded.
CONTENDED_AFTER = 3  # Times that a job's home was found locked.


class Lane(IntEnum):
    """Each lane has its own share of the connections, so no home's trouble keeps another's jobs waiting."""

    SHARED = auto()
    """Batches for any number of homes that each have few jobs."""
    CROWDED = auto()
    """Batches for one home that has many."""
    CONTENDED = auto()
    """Batches for one home whose lock other processes keep taking. Only these wait for a lock, briefly."""


class Queue:
    """A home or an account is in at most one batch at a time, which keeps each account's jobs in order."""

    def __init__(self) -> None:
        self._jobs: dict[int, deque[Job]] = {}
        """By account."""
        self._turns: dict[int, deque[int]] = {}
        """By home: the accounts whose next job is there, and is ready to go."""
        self._sizes: dict[int, int] = {}
        """By home: how many jobs are waiting."""
        self._lanes: dict[Lane, dict[int, None]] = {lane: {} for lane in Lane}
        """The homes that have turns and aren't held, next first."""
        self._lane_of: dict[int, Lane] = {}
        self._holds: dict[int, int] = {}
        self._busy_accounts: set[int] = set()

    def has_jobs_of(self, account_id: int) -> bool:
        return account_id in self._jobs or account_id in self._busy_accounts

    def add(self, job: Job) -> None:
        account_id, home_id = job.account.id, job.location.home_id
        self._sizes[home_id] = size = self._sizes.get(home_id, 0) + 1
        if account_id in self._jobs:
            self._jobs[account_id].append(job)
        else:
            self._jobs[account_id] = deque([job])
            self._give_turn(account_id)
        if size == CROWD + 1:
            self._choose_lane(home_id)

    def resume(self, job: Job) -> None:
        """End a job's pause. While it was paused, its account's later jobs waited too."""
        job.paused = False
        if self._jobs[job.account.id][0] is job:
            self._give_turn(job.account.id)

    def hold(self, home_id: int) -> None:
        """Keep a home's jobs out of new batches until `release`."""
        self._holds[home_id] = self._holds.get(home_id, 0) + 1
        self._choose_lane(home_id)

    def release(self, home_id: int) -> None:
        if holds := self._holds.pop(home_id) - 1:
            self._holds[home_id] = holds
        elif home_id in self._turns:
            self._choose_lane(home_id)

    def take(self, lane: Lane) -> list[Job]:
        """The lane's next batch, which may be empty. Pass it to `settle` afterwards."""
        if not (ready := self._lanes[lane]):
            return []
        batch = _Taken()
        while ready and batch.work < MAX_WORK and (lane is Lane.SHARED or not batch.jobs):
            turns = self._turns[home_id := next(iter(ready))]
            while turns and batch.has_room(home_id):
                self._busy_accounts.add(account_id := turns.popleft())
                self._move_next(account_id, batch)
            if not turns:
                del self._turns[home_id]
        # Each account has had one turn. While there is room, they get more.
        latest = batch.jobs.copy()
        while latest:
            latest = [self._move_next(job.account.id, batch) for job in latest if self._can_follow(job, batch, lane)]
        return batch.jobs

    def settle(self, jobs: list[Job]) -> None:
        """Put back the jobs that have no outcome, and free the batch's homes and accounts."""
        for job in reversed(jobs):
            if job.outcome is None:
                self._jobs.setdefault(job.account.id, deque()).appendleft(job)
                self._sizes[job.location.home_id] = self._sizes.get(job.location.home_id, 0) + 1
        for account_id in dict.fromkeys(job.account.id for job in jobs):
            self._busy_accounts.remove(account_id)
            if account_id in self._jobs:
                self._give_turn(account_id)
        for home_id in homes_of(jobs):
            self.release(home_id)

    def _can_follow(self, job: Job, batch: "_Taken", lane: Lane) -> bool:
        """Whether the account's next job can join the batch. A batch applies each kind of job together, so only the
        same kind keeps its order. An edit goes alone, since two could be of one message."""
        waiting = self._jobs.get(job.account.id)
        if not waiting or waiting[0].paused or waiting[0].action is not job.action or job.action is Action.EDIT:
            return False
        home_id = waiting[0].location.home_id
        is_free = home_id in batch.sizes or (lane is not Lane.CONTENDED and home_id not in self._holds)
        return is_free and batch.has_room(home_id)

    def _move_next(self, account_id: int, batch: "_Taken") -> Job:
        job = self._jobs[account_id].popleft()
        if not self._jobs[account_id]:
            del self._jobs[account_id]
        home_id = job.location.home_id
        self._sizes[home_id] -= 1
        if not self._sizes[home_id]:
            del self._sizes[home_id]
        if home_id not in batch.sizes:
            self.hold(home_id)
        batch.add(job)
        return job

    def _give_turn(self, account_id: int) -> None:
        job = self._jobs[account_id][0]
        if job.paused or account_id in self._busy_accounts:
            return
        if (home_id := job.location.home_id) in self._turns:
            self._turns[home_id].append(account_id)
        else:
            self._turns[home_id] = deque([account_id])
            self._choose_lane(home_id)

    def _choose_lane(self, home_id: int) -> None:
        """Put a home at the back of the lane that suits it now, or in none."""
        if home_id in self._lane_of:
            del self._lanes[self._lane_of.pop(home_id)][home_id]
        if home_id in self._turns and home_id not in self._holds:
            if self._jobs[self._turns[home_id][0]][0].passed_over >= CONTENDED_AFTER:
                lane = Lane.CONTENDED
            else:
                lane = Lane.CROWDED if self._sizes[home_id] > CROWD else Lane.SHARED
            self._lanes[lane][home_id] = None
            self._lane_of[home_id] = lane


class _Taken:
    """A batch that is being filled."""

    def __init__(self) -> None:
        self.jobs: list[Job] = []
        self.work = 0
        self.sizes: dict[int, int] = {}
        """By home: the bytes of text."""

    def has_room(self, home_id: int) -> bool:
        return self.work < MAX_WORK and self.sizes.get(home_id, 0) < MAX_BYTES

    def add(self, job: Job) -> None:
        self.jobs.append(job)
        self.work += job.work
        self.sizes[job.location.home_id] = self.sizes.get(job.location.home_id, 0) + job.size


def homes_of(jobs: Iterable[Job]) -> set[int]:
    return {job.location.home_id for job in jobs}
