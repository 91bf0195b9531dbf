"""Commits one batch of jobs as one transaction: lock, authorise, apply."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import count
from typing import NamedTuple

from lru import LRU

from hearth.core.access import lookup, viewer
from hearth.core.access.audience import Effects
from hearth.core.access.lookup import Pair
from hearth.core.access.rules import ChannelFeed, Feed
from hearth.core.access.transactions import account_locks
from hearth.core.access.viewer import Viewer, signed_out
from hearth.core.messages import inbox
from hearth.core.writes import (
    deleting,
    editing,
    following,
    joining,
    marking,
    muting,
    pinning,
    posting,
    pressing,
    reacting,
    reporting,
    sending,
)
from hearth.core.writes.allowances import Allowances
from hearth.core.writes.batch import Batch
from hearth.core.writes.jobs import NOWHERE, Action, Job
from hearth.core.writes.nonces import Nonces
from hearth.core.writes.queue import homes_of
from hearth.db.connection import DbConnection, Row
from hearth.log.appending import Appended
from hearth.models.errors import NotFound
from hearth.runtime.meters import counts
from hearth.settings import Settings

MAX_CACHED = 50_000

Apply = Callable[[Batch, list[Job]], Awaitable[None]]
Expecting = Callable[[], AbstractContextManager[Callable[[Appended], None]]]
"""Wraps each commit, and yields a function for what it appended. With it, a gateway needn't read that back."""

# A batch applies them in this order. Joining and leaving are first, since a change of subscriptions applies to all of
# its transaction's effects.
_APPLY: dict[Action, Apply] = {
    Action.JOIN: joining.join,
    Action.LEAVE: joining.leave,
    Action.SEND: sending.send,
    Action.MARK: marking.mark,
    Action.EDIT: editing.edit,
    Action.DELETE: deleting.delete,
    Action.REACT: reacting.add,
    Action.UNREACT: reacting.remove,
    Action.SWEEP: deleting.delete,
    Action.FOLLOW: partial(following.choose, following=True),
    Action.UNFOLLOW: partial(following.choose, following=False),
    Action.MUTE: partial(muting.choose, muted=True),
    Action.UNMUTE: partial(muting.choose, muted=False),
    Action.PIN: partial(pinning.choose, pinned=True),
    Action.UNPIN: partial(pinning.choose, pinned=False),
    Action.REPORT: reporting.report,
    Action.DISMISS: reporting.dismiss,
    Action.PRESS: pressing.press,
    Action.POST: posting.post,
}


class Left(NamedTuple):
    """Why some of a batch's jobs have no outcome. Their accounts' later jobs have none either."""

    backlogged_homes: list[int]
    locked_out: list[Job]


class Committer:
    """Caches viewers and channel access. An entry holds while its account's or server's lock keeps its version."""

    def __init__(self, settings: Settings) -> None:
        self.expecting: Expecting = lambda: nullcontext(lambda _: None)
        self._settings = settings
        self._viewers: LRU[int, tuple[int, Viewer]] = LRU(MAX_CACHED)
        self._channels: LRU[Pair, tuple[int, ChannelFeed]] = LRU(MAX_CACHED)

    async def commit(self, db: DbConnection, jobs: list[Job], *, wait_for_home: bool) -> Left:
        """Give each job its outcome, or leave it for later. The outcomes hold only if this returns."""
        mentioned = await inbox.resolve(db, {name for job in jobs for name in job.mentions})
        effects = Effects()
        async with db.transaction():
            locked = await _lock(db, jobs, wait_for_home)
            held = {*locked["held"], *await _lock_mentioned(db, jobs, mentioned)}
            allowances = Allowances(locked["allowances"] or (), locked["now"], self._settings)
            used = Nonces(locked["nonces"] or ())
            batch = Batch(db, effects, count(locked["first_id"]), mentioned, allowances, used, locked_out=[])
            ready = _pass_over_held(batch, jobs, held, locked["backlogged"])
            authorised = await self._authorise(db, ready, dict(locked["versions"] or ()))
            for action, apply in _APPLY.items():
                if its_jobs := [job for job in authorised if job.action is action]:
                    await apply(batch, its_jobs)
            with self.expecting() as offer:
                if appended := await effects.commit(db):
                    offer(appended)
        counts["messages"] += sum(job.outcome.status == 201 for job in jobs if job.outcome)
        return Left(locked["backlogged"], batch.locked_out)

    async def _authorise(self, db: DbConnection, jobs: list[Job], versions: Mapping[int, int]) -> list[Job]:
        """The jobs whose credential may write and whose feed it sees, each with its `viewer` and `feed` set.

        A webhook has no credential and is no member, so `posting` authorises its jobs.
        """
        signed = [job for job in jobs if job.action is not Action.POST]
        viewers = await self._load_viewers(db, signed, versions)
        feeds = await self._load_feeds(db, [job for job in signed if job.location.feed_id], versions)
        for job in signed:
            with job:
                if (who := viewers.get(job.credential_id)) is None:
                    raise signed_out()
                who.require_writing()
                job.viewer = who
                if job.action not in (Action.JOIN, Action.LEAVE):
                    feed = feeds.get((job.account.id, job.location.feed_id))
                    if feed is None or not who.reaches(job.location.home_id):
                        raise NotFound
                    job.feed = feed
        return [job for job in jobs if job.outcome is None]

    async def _load_viewers(self, db: DbConnection, jobs: list[Job], versions: Mapping[int, int]) -> dict[int, Viewer]:
        found, stale = {}, set()
        for job in jobs:
            cached = self._viewers.get(job.credential_id)
            if cached and cached[0] == versions.get(-job.account.id):
                found[job.credential_id] = cached[1]
            else:
                stale.add(job.credential_id)
        for fresh in await viewer.load_viewers(db, stale) if stale else ():
            found[fresh.credential_id] = fresh
            if version := versions.get(-fresh.id):
                self._viewers[fresh.credential_id] = version, fresh
        return found

    async def _load_feeds(self, db: DbConnection, jobs: list[Job], versions: Mapping[int, int]) -> dict[Pair, Feed]:
        found: dict[Pair, Feed] = {}
        stale, conversations = set(), set()
        for job in jobs:
            pair = job.account.id, job.location.feed_id
            if job.location.participants:
                conversations.add(pair)
            elif (cached := self._channels.get(pair)) and cached[0] == versions.get(job.location.home_id):
                found[pair] = cached[1]
            else:
                stale.add(pair)
        for pair, channel in (await lookup.load_channels(db, stale)).items():
            found[pair] = channel
            if version := versions.get(channel.server_id):
                self._channels[pair] = version, channel
        return found | await lookup.load_conversations(db, conversations)


def _accounts_of(job: Job) -> list[int]:
    return [job.account.id, *job.location.participants]


def _mentioned_by(job: Job, mentioned: Mapping[inbox.Name, int]) -> list[int]:
    return [mentioned[name] for name in job.mentions & mentioned.keys()]


async def _lock(db: DbConnection, jobs: list[Job], wait_for_home: bool) -> Row:
    with_nonces = [job for job in jobs if job.nonce]
    return await db.one(
        "select * from lock_batch($1, $2, $3, $4, $5, $6, $7)",
        sorted(homes_of(jobs) - {NOWHERE.home_id}),
        wait_for_home,
        account_locks([id for job in jobs for id in _accounts_of(job)]),
        sum(job.work for job in jobs),
        {job.account.id for job in jobs if job.size} | homes_of(job for job in jobs if job.action is Action.POST),
        [job.account.id for job in with_nonces],
        [job.nonce for job in with_nonces],
    )


async def _lock_mentioned(db: DbConnection, jobs: list[Job], mentioned: Mapping[inbox.Name, int]) -> list[int]:
    """Try the locks of the mentioned accounts that are members of the home, and return those that are held elsewhere.

    Nobody else can be notified, and locking them would let anyone keep a stranger's jobs waiting.
    """
    pairs = {(id, job.location.home_id) for job in jobs for id in _mentioned_by(job, mentioned)} if mentioned else ()
    if not pairs:
        return []
    return await db.column(
        """with member as materialized (
               select account_id from unnest($1::bigint[], $2::bigint[]) asked(account_id, server_id)
               join members using (account_id, server_id)
           )
           select -account_id from member where not pg_try_advisory_xact_lock(-account_id)""",
        *zip(*pairs, strict=True),
    )


def _pass_over_held(batch: Batch, jobs: list[Job], held: set[int], backlogged: Collection[int]) -> list[Job]:
    """The jobs that can go now. One that can't also holds up its account's later ones."""
    if not held and not backlogged:
        return jobs
    ready, waiting = [], set()
    for job in jobs:
        home_id, accounts = job.location.home_id, _accounts_of(job) + _mentioned_by(job, batch.mentioned)
        if job.account.id in waiting or home_id in backlogged:
            waiting.add(job.account.id)
        elif home_id in held or not held.isdisjoint(account_locks(accounts)):
            job.passed_over += home_id in held
            batch.locked_out.append(job)
            waiting.add(job.account.id)
        else:
            ready.append(job)
    return ready
