"""The gateway's one loop: it follows the log, and lets new connections in at exact positions of it."""

from collections import deque
from contextlib import closing, suppress

import structlog
import trio

from hearth.core.access.viewer import signed_out
from hearth.core.accounts import sign_ins
from hearth.core.actor import arrivals
from hearth.core.actor.arrivals import Arrival
from hearth.core.actor.person import Greeting
from hearth.core.messages.drafts import Signal
from hearth.db.connection import DbConnection
from hearth.fanout import epochs, signals
from hearth.fanout.follower import Follower
from hearth.gateway.connection import Connection, Services
from hearth.gateway.handshake import Handshake
from hearth.gateway.heartbeats import Wheel
from hearth.gateway.registry import Registry
from hearth.gateway.roster import Roster
from hearth.ingress.handoff import delivery_down, no_room
from hearth.log.reading import Pruned
from hearth.models.errors import Refusal, Unavailable
from hearth.models.frames import Ready
from hearth.runtime.faults import refusal_for
from hearth.runtime.tasks import Doorbell, spare_descriptors
from hearth.settings import Settings

ADMITTED_AT_ONCE = 100
MAX_PENDING = 10_000
MAX_HEARD = 256
CHECK_SECONDS = 1
RETRY_SECONDS = 0.2

logger = structlog.get_logger()


class Hub:
    def __init__(self, settings: Settings, registry: Registry, services: Services) -> None:
        self.connections = Wheel[Connection]()
        self.roster = Roster()
        self.follower = Follower(registry)
        self.following = False
        self._settings = settings
        self._registry = registry
        self._services = services
        self._pending: list[Handshake] = []
        self._doorbell = Doorbell()
        self._check_due = False
        self._heard: deque[tuple[int, list[Signal]]] = deque(maxlen=MAX_HEARD)

    def enqueue(self, handshake: Handshake) -> None:
        """The hub answers the handshake later, unless this raises a refusal."""
        if not self.following:
            raise delivery_down()
        if len(self._pending) >= MAX_PENDING or len(self.connections) + len(self._pending) >= spare_descriptors():
            raise no_room()
        self._pending.append(handshake)
        self._doorbell.ring()

    async def run(self) -> None:
        """Sockets stay open while Postgres is down, and the hub then resumes the log where it stopped."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._ask_for_checks)
            while True:
                try:
                    with closing(await DbConnection.open(self._settings.dsn)) as db:
                        await self._follow(db)
                except (Unavailable, Pruned) as error:
                    if self.following:
                        logger.warning("lost the log", reason=repr(error.__cause__ or error))
                finally:
                    self.following = False
                    while self._pending:
                        self._pending.pop().refuse(delivery_down())
                await trio.sleep(RETRY_SECONDS)

    async def _ask_for_checks(self) -> None:
        while True:
            await trio.sleep(CHECK_SECONDS)
            self._check_due = True
            self._doorbell.ring()

    async def _follow(self, db: DbConnection) -> None:
        follower = self.follower
        await follower.attach(db, self._doorbell.ring)
        self._heard.clear()
        await signals.listen(db, self._hear)
        self.following = True
        while True:
            if self._check_due:
                self._check_due = False
                await follower.check(db)
            if self._pending:
                await self._admit_some(db)
            while self._heard and self._heard[0][0] <= follower.position:
                self._services.watchers.post(self._heard.popleft()[1])
            if follower.position < follower.head:
                await follower.advance(db, until=self._heard[0][0] if self._heard else None)
                if follower.position < follower.head:  # Offered entries take no waiting, so others need a turn.
                    await trio.lowlevel.checkpoint()
            elif not self._pending:
                await self._doorbell.wait()

    def _hear(self, heard: list[Signal]) -> None:
        """Signals wait for the log that came before them, which may take someone's access away."""
        self._heard.append((self.follower.head, heard))
        self._doorbell.ring()

    async def _admit_some(self, db: DbConnection) -> None:
        """Follow the log to exactly the snapshot's position, so that a new connection misses and repeats nothing."""
        handshakes = self._pending[:ADMITTED_AT_ONCE]
        resumable = await self._resumable(db, handshakes)
        position, pruned, found = await arrivals.load(db, {handshake.digest for handshake in handshakes})
        await sign_ins.note_use(db, [arrival.viewer for arrival in found.values()])
        while self.follower.position < position:
            await self.follower.advance(db, until=position)
        del self._pending[: len(handshakes)]
        for handshake in handshakes:
            try:
                self._admit(handshake, found.get(handshake.digest), pruned, handshake in resumable)
            except Exception as error:
                handshake.refuse(refusal_for(error, "admitting failed"))

    async def _resumable(self, db: DbConnection, handshakes: list[Handshake]) -> set[Handshake]:
        """Those that resume from an earlier epoch, and have had no event that this database lacks."""
        claims = {}
        for handshake in handshakes:
            with suppress(Refusal):  # `_admit` gives it, after the refusals that rank before it.
                resume = handshake.resume.check()
                if resume.since is not None and resume.epoch and resume.epoch != self.follower.epoch:
                    claims[handshake] = epochs.Claim(handshake.digest, resume.epoch, resume.since)
        verified = await epochs.verify(db, claims.values())
        return {handshake for handshake, claim in claims.items() if claim in verified}

    def _admit(self, handshake: Handshake, arrival: Arrival | None, pruned: int, resumable: bool) -> None:
        if arrival is None:
            raise signed_out()
        handshake.caller.require_own_origin()
        resume = handshake.resume.check()
        person = self._registry.person_for(arrival)
        person.require_room()
        person.mailbox.forget_until(pruned)

        epoch, seconds = self.follower.epoch, self._settings.heartbeat_seconds
        ready = Ready(
            account=arrival.viewer.account,
            last_seq=arrival.seq,
            epoch=epoch,
            heartbeat_seconds=int(seconds) if seconds == int(seconds) else seconds,
        )
        resumable = resumable or resume.epoch in (None, epoch)
        since = arrival.seq if resume.since is None else resume.since if resumable else None
        wire = handshake.accept(arrival.viewer, self._services.poller)
        connection = Connection(wire, person, arrival.viewer, handshake.digest, self._services)
        unlist = self.roster.add(connection, str(handshake.caller.address))
        greeting = Greeting(ready, self.follower.position, since, resume.since is not None)
        connection.open(greeting, self.connections, on_close=unlist)
