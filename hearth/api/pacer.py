"""Letting a crowd's requests in one at a time.

Parsing and routing a request takes half a millisecond. A thousand that arrive together would take half a second of one
turn of the event loop, and everybody else's requests would wait for all of them.
"""

import re
from math import inf

import trio

from hearth.ingress.turns import Lines

TURNS_BETWEEN = 4  # Of the event loop. Other requests each take a step in every one.

_SUBJECT = re.compile(rb"[A-Z]{3,6} /api/([a-z]{1,20}(?:/[\w-]{1,20})?)")


class Pacer:
    def __init__(self) -> None:
        self._lines = Lines(at_once=1)

    async def wait(self, data: bytes) -> None:
        """If this is the start of a request, wait for those that came with it for the same subject."""
        if subject := _SUBJECT.match(data):
            async with self._lines.turn(subject[1], seconds=inf):
                await trio.lowlevel.checkpoint()
                for _ in range(TURNS_BETWEEN if self._lines.waiting(subject[1]) else 0):
                    await trio.lowlevel.checkpoint()
