"""Turning effects into one person's frames, at the least cost for each person."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from hearth.log.entries import Effect

FrameHeaders = Mapping[int, bytes]
"""What goes in front of a frame of each length."""

_NUMBERED = b'{"seq":%d,%b'


def frames(numbered: Iterable[tuple[int, bytes]], headers: FrameHeaders) -> bytes:
    """Frames for events, each given as a seq and the rest of its JSON."""
    return b"".join([headers[len(text := _NUMBERED % event)] + text for event in numbered])


class Run:
    """Effects that several people get in a row. They share it, and so share the work of encoding it."""

    __slots__ = ("_templates", "effects", "varied")

    def __init__(self, effects: Sequence[Effect]) -> None:
        self.effects = effects
        self.varied = {account_id for effect in effects for account_id in effect.tails}
        """The accounts that get a variant of some effect."""
        self._templates: dict[tuple[int, int], bytes] = {}

    def frames(self, account_id: int, after_seq: int, headers: FrameHeaders) -> bytes:
        """The frames for someone who gets every effect."""
        effects = self.effects
        first, last = after_seq + 1, after_seq + len(effects)
        if first == last:
            text = _NUMBERED % (first, effects[0].tails.get(account_id) or effects[0].tail)
            return headers[len(text)] + text
        if account_id in self.varied:
            return frames(enumerate([effect.tails.get(account_id, effect.tail) for effect in effects], first), headers)
        # A frame's header holds its length, so people share a template only if their seqs have the same widths.
        # If a seq gains a digit within the run, where it does so depends on the first.
        digits = len(str(first))
        widths = digits, 0 if last < 10**digits else first
        if (template := self._templates.get(widths)) is None:
            template = self._templates[widths] = _template(effects, first, headers)
        return template % tuple(range(first, last + 1))


@lru_cache(maxsize=16)
def joined(*runs: Run) -> Run:
    """One run for several. Those of a crowd who are flushed one after another have been posted the same ones."""
    return Run([effect for run in runs for effect in run.effects])


def _template(effects: Sequence[Effect], first_seq: int, headers: FrameHeaders) -> bytes:
    """Frames with a `%d` for each seq."""
    parts: list[bytes] = []
    for seq, effect in enumerate(effects, first_seq):
        header = headers[len(_NUMBERED % (seq, b"")) + len(effect.tail)]
        parts += header.replace(b"%", b"%%"), b'{"seq":%d,', effect.tail.replace(b"%", b"%%")
    return b"".join(parts)
