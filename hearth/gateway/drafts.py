"""The drafts that this gateway's connections write. Only the latest matters, so they are merged while they wait."""

from collections.abc import Iterator
from dataclasses import dataclass

import orjson
import trio

from hearth.core.actor.runs import Run
from hearth.core.messages import drafts
from hearth.core.messages.drafts import Draft
from hearth.db.pool import Pool
from hearth.fanout import signals
from hearth.runtime.faults import refusal_for
from hearth.runtime.tasks import Doorbell

GAP_SECONDS = 0.1  # Between two of an author's drafts in one place.
TICK_SECONDS = 0.01
MAX_PLACES_PER_ACCOUNT = 20
MAX_AT_ONCE = 200

_CREATED = b'"type":"message.created"'


def finished_in(run: Run) -> Iterator[tuple[int, int]]:
    """The list and the author of each new message in a run. Their drafts there are over."""
    for effect in run.effects:
        if effect.tail.startswith(_CREATED):
            message = orjson.loads(b"{" + effect.tail)["message"]
            yield message["parentId"] or message["channelId"] or message["conversationId"], message["author"]["id"]


@dataclass(slots=True)
class _Slot:
    waiting: Draft | None = None
    free_at: float = 0


class Drafts:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._slots: dict[int, dict[int | str, _Slot]] = {}
        """By account: the lists where it has a draft waiting, or has just had one."""
        self._withdrawn: set[tuple[int, int | str]] = set()
        """Accounts and lists whose message was sent while the latest drafts were being checked."""
        self._doorbell = Doorbell()

    def submit(self, list_id: int | str, draft: Draft) -> None:
        slots = self._slots.setdefault(draft.account_id, {})
        if list_id in slots or len(slots) < MAX_PLACES_PER_ACCOUNT:
            slots.setdefault(list_id, _Slot()).waiting = draft
            self._doorbell.ring()

    def withdraw(self, account_id: int, list_id: int | str) -> None:
        """The finished message is on its way, and a draft must not follow it."""
        if account_id in self._slots and (slot := self._slots[account_id].get(list_id)):
            slot.waiting = None
            self._withdrawn.add((account_id, list_id))

    def supersede(self, run: Run) -> None:
        """A message may be sent by HTTP, or through another gateway. Then only the log tells of it."""
        if self._slots:
            for list_id, author_id in finished_in(run):
                self.withdraw(author_id, list_id)

    async def run(self) -> None:
        while True:
            await self._doorbell.wait()
            while self._slots:
                next_tick = trio.current_time() + TICK_SECONDS
                if due := self._take_due():
                    await self._publish(due)
                await trio.sleep_until(next_tick)

    def _take_due(self) -> list[Draft]:
        now, due = trio.current_time(), list[Draft]()
        for account_id in list(self._slots):
            if len(due) >= MAX_AT_ONCE:
                break
            slots = self._slots.pop(account_id)
            for list_id, slot in list(slots.items()):
                if slot.free_at > now:
                    continue
                if slot.waiting:
                    due.append(slot.waiting)
                    slots[list_id] = _Slot(None, now + GAP_SECONDS)
                else:
                    del slots[list_id]
            if slots:
                self._slots[account_id] = slots  # It goes to the back, so accounts take turns.
        return due

    async def _publish(self, due: list[Draft]) -> None:
        self._withdrawn.clear()
        try:
            async with self._pool.connection() as db:
                addressed = await drafts.address(db, due)
                if kept := [each for each in addressed if (each.author_id, each.list_id) not in self._withdrawn]:
                    await signals.publish(db, kept)
        except Exception as error:
            refusal_for(error, "drafts failed")
