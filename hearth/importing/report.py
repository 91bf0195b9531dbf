"""What came in, and what didn't."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from enum import Enum

Progress = Callable[[str, int], AbstractContextManager[Callable[[int], object]]]
"""Takes a stage's name and size, and yields the function that advances it."""

FILES_NAMED = 5


class Kept(Enum):
    MESSAGES = "messages"
    REPLIES = "of them in threads"
    BY_BOTS = "of them by bots"
    UNDER_BOTS = "of them in threads under bots' posts"
    SPLIT = "of them split, being too long"
    REACTIONS = "reactions"
    PINS = "pins"
    CHANNELS = "channels"
    PRIVATE = "of them private"
    PEOPLE = "people"
    BOTS = "bots"


class LeftOut(Enum):
    KNOWN = "messages that were imported before"
    DIRECT = "direct messages"
    PRIVATE_THREADS = "messages in private threads"
    UNLISTED = "messages in folders that the export lists no channel for"
    DELETED_CHANNELS = "messages in channels that have been deleted here"
    JOINS = "joins and leaves"
    NOTICES = "other notices, such as of pins and calls"
    DELETED = "deleted messages and earlier versions"
    EMPTY = "messages with no content"
    OTHER_REACTIONS = "reactions outside Hearth's six"
    NAMELESS_REACTIONS = "reactions where the file doesn't say who reacted"
    PREVIEWS = "link previews"
    LOST_FILES = "attachments that were deleted or hidden"
    THREAD_NAMES = "names of threads that start from a message"
    PINS = "pins past a channel's limit"
    EMPTY_CHANNELS = "empty channels past a server's limit"
    FILES = "other files"


@dataclass
class Report:
    server_id: int
    server_name: str
    owner_name: str
    is_top_up: bool
    is_dry_run: bool
    kept: Counter[Kept] = field(default_factory=Counter)
    left_out: Counter[LeftOut] = field(default_factory=Counter)
    private: list[str] = field(default_factory=list)
    renamed: list[tuple[str, str]] = field(default_factory=list)
    other_files: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        # `repr` keeps the names that others chose from steering the terminal.
        server = f"the {'' if self.is_top_up else 'new '}server {self.server_name!r}, owned by {self.owner_name}"
        if self.is_dry_run:
            yield f"A dry run: nothing was changed. An import would {'top up' if self.is_top_up else 'make'} {server}."
        else:
            yield f"{'Topped up' if self.is_top_up else 'Made'} {server}."
        yield "\nComing in:" if self.is_dry_run else "\nCame in:"
        yield from (_count(self.kept[kind], kind) for kind in Kept if self.kept[kind] or kind is Kept.MESSAGES)
        if +self.left_out:
            yield "\nLeft out:"
            yield from (_count(self.left_out[kind], kind) for kind in LeftOut if self.left_out[kind])
        if self.other_files:
            named = sorted(self.other_files, key=lambda name: not name.lower().endswith(".json"))[:FILES_NAMED]
            yield from (f"{'':14}{name!r}" for name in named)
        if self.renamed:
            yield "\nRenamed channels:"
            yield from (f"  {old!r} is {new}" for old, new in self.renamed)
        yield from (f"\n{sentence}" for sentence in self._advice())

    def _advice(self) -> Iterator[str]:
        if self.private:
            yield f"Private channels: {', '.join(self.private)}. The owner sees them all, and can add people."
        if self.kept[Kept.BY_BOTS]:
            yield (
                "Bots' posts, and the threads under them, are hidden. To show them, the owner ticks “Allow agents”, "
                "and then each person who wants them ticks “Show agent activity”."
            )
        if self.kept[Kept.PEOPLE] and not self.is_dry_run:
            yield f"Nobody can sign in to the new accounts yet. For their links: hearth claim-links {self.server_id}"


def _count(count: int, kind: Kept | LeftOut) -> str:
    return f"{count:>11,} {'  ' if kind.value.startswith('of them') else ''}{kind.value}"
