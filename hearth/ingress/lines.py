"""Lines of waiting requests, one for each key that has any."""

from collections import OrderedDict
from collections.abc import Hashable
from typing import NamedTuple

import trio
from trio.lowlevel import Abort, Task

from hearth.models.errors import TooMany

WAIT_SECONDS = 30


class _Line(OrderedDict[Task, None]):
    newest_is_next = False


class Lines:
    """Use it as `with await lines.enter(key):`. The turn lasts for that block.

    With `from_both_ends`, the oldest and the newest go alternately. That suits a line that strangers share: someone
    who comes after a crowd doesn't wait for all of it, and nobody waits for ever.
    """

    def __init__(self, at_once: int, *, from_both_ends: bool = False) -> None:
        self._at_once, self._from_both_ends = at_once, from_both_ends
        self._entered: dict[Hashable, int] = {}
        self._waiting: dict[Hashable, _Line] = {}

    def waiting(self, key: Hashable) -> int:
        return len(self._waiting.get(key, ()))

    async def enter(self, key: Hashable, seconds: float = WAIT_SECONDS) -> "_Turn":
        if (entered := self._entered.get(key, 0)) < self._at_once:
            self._entered[key] = entered + 1
            return _Turn(self, key)
        line, task = self._waiting.setdefault(key, _Line()), trio.lowlevel.current_task()

        def give_up(_: object) -> Abort:
            del line[task]
            return Abort.SUCCEEDED

        with trio.move_on_after(seconds):
            line[task] = None
            await trio.lowlevel.wait_task_rescheduled(give_up)
            return _Turn(self, key)
        raise TooMany("That request waited too long for its turn; try again in a moment.", retry_after=1)

    def _leave(self, key: Hashable) -> None:
        if line := self._waiting.get(key):  # The next one takes this one's place.
            trio.lowlevel.reschedule(line.popitem(last=line.newest_is_next)[0])
            line.newest_is_next = self._from_both_ends and not line.newest_is_next
        elif self._entered[key] > 1:
            self._entered[key] -= 1
        else:
            del self._entered[key]
            self._waiting.pop(key, None)


class _Turn(NamedTuple):
    lines: Lines
    key: Hashable

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self.lines._leave(self.key)
