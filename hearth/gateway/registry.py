"""The connected people of this process, and which streams lead to whose mailbox."""

import time
from collections import deque
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

import structlog
import trio

from hearth.core.actor.arrivals import Arrival
from hearth.core.actor.person import Person
from hearth.dashboard.delays import Batch
from hearth.db.pool import Pool
from hearth.log.entries import Control, Effect, Entry, read_control
from hearth.models.frames import Close
from hearth.runtime.meters import counts

BATCHES_PER_REPORT = 10_000

logger = structlog.get_logger()


class _Listeners(set[Person]):
    sockets = 0
    """Theirs together, so that counting deliveries takes one step however many there are."""


class Registry:
    """Reads the log on behalf of all actors. Nothing here waits, so no slow reader can hold up another."""

    def __init__(self, nursery: trio.Nursery, replay_pool: Pool) -> None:
        self.people: dict[int, Person] = {}
        self.batches: deque[Batch] = deque(maxlen=BATCHES_PER_REPORT)
        self._listeners: dict[int, _Listeners] = {}
        self._nursery = nursery
        self._replay_pool = replay_pool

    def person_for(self, arrival: Arrival) -> Person:
        """The arrival must be as of the position that the log has been taken up to."""
        account = arrival.viewer.account
        person = self.people.get(account.id)
        if person and not person.ended:
            return person
        if person:
            self._deregister(person)
        person = self.people[account.id] = Person(account, arrival.seq, arrival.streams, self._replay_pool)
        for stream in person.streams:
            self._subscribe(person, stream)
        self._nursery.start_soon(self._supervise, person, name=f"person {account.id}")
        return person

    def count_sockets(self, person: Person, change: int) -> None:
        person.sockets += change
        for stream in person.streams:
            self._listeners[stream].sockets += change

    async def _supervise(self, person: Person) -> None:
        try:
            await person.run()
        finally:
            self._deregister(person)

    def _deregister(self, person: Person) -> None:
        if self.people.get(person.account.id) is person:
            del self.people[person.account.id]
            for stream in list(person.streams):
                self._unsubscribe(person, stream)

    def _subscribe(self, person: Person, stream: int) -> None:
        listeners = self._listeners.setdefault(stream, _Listeners())
        if person not in listeners:
            person.streams.add(stream)
            listeners.add(person)
            listeners.sockets += person.sockets

    def _unsubscribe(self, person: Person, stream: int) -> None:
        if stream in person.streams:
            person.streams.remove(stream)
            self._listeners[stream].remove(person)
            self._listeners[stream].sockets -= person.sockets
            if not self._listeners[stream]:
                del self._listeners[stream]

    def take(self, entries: Sequence[Entry]) -> None:
        """Post each effect to its listeners; then each of them handles all of its mail at once."""
        posted: set[Person] = set()
        deliveries = 0
        for stream, run in groupby(entries, itemgetter(1)):
            if stream is None:
                for row in run:
                    self._apply(read_control(row), posted)
            elif listeners := self._listeners.get(stream):
                effects = [Effect(*row) for row in run]
                for person in listeners:
                    person.mailbox.waiting += effects
                posted |= listeners
                deliveries += len(effects) * listeners.sockets
        self._handle(posted)
        if deliveries:
            counts["deliveries"] += deliveries
            self.batches.append((entries[0][0], time.time(), deliveries))

    def _handle(self, people: set[Person]) -> None:
        for person in people:
            try:
                person.mailbox.handle()
            except Exception:
                logger.exception("actor failed", account=person.account.id)
                self._drop(person, Close.FAULT)
        people.clear()

    def _apply(self, control: Control, posted: set[Person]) -> None:
        for account_id, stream in control.unsubscribe:
            if person := self.people.get(account_id):
                self._unsubscribe(person, stream)
        for account_id, stream in control.subscribe:
            if person := self.people.get(account_id):
                self._subscribe(person, stream)
        if control.revoke or control.limit:
            self._handle(posted)  # What came before goes out under the old limits.
        for account_id, credential_id in control.revoke:
            if person := self.people.get(account_id):
                person.mailbox.revoke(credential_id)
        for account_id, credential_id, server_ids in control.limit:
            if person := self.people.get(account_id):
                person.mailbox.limit(credential_id, server_ids)

    def lose_place(self) -> None:
        self.close_all(Close.RESTARTING)

    def close_all(self, code: Close) -> None:
        for person in list(self.people.values()):
            self._drop(person, code)

    def _drop(self, person: Person, code: Close) -> None:
        """Their next connection builds a new actor from the log."""
        self._deregister(person)
        person.close_all(code)
