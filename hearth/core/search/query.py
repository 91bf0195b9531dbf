"""Reading what was typed into a word search."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from hearth.core.ids import id_at
from hearth.models.errors import Invalid
from hearth.models.requests import WordSearch
from hearth.models.text import MAX_WORD_SEARCH, loose

_PARTS = re.compile(r"(from|in|before|after):\s*(\S*)|\S+")
# A comma with no space after it, as Chinese and Japanese are typed, and a mark with a space before it, as in French.
_BETWEEN_WORDS = re.compile(r"(?<=[^\W_])[,、。](?=[^\W\d_])|(?<=\S)\s+[-\u2013\u2014?!:;](?!\S)")
_DATE = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_EXAMPLES = {"from": "from:ana", "in": "in:general", "before": "before:2026-01-31", "after": "after:2026-01-31"}
# The punctuation of a sentence around a word. The rest is part of it, as in `c++`, `.env` and `--force`.
_QUOTES = "\"'`“”„«»「」『』"
_OPENING, _CLOSING = _QUOTES + "([¿¡", _QUOTES + ")].,;:!?、。"


@dataclass
class Query:
    """A message must have all the words, be by any of the authors, and be in any of the channels or conversations."""

    before_id: int
    after_id: int = 0
    words: list[str] = field(default_factory=list)
    authors: list[str] = field(default_factory=list)
    channels: list[str] = field(default_factory=list)
    partners: list[str] = field(default_factory=list)
    """The names of the others in conversations."""


def parse(asked: WordSearch, own_name: str) -> Query:
    # `loose` spells a few characters out at length, so the limit holds for both forms.
    if len(asked.q) > MAX_WORD_SEARCH or not 0 < len(typed := loose(asked.q).strip()) <= 2 * MAX_WORD_SEARCH:
        raise Invalid(f"Search for 1 to {MAX_WORD_SEARCH} characters.")
    query = Query(asked.bound)
    for part in _PARTS.finditer(_BETWEEN_WORDS.sub(" ", typed)):
        name, value = part[1], _bare(part[2] or "")
        if not name:
            query.words.append(_bare(part[0]))
        elif not value:
            raise Invalid(f"Finish the “{name}:” filter, as in {_EXAMPLES[name]}.")
        elif name == "from":
            query.authors.append(own_name.lower() if value == "me" else value.removeprefix("@"))
        elif name == "in" and value.startswith("@"):
            query.partners.append(value[1:])
        elif name == "in":
            query.channels.append(value.removeprefix("#"))
        elif name == "before":
            query.before_id = min(query.before_id, id_at(_midnight(name, value, asked.tz)))
        else:
            query.after_id = max(query.after_id, id_at(_midnight(name, value, asked.tz, days_later=1)) - 1)
    return query


def _bare(word: str) -> str:
    """Punctuation alone, such as `:)`, is searched for as it is."""
    bare = word.lstrip(_OPENING).rstrip(_CLOSING)
    return bare if any(each.isalnum() or not each.isascii() for each in bare) else word


def _midnight(name: str, typed: str, zone_name: str, days_later: int = 0) -> datetime:
    try:
        zone = ZoneInfo(zone_name)
    except (KeyError, ValueError, OSError):
        raise Invalid("Give tz as the name of a time zone, such as Europe/Paris.") from None
    try:
        year, month, day = map(int, found.groups() if (found := _DATE.fullmatch(typed)) else ())
        return datetime.combine(date(year, month, day) + timedelta(days_later), time(), zone)
    except (ValueError, OverflowError):
        raise Invalid(f"Write a real date as year-month-day, as in {_EXAMPLES[name]}.") from None
