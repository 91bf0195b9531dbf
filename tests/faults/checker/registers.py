"""Which values something may have had during a span of time, given overlapping writes, some of unknown outcome."""

import math
from bisect import bisect_right
from collections import defaultdict
from itertools import accumulate

NO, MAYBE, YES = 0, 1, 2
"""Three-valued logic, in which `min` is "and" and `max` is "or"."""


class Register:
    def __init__(self, initial):
        self._writes = [(-math.inf, -math.inf, True, (initial,))]
        self._spans = None

    def write(self, call, *values):
        """The call set it to one of these values."""
        self._spans = None
        if call.succeeded:
            self._writes.append((call.began, call.ended, True, values))
        if call.in_doubt:
            self._writes.append((call.began, call.latest, False, values))

    def values(self, began, ended):
        if self._spans is None:
            self._spans = self._find_spans()
        return [
            value
            for value, starts, ends in self._spans
            if (started := bisect_right(starts, ended)) and ends[started - 1] >= began
        ]

    def _find_spans(self):
        """A value may hold from its write's start until a later write, known to have succeeded, has ended."""
        self._writes.sort(key=lambda write: write[0])
        sure = [write for write in self._writes if write[2]]
        starts = [write[0] for write in sure]
        first_ends = [*reversed(list(accumulate((write[1] for write in reversed(sure)), min))), math.inf]
        spans = defaultdict(list)
        for began, ended, _, values in self._writes:
            for value in values:
                spans[value].append((began, first_ends[bisect_right(starts, ended)]))
        return [
            (value, [span[0] for span in own], list(accumulate((span[1] for span in own), max)))
            for value, own in spans.items()
        ]
