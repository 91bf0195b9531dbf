"""The actors of this process, and which streams lead to whose mailbox."""

import time
from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

import structlog
import trio

from hearth.core.actor.arrivals import Arrival
from hearth.core.actor.person import Person
from hearth.dashboard.delays import Delivery
from hearth.db.pool import Pool
from hearth.log.entries import Control, Effect, Entry, read_control
from hearth.models.frames import Close

DELIVERIES_PER_REPORT = 10_000

logger = structlog.get_logger()

Mail = defaultdict[Person, list[Effect]]


class Registry:
    """Reads the log on behalf of all actors. Nothing here waits, so no slow reader can hold up another."""

    def __init__(self, nursery: trio.Nursery, replay_pool: Pool) -> None:
        self.people: dict[int, Person] = {}
        self.deliveries: deque[Delivery] = deque(maxlen=DELIVERIES_PER_REPORT)
        self._streams: dict[Person, set[int]] = {}
        self._subscribers: dict[int, set[Person]] = {}
        self._nursery = nursery
        self._replay_pool = replay_pool

    def person_for(self, arrival: Arrival) -> Person:
        """The account's actor, started if need be. The log must have been taken up to the arrival's position."""
        account = arrival.viewer.account
        person = self.people.get(account.id)
        if person and not person.ended:
            return person
        if person:
            self._deregister(person)
        person = self.people[account.id] = Person(account, arrival.seq, self._replay_pool)
        self._streams[person] = set()
        for stream in arrival.streams:
            self._subscribe(person, stream)
        self._nursery.start_soon(self._supervise, person, name=f"person {account.id}")
        return person

    def count_streams(self, person: Person) -> int:
        return len(self._streams[person])

    async def _supervise(self, person: Person) -> None:
        try:
            await person.run()
        finally:
            self._deregister(person)

    def _deregister(self, person: Person) -> None:
        if self.people.get(person.account.id) is person:
            for stream in list(self._streams[person]):
                self._unsubscribe(person, stream)
            del self.people[person.account.id], self._streams[person]

    def _subscribe(self, person: Person, stream: int) -> None:
        self._streams[person].add(stream)
        self._subscribers.setdefault(stream, set()).add(person)

    def _unsubscribe(self, person: Person, stream: int) -> None:
        if stream in self._streams[person]:
            self._streams[person].remove(stream)
            self._subscribers[stream].remove(person)
            if not self._subscribers[stream]:
                del self._subscribers[stream]

    def take(self, entries: Sequence[Entry]) -> None:
        """Sort the effects by person first, so that each socket gets all of its share in one write."""
        mail: Mail = defaultdict(list)
        count = 0
        for stream, run in groupby(entries, itemgetter(1)):
            if stream is None:
                for control in map(read_control, run):
                    if control.revoke or control.limit:
                        count += self._post(mail)  # Earlier effects go out under the earlier limits.
                    self._apply(control)
            elif subscribers := self._subscribers.get(stream):
                effects = [Effect(*row) for row in run]
                for person in subscribers:
                    mail[person] += effects
        if count := count + self._post(mail):
            self.deliveries.append(Delivery(entries[0][0], time.time(), count))

    def _post(self, mail: Mail) -> int:
        """Empties `mail`, and returns the number of deliveries."""
        count = 0
        for person, effects in mail.items():
            try:
                count += person.mailbox.post(effects)
            except Exception:
                logger.exception("actor failed", account=person.account.id)
                self._drop(person, Close.FAULT)
        mail.clear()
        return count

    def _apply(self, control: Control) -> None:
        for account_id, stream in control.unsubscribe:
            if person := self.people.get(account_id):
                self._unsubscribe(person, stream)
        for account_id, stream in control.subscribe:
            if person := self.people.get(account_id):
                self._subscribe(person, stream)
        for account_id, credential_id in control.revoke:
            if person := self.people.get(account_id):
                person.mailbox.revoke(credential_id, suspended=account_id in control.suspend)
        for account_id, credential_id, server_ids in control.limit:
            if person := self.people.get(account_id):
                person.mailbox.limit(credential_id, server_ids)

    def lose_position(self) -> None:
        self.close_all(Close.RESTARTING)

    def close_all(self, code: Close) -> None:
        for person in list(self.people.values()):
            self._drop(person, code)

    def _drop(self, person: Person, code: Close) -> None:
        """The person's next connection builds a new actor from the log."""
        self._deregister(person)
        person.mailbox.close_all(code)
