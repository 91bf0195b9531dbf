"""Commits one batch of jobs as one transaction, with an outcome for each."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple, cast

from hearth.core import access, inbox, viewer
from hearth.core.access import Pair
from hearth.core.jobs import Job, Outcome, Target
from hearth.core.rules import ChannelFeed, Feed
from hearth.core.sending import Send, Sending
from hearth.core.transactions import account_locks, committing
from hearth.core.unread import Marks
from hearth.core.viewer import Viewer, signed_out
from hearth.db.connection import Connection
from hearth.db.pool import Pool
from hearth.models.errors import Invalid, NotFound, Refusal
from hearth.models.requests import NewMessage, ReadMark

MOST_CACHED = 50_000

_ADDRESSES = {
    "channel": "select id, server_id, id, '{}'::bigint[] from channels where id = any($1)",
    "conversation": """select conversation_id, conversation_id, conversation_id, array[account_id, other_id]
                       from participants where conversation_id = any($1)""",
    "thread": """select id, home_id, coalesce(channel_id, home_id),
                     array(select account_id from participants where conversation_id = home_id)
                 from messages where id = any($1)""",
}


class Address(NamedTuple):
    """Where a target is, which never changes."""

    home_id: int
    feed_id: int
    participants: list[int]
    """Empty in a server."""


class Committer:
    """Decides from cached access, which is good for as long as the version of its lock stays the same."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._addresses: dict[Target, Address] = {}
        self._viewers: dict[int, tuple[int | None, Viewer]] = {}
        self._channels: dict[Pair, tuple[int | None, ChannelFeed]] = {}

    def home_of(self, job: Job) -> int:
        """Until it has been looked up, the target stands in for its home."""
        address = self._addresses.get(job.target)
        return address.home_id if address else job.target.id

    async def commit(self, jobs: list[Job], patient: bool) -> tuple[dict[int, Outcome], set[int]]:
        """The outcomes by index, and the homes that were busy. A job with no outcome was left for later."""
        for cache in (self._addresses, self._viewers, self._channels):
            if len(cache) > MOST_CACHED:
                cache.clear()
        async with self._pool.connection() as db:
            addresses = await self._locate(db, {job.target for job in jobs})
            mentioned = await inbox.resolve(db, {name for job in jobs for name in _mentions(job)})
            async with committing(db) as effects:
                busy, versions, first_id = await _lock(db, jobs, addresses, mentioned, patient)
                ready = _not_held_up(jobs, addresses, busy)
                viewers = await self._load_viewers(db, ready, versions)
                feeds = await self._load_feeds(db, ready, addresses, versions)

                outcomes: dict[int, Outcome] = {}
                sends: list[Send] = []
                marks = Marks()
                for index, job in ready.items():
                    try:
                        who, feed = _authorise(job, viewers, addresses.get(job.target), feeds)
                        if isinstance(job.request, ReadMark):
                            marks.add(who.id, feed, job.request.message_id)
                            outcomes[index] = None
                        elif job.is_send:
                            parent_id = job.target.id if job.target.kind == "thread" else None
                            sends.append(Send(index, who, feed, parent_id, job.request))
                        else:
                            outcomes[index] = cast(Invalid, job.request)
                    except Refusal as refusal:
                        outcomes[index] = refusal.with_traceback(None)
                outcomes |= await Sending(db, effects, first_id, mentioned).send_all(sends)
                await marks.store(db, effects)
        return outcomes, busy

    async def _locate(self, db: Connection, targets: set[Target]) -> dict[Target, Address]:
        found = {target: self._addresses[target] for target in targets if target in self._addresses}
        unknown = targets - found.keys()
        for kind in {target.kind for target in unknown}:
            for id, *address in await db.rows(_ADDRESSES[kind], [t.id for t in unknown if t.kind == kind]):
                found[Target(kind, id)] = self._addresses[Target(kind, id)] = Address(*address)
        return found

    async def _load_viewers(
        self, db: Connection, jobs: Mapping[int, Job], versions: Mapping[int, int]
    ) -> dict[int, Viewer]:
        found, stale = {}, set()
        for job in jobs.values():
            cached = self._viewers.get(job.credential_id)
            if cached and cached[0] == versions.get(-job.account.id):
                found[job.credential_id] = cached[1]
            else:
                stale.add(job.credential_id)
        for fresh in await viewer.load_viewers(db, stale) if stale else ():
            found[fresh.credential_id] = fresh
            self._viewers[fresh.credential_id] = versions.get(-fresh.id), fresh
        return found

    async def _load_feeds(
        self, db: Connection, jobs: Mapping[int, Job], addresses: Mapping[Target, Address], versions: Mapping[int, int]
    ) -> dict[Pair, Feed]:
        found: dict[Pair, Feed] = {}
        stale, conversations = set(), set()
        for job in jobs.values():
            if address := addresses.get(job.target):
                pair = Pair(job.account.id, address.feed_id)
                if address.participants:
                    conversations.add(pair)
                elif (cached := self._channels.get(pair)) and cached[0] == versions.get(address.home_id):
                    found[pair] = cached[1]
                else:
                    stale.add(pair)
        for pair, channel in (await access.load_channels(db, stale)).items():
            found[pair] = channel
            self._channels[pair] = versions.get(channel.server_id), channel
        return found | await access.load_conversations(db, conversations)


def _mentions(job: Job) -> set[inbox.Name]:
    if isinstance(job.request, NewMessage) and job.target.kind != "conversation":
        return inbox.mentioned(job.account.kind, job.request.body)
    return set()


async def _lock(
    db: Connection,
    jobs: list[Job],
    addresses: Mapping[Target, Address],
    mentioned: Mapping[inbox.Name, int],
    patient: bool,
) -> tuple[set[int], dict[int, int], int]:
    """The homes that were busy, the versions of the locks, and the first of one id for each job."""
    accounts = [job.account.id for job in jobs]
    accounts += [id for address in addresses.values() for id in address.participants]
    busy, locks, versions, first_id = await db.one(
        "select * from lock_batch($1, $2, $3, $4)",
        sorted({address.home_id for address in addresses.values()}),
        account_locks([*accounts, *mentioned.values()]),
        *(patient, len(jobs)),
    )
    return set(busy), dict(zip(locks, versions, strict=True)), first_id


def _not_held_up(jobs: list[Job], addresses: Mapping[Target, Address], busy: set[int]) -> dict[int, Job]:
    """A job whose home is busy also holds up its sender's later ones."""
    ready = {}
    held: set[Hashable] = set()
    for index, job in enumerate(jobs):
        address = addresses.get(job.target)
        if job.sender in held or (address and address.home_id in busy):
            held.add(job.sender)
        else:
            ready[index] = job
    return ready


def _authorise(
    job: Job, viewers: Mapping[int, Viewer], address: Address | None, feeds: Mapping[Pair, Feed]
) -> tuple[Viewer, Feed]:
    who = viewers.get(job.credential_id)
    if who is None:
        raise signed_out()
    who.require_writing()
    if address is None or not who.reaches(address.home_id) or (pair := Pair(who.id, address.feed_id)) not in feeds:
        raise NotFound
    return who, feeds[pair]
