"""Which streams lead to whose mailbox."""

from collections.abc import Collection
from typing import NamedTuple

from hearth.core.actor.person import Person
from hearth.core.actor.runs import Run


class Deferred(NamedTuple):
    """A run that is posted to each subscriber only when they are next reached. Posting to thousands would take long."""

    number: int
    stream: int
    run: Run


class Streams:
    """Each mailbox gets its runs in the log's order, because nothing is posted to it before those that are deferred."""

    def __init__(self) -> None:
        self._subscribers: dict[int, set[Person]] = {}
        self._of: dict[Person, set[int]] = {}
        self._deferred: dict[int, list[Deferred]] = {}
        """By stream."""
        self._latest = 0
        self._posted_until: dict[Person, int] = {}

    def subscribers(self, stream: int) -> Collection[Person]:
        return self._subscribers.get(stream, ())

    def of(self, person: Person) -> Collection[int]:
        return self._of.get(person, ())

    def subscribe(self, person: Person, stream: int) -> None:
        self._of.setdefault(person, set())
        self.post_deferred(person)
        self._of[person].add(stream)
        self._subscribers.setdefault(stream, set()).add(person)

    def unsubscribe(self, person: Person, stream: int) -> None:
        if stream in self.of(person):
            self.post_deferred(person)
            self._of[person].remove(stream)
            self._subscribers[stream].remove(person)
            if not self._subscribers[stream]:
                del self._subscribers[stream]

    def remove(self, person: Person) -> None:
        for stream in list(self.of(person)):
            self.unsubscribe(person, stream)
        self._of.pop(person, None)
        self._posted_until.pop(person, None)

    def post(self, stream: int, run: Run) -> None:
        for person in self._subscribers[stream]:
            if self._deferred:
                self.post_deferred(person)
            person.mailbox.post(run)

    def defer(self, stream: int, run: Run) -> Deferred:
        """Call `forget` once `post_deferred` has been called for everyone who is subscribed now."""
        self._latest += 1
        self._deferred.setdefault(stream, []).append(deferred := Deferred(self._latest, stream, run))
        return deferred

    def forget(self, deferred: Deferred) -> None:
        self._deferred[deferred.stream].remove(deferred)
        if not self._deferred[deferred.stream]:
            del self._deferred[deferred.stream]

    def post_deferred(self, person: Person) -> None:
        if not self._deferred or person not in self._of:
            return
        after, self._posted_until[person] = self._posted_until.get(person, 0), self._latest
        streams = self._deferred.keys() & self._of[person]
        due = [each for stream in streams for each in self._deferred[stream] if each.number > after]
        if len(streams) > 1:
            due.sort()
        person.mailbox.post(*[each.run for each in due])
