"""The actors of this process, and the passing of the log's entries to them."""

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
from hearth.gateway.drafts import Drafts
from hearth.gateway.rounds import Rounds, Writers
from hearth.gateway.streams import Deferred, Streams
from hearth.gateway.watchers import Watchers
from hearth.log.entries import Control, Effect, Entry, read_control
from hearth.models.frames import Close

SMALL_AUDIENCE = 32

logger = structlog.get_logger()


class Registry:
    """Reads the log on behalf of all actors. Nothing here waits, so no slow reader can hold up another."""

    def __init__(self, nursery: trio.Nursery, replay_pool: Pool, writers: Writers, drafts: Drafts) -> None:
        self.people: dict[int, Person] = {}
        self.written = Written()
        self.rounds = Rounds(self._flush, self._finish_round, writers)
        self.streams = Streams()
        self.watchers = Watchers(nursery, self.streams)
        self._drafts = drafts
        self._position = 0
        self._nursery = nursery
        self._replay_pool = replay_pool
        nursery.start_soon(self.rounds.run)

    def person_for(self, arrival: Arrival) -> Person:
        """The account's actor, started if need be. The log must have been taken up to the arrival's position."""
        account = arrival.viewer.account
        if person := self.people.get(account.id):
            self.flush_now([person])
        if (person := self.people.get(account.id)) and not person.ended:
            return person
        if person:
            self._deregister(person)
        person = self.people[account.id] = Person(account, arrival.seq, self._replay_pool)
        for stream in arrival.streams:
            self.streams.subscribe(person, stream)
        self._nursery.start_soon(self._supervise, person, name=f"person {account.id}")
        return person

    async def _supervise(self, person: Person) -> None:
        try:
            await person.run()
        finally:
            self._deregister(person)

    def _deregister(self, person: Person) -> None:
        if self.people.get(person.account.id) is person:
            self.streams.remove(person)
            del self.people[person.account.id]

    def take(self, entries: Sequence[Entry]) -> None:
        """Post each effect to its subscribers. A small audience is written to at once, and a large one in rounds."""
        at_once: set[Person] = set()
        self._position = entries[-1][0]
        for (stream, home_id), rows in groupby(entries, itemgetter(1, 2)):
            if stream is None:
                for row in rows:
                    self._apply(read_control(row))
            elif subscribers := self.streams.subscribers(stream):
                run = Run([Effect(*row) for row in rows])
                self._drafts.supersede(run)
                self.watchers.supersede(home_id, run)
                if len(subscribers) <= SMALL_AUDIENCE:
                    self.streams.post(stream, run)
                    at_once.update(subscribers)
                else:
                    self.rounds.add(home_id or 0, subscribers, self.streams.defer(stream, run))
        self._note_written(entries[0][0], self._flush(at_once))

    def flush_now(self, people: Iterable[Person]) -> None:
        """Write out what is due to these people, ahead of their rounds."""
        self._note_written(self._position, self._flush(people))

    def _flush(self, people: Iterable[Person]) -> int:
        """Returns the number of deliveries."""
        count = 0
        for person in people:
            try:
                self.streams.post_deferred(person)
                count += person.mailbox.flush()
            except Exception:
                logger.exception("actor failed", account=person.account.id)
                self._drop(person, Close.FAULT)
        return count

    def _finish_round(self, runs: list[Deferred], deliveries: int) -> None:
        for deferred in runs:
            self.streams.forget(deferred)
        self._note_written(runs[0].run.effects[0].position, deliveries)

    def _note_written(self, position: int, deliveries: int) -> None:
        if deliveries:
            self.written.add(position, deliveries)

    def _apply(self, control: Control) -> None:
        for account_id, stream in control.unsubscribe:
            if person := self.people.get(account_id):
                self.streams.unsubscribe(person, stream)
        for account_id, stream in control.subscribe:
            if person := self.people.get(account_id):
                self.streams.subscribe(person, stream)
        # Earlier effects go out under the earlier limits.
        affected = {self.people[id] for id, *_ in (*control.revoke, *control.limit) if id in self.people}
        self.flush_now(affected)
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
