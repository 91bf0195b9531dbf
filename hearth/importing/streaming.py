"""Reading JSON files of any size, a piece at a time. Whatever is wrong with one becomes a sentence that names it."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from itertools import accumulate, chain
from typing import IO, Any

import ijson
import orjson

from hearth.importing.files import UNREADABLE, File, unreadable
from hearth.markup.parts import Json
from hearth.models.errors import Invalid

MAX_ENTRY_BYTES = 8_000_000
MAX_DEPTH = 64  # ijson's memory grows with the square of the depth.
PIECE_BYTES = 65536
HEADER_PIECE_BYTES = 1024

Advance = Callable[[int], object]

_FAULTS = (*UNREADABLE, UnicodeError, ijson.JSONError, orjson.JSONDecodeError)
_MAY_BE_IN_ESCAPE = b"\\u0123456789abcdefABCDEF"
# Group 1 is what may stay. The rest is a null character or half of an emoji, which Postgres can't store.
_ESCAPES = re.compile(rb"\\(?:(\\|u[dD][89abAB]..\\u[dD][c-fC-F]..)|u[dD][89a-fA-F]..|u0000)")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_DEPTH_STEPS = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}


def _storable(text: bytes) -> bytes:
    return _ESCAPES.sub(lambda match: match[0] if match[1] else b"", text)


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
            end = len(whole.rstrip(_MAY_BE_IN_ESCAPE) if more else whole)  # No escape is cut in two.
            piece, self._held = _storable(whole[:end]), whole[end:]
            if not more:
                break
        self._check_depth(piece)
        return piece

    def _check_depth(self, piece: bytes) -> None:
        marks = piece.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_STRUCTURE)
        between_quotes = marks.replace(b'""', b"").split(b'"')
        brackets = b"".join(between_quotes[self._in_string :: 2])
        depths = list(accumulate(chain([self._depth], map(_DEPTH_STEPS.__getitem__, brackets))))
        if max(depths) > MAX_DEPTH:
            raise Invalid(f"{self._name!r} is nested over {MAX_DEPTH} levels deep, as no export is.")
        self._depth = depths[-1]
        self._in_string ^= len(between_quotes) % 2 == 0


def read_list(file: File, key: str | None, take: Callable[[Json], object], advance: Advance = lambda _: None) -> None:
    """Call `take` with each entry of the list that the file is, or that it has under `key`."""
    # Slack has a file for each day of each channel, and setting a stream up would take longer than reading one.
    is_small = key is None and file.size <= PIECE_BYTES
    try:
        with file.open() as raw:
            entries = _whole(file, raw, advance) if is_small else _streamed(file, raw, key, advance)
            for number, entry in enumerate(entries, 1):
                try:
                    take(entry)
                except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError):
                    raise Invalid(f"Entry {number:,} of {file.name!r} is not as an export has it.") from None
    except _FAULTS as error:
        raise _refusal(file, error) from None


def _whole(file: File, raw: IO[bytes], advance: Advance) -> list[Json]:
    content = raw.read(file.size)
    advance(len(content))
    entries = orjson.loads(_storable(content.decode(json.detect_encoding(content)).encode()))
    if not isinstance(entries, list):
        raise _no_list(file)
    return entries


def _streamed(file: File, raw: IO[bytes], key: str | None, advance: Advance) -> Iterator[Json]:
    source = _Source(file.name, raw, advance)
    if key is None and source.first_byte not in b"[":
        raise _no_list(file)
    for entry in ijson.items(source, f"{key}.item" if key else "item", buf_size=PIECE_BYTES):
        source.entry_bytes = 0
        yield entry


def events(file: File) -> Iterator[tuple[str, str, Any]]:
    """The path, kind and value of each token, for reading only a file's start."""
    try:
        with file.open() as raw:
            yield from ijson.parse(_Source(file.name, raw, lambda _: None), buf_size=HEADER_PIECE_BYTES)
    except _FAULTS as error:
        raise _refusal(file, error) from None


def _no_list(file: File) -> Invalid:
    return Invalid(f"{file.name!r} is not the list that an export has under that name.")


def _refusal(file: File, error: Exception) -> Invalid:
    if isinstance(error, UnicodeError):
        return Invalid(f"{file.name!r} is damaged, or was saved in an encoding other than UTF-8.")
    return unreadable(file.name, error)
