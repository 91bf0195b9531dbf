"""Turning effects into one person's frames, at the least cost for each person."""

from collections.abc import Iterable, Mapping, Sequence

from hearth.log.entries import Effect

FrameHeaders = Mapping[int, bytes]
"""What goes in front of a frame of each length."""

_NUMBERED = b'{"seq":%d,%b'


def frames(numbered: Iterable[tuple[int, bytes]], headers: FrameHeaders) -> bytes:
    """Frames for events, each given as a seq and the rest of its JSON."""
    return b"".join([headers[len(text := _NUMBERED % event)] + text for event in numbered])


class Run:
    """Consecutive effects of one stream. Its subscribers share it, and so share the work of encoding it."""

    __slots__ = ("_templates", "effects", "varied")

    def __init__(self, effects: Sequence[Effect]) -> None:
        self.effects = effects
        self.varied = {account_id for effect in effects for account_id in effect.tails}
        """The accounts that get a variant of some effect."""
        self._templates: dict[int, bytes] = {}

    def frames(self, after_seq: int, headers: FrameHeaders) -> bytes:
        """The frames for someone who gets every effect, and no variant."""
        first, last = after_seq + 1, after_seq + len(self.effects)
        # A frame's header holds its length, so a template suits only seqs with a given number of digits.
        if first == last or (digits := len(str(first))) != len(str(last)):
            return frames(enumerate([effect.tail for effect in self.effects], first), headers)
        if (template := self._templates.get(digits)) is None:
            template = self._templates[digits] = b"".join([_template(e.tail, first, headers) for e in self.effects])
        return template % tuple(range(first, last + 1))


def _template(tail: bytes, sample_seq: int, headers: FrameHeaders) -> bytes:
    """An event's frame, with `%d` where a seq of the sample's length goes."""
    header = headers[len(_NUMBERED % (sample_seq, tail))]
    return header.replace(b"%", b"%%") + _NUMBERED.replace(b"%b", tail.replace(b"%", b"%%"))
