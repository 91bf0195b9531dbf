"""Commits one batch of jobs as one transaction, with an outcome for each."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple, cast

from hearth.core.access import lookup, viewer
from hearth.core.access.lookup import Pair
from hearth.core.access.rules import ChannelFeed, Feed
from hearth.core.access.transactions import account_locks, committing
from hearth.core.access.viewer import Viewer, signed_out
from hearth.core.messages import inbox
from hearth.core.messages.unread import Marks
from hearth.core.writes.jobs import Job, Outcome, Target
from hearth.core.writes.sending import Send, Sending
from hearth.db.connection import DbConnection
from hearth.db.pool import Pool
from hearth.models.errors import Invalid, NotFound, Refusal
from hearth.models.requests import NewMessage, ReadMark

MAX_CACHED = 50_000

_LOCATIONS = {
    "channel": "select id, server_id, id, '{}'::bigint[] from channels where id = any($1)",
    "conversation": """select conversation_id, conversation_id, conversation_id, array[account_id, other_id]
                       from participants where conversation_id = any($1)""",
    "thread": """select id, home_id, coalesce(channel_id, home_id),
                     array(select account_id from participants where conversation_id = home_id)
                 from messages where id = any($1)""",
}


class Location(NamedTuple):
    """The home and feed that a target belongs to. They never change, so they can be cached."""

    home_id: int
    feed_id: int
    participants: list[int]
    """Empty in a server."""


class Committer:
    """Caches viewers and channel access. An entry holds while its account's or server's lock keeps its version."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._locations: dict[Target, Location] = {}
        self._viewers: dict[int, tuple[int | None, Viewer]] = {}
        self._channels: dict[Pair, tuple[int | None, ChannelFeed]] = {}

    def home_of(self, job: Job) -> int:
        """The job's home, or its target's id while the home hasn't been looked up."""
        location = self._locations.get(job.target)
        return location.home_id if location else job.target.id

    async def commit(self, jobs: list[Job], wait_for_homes: bool) -> tuple[dict[int, Outcome], set[int]]:
        """Returns the outcomes by index, and the homes that were locked. A job with no outcome was left for later."""
        for cache in (self._locations, self._viewers, self._channels):
            if len(cache) > MAX_CACHED:
                cache.clear()
        async with self._pool.connection() as db:
            locations = await self._locate(db, {job.target for job in jobs})
            mentioned = await inbox.resolve(db, {name for job in jobs for name in _mentions(job)})
            async with committing(db) as effects:
                busy, versions, first_id = await _lock(db, jobs, locations, mentioned, wait_for_homes)
                ready = _not_held_up(jobs, locations, busy)
                viewers = await self._load_viewers(db, ready, versions)
                feeds = await self._load_feeds(db, ready, locations, versions)

                outcomes: dict[int, Outcome] = {}
                sends: list[Send] = []
                marks = Marks()
                for index, job in ready.items():
                    try:
                        who, feed = _authorise(job, viewers, locations.get(job.target), feeds)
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

    async def _locate(self, db: DbConnection, targets: set[Target]) -> dict[Target, Location]:
        found = {target: self._locations[target] for target in targets if target in self._locations}
        unknown = targets - found.keys()
        for kind in {target.kind for target in unknown}:
            for id, *location in await db.rows(_LOCATIONS[kind], [t.id for t in unknown if t.kind == kind]):
                found[Target(kind, id)] = self._locations[Target(kind, id)] = Location(*location)
        return found

    async def _load_viewers(
        self, db: DbConnection, jobs: Mapping[int, Job], versions: Mapping[int, int]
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
        self,
        db: DbConnection,
        jobs: Mapping[int, Job],
        locations: Mapping[Target, Location],
        versions: Mapping[int, int],
    ) -> dict[Pair, Feed]:
        found: dict[Pair, Feed] = {}
        stale, conversations = set(), set()
        for job in jobs.values():
            if location := locations.get(job.target):
                pair = Pair(job.account.id, location.feed_id)
                if location.participants:
                    conversations.add(pair)
                elif (cached := self._channels.get(pair)) and cached[0] == versions.get(location.home_id):
                    found[pair] = cached[1]
                else:
                    stale.add(pair)
        for pair, channel in (await lookup.load_channels(db, stale)).items():
            found[pair] = channel
            self._channels[pair] = versions.get(channel.server_id), channel
        return found | await lookup.load_conversations(db, conversations)


def _mentions(job: Job) -> set[inbox.Name]:
    if isinstance(job.request, NewMessage) and job.target.kind != "conversation":
        return inbox.mentioned(job.account.kind, job.request.body)
    return set()


async def _lock(
    db: DbConnection,
    jobs: list[Job],
    locations: Mapping[Target, Location],
    mentioned: Mapping[inbox.Name, int],
    wait_for_homes: bool,
) -> tuple[set[int], dict[int, int], int]:
    """Take the locks, and an id for each job. Returns the homes that were busy, the versions, and the first id."""
    accounts = [job.account.id for job in jobs]
    accounts += [id for location in locations.values() for id in location.participants]
    busy, locks, versions, first_id = await db.one(
        "select * from lock_batch($1, $2, $3, $4)",
        sorted({location.home_id for location in locations.values()}),
        account_locks([*accounts, *mentioned.values()]),
        wait_for_homes,
        len(jobs),
    )
    return set(busy), dict(zip(locks, versions, strict=True)), first_id


def _not_held_up(jobs: list[Job], locations: Mapping[Target, Location], busy: set[int]) -> dict[int, Job]:
    """A job whose home is busy also holds up its sender's later ones."""
    ready = {}
    held: set[Hashable] = set()
    for index, job in enumerate(jobs):
        location = locations.get(job.target)
        if job.sender in held or (location and location.home_id in busy):
            held.add(job.sender)
        else:
            ready[index] = job
    return ready


def _authorise(
    job: Job, viewers: Mapping[int, Viewer], location: Location | None, feeds: Mapping[Pair, Feed]
) -> tuple[Viewer, Feed]:
    who = viewers.get(job.credential_id)
    if who is None:
        raise signed_out()
    who.require_writing()
    if location is None or not who.reaches(location.home_id) or (pair := Pair(who.id, location.feed_id)) not in feeds:
        raise NotFound
    return who, feeds[pair]
