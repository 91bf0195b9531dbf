"""Sending each ack in one write with the events that its frame caused, since a write costs more than either."""

from collections.abc import Callable, Iterable

import trio

from hearth.core.actor.person import Person
from hearth.gateway.wire import Wire
from hearth.runtime.tasks import Doorbell


class Acks:
    """`flush` flushes some mailboxes. So a writer sees their own change at once, however large its audience."""

    def __init__(self, flush: Callable[[Iterable[Person]], object]) -> None:
        self._flush = flush
        self._waiting: dict[Wire, Person] = {}
        self._doorbell = Doorbell()

    def send(self, wire: Wire, person: Person, ack: bytes) -> None:
        wire.send_with_next(ack)
        if not self._waiting:
            self._doorbell.ring()
        self._waiting[wire] = person

    async def run(self) -> None:
        while True:
            await self._doorbell.wait()
            await trio.lowlevel.checkpoint()  # The same commit has woken the hub, which now posts its effects.
            waiting, self._waiting = self._waiting, {}
            self._flush(waiting.values())
            for wire in waiting:
                wire.write(b"")
