"""The actors of this process, and which streams lead to whose mailbox."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter

import structlog
import trio

from hearth.core.actor.arrivals import Arrival
from hearth.core.actor.person import Person
from hearth.core.actor.runs import Run
from hearth.dashboard.delays import Written
from hearth.db.pool import Pool
from hearth.gateway.rounds import Rounds, Writers
from hearth.log.entries import Control, Effect, Entry, read_control
from hearth.models.frames import Close

SMALL_AUDIENCE = 32

logger = structlog.get_logger()


class Registry:
    """Reads the log on behalf of all actors. Nothing here waits, so no slow reader can hold up another."""

    def __init__(self, nursery: trio.Nursery, replay_pool: Pool, writers: Writers) -> None:
        self.people: dict[int, Person] = {}
        self.written = Written()
        self.rounds = Rounds(self._flush, self._note_written, writers)
        self._streams: dict[Person, set[int]] = {}
        self._subscribers: dict[int, set[Person]] = {}
        self._nursery = nursery
        self._replay_pool = replay_pool
        nursery.start_soon(self.rounds.run)

    def person_for(self, arrival: Arrival, position: int) -> Person:
        """The account's actor, started if need be. The log must have been taken up to the arrival's `position`."""
        account = arrival.viewer.account
        if person := self.people.get(account.id):
            self._note_written(position, self._flush([person]))
        if (person := self.people.get(account.id)) and not person.ended:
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
        """Post each effect to its subscribers. A small audience is written to at once, and a large one in rounds."""
        at_once: set[Person] = set()
        for (stream, home_id), rows in groupby(entries, itemgetter(1, 2)):
            if stream is None:
                for row in rows:
                    self._apply(read_control(row), row[0])
            elif subscribers := self._subscribers.get(stream):
                run = Run([Effect(*row) for row in rows])
                for person in subscribers:
                    person.mailbox.post(run)
                if len(subscribers) <= SMALL_AUDIENCE:
                    at_once |= subscribers
                else:
                    size = sum(len(effect.tail) for effect in run.effects)
                    self.rounds.add(home_id or 0, subscribers, run.effects[0].position, size)
        self._note_written(entries[0][0], self._flush(at_once))

    def _flush(self, people: Iterable[Person]) -> int:
        """Returns the number of deliveries."""
        count = 0
        for person in people:
            try:
                count += person.mailbox.flush()
            except Exception:
                logger.exception("actor failed", account=person.account.id)
                self._drop(person, Close.FAULT)
        return count

    def _note_written(self, position: int, deliveries: int) -> None:
        if deliveries:
            self.written.add(position, deliveries)

    def _apply(self, control: Control, position: int) -> None:
        for account_id, stream in control.unsubscribe:
            if person := self.people.get(account_id):
                self._unsubscribe(person, stream)
        for account_id, stream in control.subscribe:
            if person := self.people.get(account_id):
                self._subscribe(person, stream)
        # Earlier effects go out under the earlier limits.
        affected = {self.people[id] for id, *_ in (*control.revoke, *control.limit) if id in self.people}
        self._note_written(position, self._flush(affected))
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
