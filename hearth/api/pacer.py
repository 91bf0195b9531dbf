"""Letting a crowd's requests in, and its answers out, one at a time.

Each takes half a millisecond. A thousand that come together would take half a second of one tick of the event loop,
and everybody else's requests would wait for all of them.
"""

import re
from collections.abc import Hashable
from math import inf

import trio

from hearth.ingress.lines import Lines

TICKS_BETWEEN = 3  # Of the event loop. Other requests each take a step in every one.
# A crowd that kept every core busy would also slow the gateways and Postgres, so its requests are spaced out in time.
CROWD = 32
CROWD_PAUSE_SECONDS = 0.004

_SUBJECT = re.compile(rb"[A-Z]{3,6} /api/([a-z]{1,20}(?:/[\w-]{1,20})?)")


class Pacer:
    def __init__(self) -> None:
        self._lines = Lines(at_once=1, from_both_ends=True)

    async def before_request(self, data: bytes) -> None:
        """If this is the start of a request, wait for those that came with it for the same subject."""
        if subject := _SUBJECT.match(data):
            await self.wait(subject[1])

    async def wait(self, subject: Hashable) -> None:
        with await self._lines.enter(subject, seconds=inf):
            await trio.lowlevel.checkpoint()
            if self._lines.waiting(subject) >= CROWD:
                await trio.sleep(CROWD_PAUSE_SECONDS)
            for _ in range(TICKS_BETWEEN if self._lines.waiting(subject) else 0):
                await trio.lowlevel.checkpoint()
