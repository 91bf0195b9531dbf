"""Splitting text that is too long for one message."""

import regex

from hearth.models.text import MAX_BODY, is_blank, trimmed_body

FENCE = "```"
_MAX_TICKS = 8
_TICKS = rf"(?P<ticks>`{{3,{_MAX_TICKS}}})"
# A fence opens at the start of a line, or after text if only a language follows it.
_OPENING = regex.compile(
    rf"[ \t]*{_TICKS}(?P<language>[\w+#.-]{{0,20}}+)[^`]*|[^`]*{_TICKS}(?P<language>\w{{0,20}})\s*"
)
_ROOM_IN_A_FENCE = MAX_BODY - len("\n") - _MAX_TICKS
_GRAPHEME = regex.compile(r"\X")


def split(text: str) -> list[str]:
    """The bodies of the messages that hold this text, in order. There are none if it is blank."""
    parts = []
    while len(text) > MAX_BODY:
        part, text = cut(text)
        parts.append(part)
    return [trimmed_body(part) for part in (*parts, text) if not is_blank(part)]


def cut(text: str) -> tuple[str, str]:
    """A first part that fits, and the rest. A code fence that is cut is closed in one and opened again in the other."""
    end, start = _boundary(text, MAX_BODY)
    if _open_fence(text[:end]) and end > _ROOM_IN_A_FENCE:
        end, start = _boundary(text, _ROOM_IN_A_FENCE)
    if fence := _open_fence(text[:end]):
        return f"{text[:end]}\n{fence['ticks']}", f"{fence['ticks']}{fence['language']}\n{text[start:]}"
    return text[:end], text[start:]


def _boundary(text: str, room: int) -> tuple[int, int]:
    """Where the first part ends and the rest starts: between lines, or else words, or else whole characters."""
    for separator in "\n ":
        if (at := text.rfind(separator, room // 4, room + 1)) >= 0:
            return at, at + 1
    at = max(match.start() for match in _GRAPHEME.finditer(text, 0, room + 1))
    return (at, at) if at >= room // 4 else (room, room)


def _open_fence(text: str) -> regex.Match[str] | None:
    """The opening of the fence that the text ends in. A fence closes at a line that ends with its backticks."""
    fence = None
    for line in text.split("\n"):
        if fence is None:
            fence = _OPENING.fullmatch(line)
        elif line.rstrip().endswith(fence["ticks"]):
            fence = None
    return fence
