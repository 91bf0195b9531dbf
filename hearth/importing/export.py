"""What an export holds, in terms that suit either service. Its ids are called keys here, to tell them from Hearth's."""

import re
import sqlite3
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import NamedTuple

import orjson

from hearth.core.ids import SECOND, time_of
from hearth.importing.report import LeftOut
from hearth.models.errors import Invalid
from hearth.models.text import is_blank

POSTS_AT_ONCE = 1000

# No text has a null character, so those can mark where a name goes once it has been chosen.
_NAME_SLOT = re.compile("\0([@#])([^\0]*)\0")

_SCHEMA = """
    pragma journal_mode = off;
    pragma cache_size = -32000;
    create table posts (
        key text unique, channel, at, author, text, thread, answers, edited, pinned, reactions, left_out
    );
"""
# Where files overlap, a copy with content wins, then the later edit, and then the file that was read later.
_ADD = """
    insert into posts values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) on conflict (key) do update
    set (channel, at, author, text, thread, answers, edited, pinned, reactions, left_out) =
        (excluded.channel, excluded.at, excluded.author, excluded.text, excluded.thread, excluded.answers,
         excluded.edited, excluded.pinned, excluded.reactions, excluded.left_out)
    where excluded.text is not null and coalesce(excluded.edited, 0) >= coalesce(edited, 0)
"""


@dataclass(frozen=True, slots=True)
class Person:
    username: str
    display_name: str
    is_bot: bool = False
    has_left: bool = False


@dataclass
class Channel:
    name: str
    topic: str = ""
    category: str = ""
    private: bool = False
    member_keys: list[str] = field(default_factory=list)


class Post(NamedTuple):
    """One entry of an export. It may become several messages, or none."""

    key: str
    channel: str
    at: int
    """In microseconds, as `edited` is."""
    author: str
    text: str
    thread: str | None = None
    """The key of the post that opens its thread."""
    answers: str | None = None
    """The key of the post that it replies to inline."""
    edited: int | None = None
    pinned: bool = False


Reaction = tuple[int, str]
"""A place in the palette, and a person's key."""


def person_slot(key: str) -> str:
    return f"\0@{key}\0"


def channel_slot(key: str) -> str:
    return f"\0#{key}\0"


def fill_slots(text: str, name_of: Callable[[str, str], str]) -> str:
    """`name_of` gets `@` or `#`, and the key."""
    return _NAME_SLOT.sub(lambda slot: name_of(slot[1], slot[2]), text) if "\0" in text else text


def attachment_line(name: str, address: str) -> str:
    return " ".join(filter(None, ["Attachment:", name, address]))


class Export:
    """Posts are kept in a temporary SQLite file, which sorts them and drops repeats in a fixed amount of memory."""

    def __init__(self) -> None:
        self.origin = ""
        """The service and the community's id there."""
        self.name = ""
        self.channels: dict[str, Channel] = {}
        self.people: dict[str, Person] = {}
        self.titles: dict[str, str] = {}
        """Of threads."""
        self.other_files: list[str] = []
        self.db = sqlite3.connect("")  # The file has no name, so not even a crash leaves it behind.
        self.db.executescript(_SCHEMA)
        self._waiting: list[tuple[object, ...]] = []
        self._now = time.time_ns() // 1000

    def close(self) -> None:
        self.db.close()

    def add(self, post: Post, reactions: Collection[Reaction], left_out: dict[LeftOut, int]) -> None:
        """`left_out` counts the parts of the post that Hearth can't keep."""
        if is_blank(post.text):
            self.leave_out(post.key, LeftOut.EMPTY)
            return
        # The clock will give that id to something else.
        if post.at > self._now:
            raise Invalid(f"A message is dated {time_of(post.at):%Y-%m-%d %H:%M} UTC; check this machine's clock.")
        if post.at < SECOND or not 0 <= (post.edited or 0) <= 2 * self._now:
            raise ValueError
        self._keep((*post, _json(sorted(set(reactions))) if reactions else None, _json(left_out)))

    def leave_out(self, key: str, kind: LeftOut) -> None:
        self._keep((key, *[None] * 9, _json({kind: 1})))

    def _keep(self, row: tuple[object, ...]) -> None:
        self._waiting.append(row)
        if len(self._waiting) >= POSTS_AT_ONCE:
            self.flush()

    def flush(self) -> None:
        self.db.executemany(_ADD, self._waiting)
        self._waiting.clear()

    def count_left_out(self) -> Counter[LeftOut]:
        counts = Counter[LeftOut]()
        for kinds, posts in self.db.execute(
            "select left_out, count(*) from posts where left_out is not null group by 1"
        ):
            counts.update({LeftOut(kind): count * posts for kind, count in orjson.loads(kinds).items()})
        for key, title in self.titles.items():
            for [text] in self.db.execute("select text from posts where key = ? and text is not null", [key]):
                counts[LeftOut.THREAD_NAMES] += title not in text
        return counts


def tally() -> dict[LeftOut, int]:
    return defaultdict(int)


def _json(value: object) -> bytes | None:
    return orjson.dumps(value, option=orjson.OPT_NON_STR_KEYS) if value else None
