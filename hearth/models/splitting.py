"""Splitting text that is too long for one message."""

import re

import regex

from hearth.models.text import MAX_BODY, is_blank, trimmed_body

FENCE = "```"
_CLOSING = f"\n{FENCE}"
_FENCE_LINE = re.compile(rf"^[ \t]*{FENCE}[^`\n]*$", re.MULTILINE)
_LANGUAGE = re.compile(rf"{FENCE}[\w+#.-]{{0,20}}")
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
    if _open_fence(text[:end]) and end > MAX_BODY - len(_CLOSING):
        end, start = _boundary(text, MAX_BODY - len(_CLOSING))
    if fence := _open_fence(text[:end]):
        return text[:end] + _CLOSING, f"{fence}\n{text[start:]}"
    return text[:end], text[start:]


def _boundary(text: str, room: int) -> tuple[int, int]:
    """Where the first part ends and the rest starts: between lines, or else words, or else whole characters."""
    for separator in "\n ":
        if (at := text.rfind(separator, room // 4, room + 1)) >= 0:
            return at, at + 1
    at = max(match.start() for match in _GRAPHEME.finditer(text, 0, room + 1))
    return (at, at) if at >= room // 4 else (room, room)


def _open_fence(text: str) -> str | None:
    """The opening of the fence that the text ends in, with its language."""
    lines = _FENCE_LINE.findall(text)
    return _LANGUAGE.findall(lines[-1])[0] if len(lines) % 2 else None
