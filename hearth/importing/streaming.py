"""Reading JSON files of any size, a piece at a time. Whatever is wrong with one becomes a sentence that names it."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import accumulate, chain
from typing import IO, Any

import ijson

from hearth.importing.files import UNREADABLE, File, unreadable
from hearth.markup.parts import Json
from hearth.models.errors import Invalid

MAX_ENTRY_BYTES = 8_000_000
MAX_DEPTH = 64  # ijson's memory grows with the square of the depth.
PIECE_BYTES = 65536
HEADER_PIECE_BYTES = 1024

Advance = Callable[[int], object]

_MAY_BE_IN_ESCAPE = b"\\u0123456789abcdefABCDEF"
# Group 1 is what may stay. The rest is a null character or half of an emoji, which Postgres can't store.
_ESCAPES = re.compile(
    rb"(\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})|\\ud[89a-f][0-9a-f]{2}|\\u0000", re.IGNORECASE
)
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_DEPTH_STEPS = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}


class _Source:
    """What ijson reads: UTF-8 with no byte-order mark, within the limits, and with only text that can be stored."""

    def __init__(self, name: str, raw: IO[bytes], advance: Advance) -> None:
        self._name, self._raw, self._advance = name, raw, advance
        start = raw.read(HEADER_PIECE_BYTES)
        advance(len(start))
        self._decode = codecs.getincrementaldecoder(json.detect_encoding(start))().decode
        self._held = self._decode(start).encode()
        self.first_byte = self._held.lstrip()[:1]
        self.entry_bytes = self._depth = 0
        self._in_string = False

    def read(self, size: int) -> bytes:
        piece = b""
        while size and not piece:
            more = self._raw.read(size)
            self._advance(len(more))
            self.entry_bytes += len(more)
            if self.entry_bytes > MAX_ENTRY_BYTES:
                raise Invalid(f"{self._name!r} has an entry of over {MAX_ENTRY_BYTES // 10**6} MB, as no export has.")
            whole = self._held + self._decode(more, not more).encode()
            piece = whole.rstrip(_MAY_BE_IN_ESCAPE) if more else whole  # No escape is cut in two.
            self._held = whole[len(piece) :]
            if not more:
                break
        self._check_depth(piece)
        return _ESCAPES.sub(lambda match: match[1] or b"", piece)

    def _check_depth(self, piece: bytes) -> None:
        marks = piece.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_STRUCTURE)
        between_quotes = marks.replace(b'""', b"").split(b'"')
        brackets = b"".join(between_quotes[self._in_string :: 2])
        depths = list(accumulate(chain([self._depth], map(_DEPTH_STEPS.__getitem__, brackets))))
        if max(depths) > MAX_DEPTH:
            raise Invalid(f"{self._name!r} is nested over {MAX_DEPTH} levels deep, as no export is.")
        self._depth = depths[-1]
        self._in_string ^= len(between_quotes) % 2 == 0


@contextmanager
def _opened(file: File, advance: Advance) -> Iterator[_Source]:
    try:
        with file.open() as raw:
            yield _Source(file.name, raw, advance)
    except UnicodeError:
        raise Invalid(f"{file.name!r} is damaged, or was saved in an encoding other than UTF-8.") from None
    except (*UNREADABLE, ijson.JSONError) as error:
        raise unreadable(file.name, error) from None


def read_list(file: File, key: str | None, take: Callable[[Json], object], advance: Advance = lambda _: None) -> None:
    """Call `take` with each entry of the list that the file is, or that it has under `key`."""
    with _opened(file, advance) as source:
        if key is None and source.first_byte not in b"[":
            raise Invalid(f"{file.name!r} is not the list that an export has under that name.")
        for number, entry in enumerate(ijson.items(source, f"{key}.item" if key else "item", buf_size=PIECE_BYTES), 1):
            source.entry_bytes = 0
            try:
                take(entry)
            except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError):
                raise Invalid(f"Entry {number:,} of {file.name!r} is not as an export has it.") from None


def events(file: File) -> Iterator[tuple[str, str, Any]]:
    """The path, kind and value of each token, for reading only a file's start."""
    with _opened(file, lambda _: None) as source:
        yield from ijson.parse(source, buf_size=HEADER_PIECE_BYTES)
