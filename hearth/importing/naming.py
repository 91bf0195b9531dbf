"""Making valid names out of whatever the other service allowed."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import count

import regex
from anyascii import anyascii

from hearth.core.messages import inbox
from hearth.core.messages.inbox import Name
from hearth.core.servers.channels import GENERAL
from hearth.db.connection import DbConnection
from hearth.importing.export import Channel, Person
from hearth.models.shapes import Kind
from hearth.models.text import is_blank

MAX_NAME = 32
MIN_USERNAME = 3

_SYMBOLS = regex.compile(r"[^\p{L}\p{M}\p{N}\x20-\x7e]+")  # These would be spelled out, as 🎉 is `:tada:`.
_NOT_IN_A_LINE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")


def _spelled(name: str, allowed: str, filler: str) -> str:
    latin = anyascii(_SYMBOLS.sub(" ", name)).replace("'", "")
    return re.sub(f"[^{allowed}]+", filler, latin).strip(filler)[:MAX_NAME].rstrip(filler)


def channel_name(name: str) -> str:
    if re.fullmatch(f"[a-z0-9-]{{1,{MAX_NAME}}}", name):
        return name
    return _spelled(name, "A-Za-z0-9", "-").lower() or "channel"


def username(name: str) -> str:
    if re.fullmatch(f"[A-Za-z0-9_]{{{MIN_USERNAME},{MAX_NAME}}}", name):
        return name
    spelled = _spelled(name, "A-Za-z0-9", "_")
    return spelled if len(spelled) >= MIN_USERNAME else f"user_{spelled}".rstrip("_")


def line(text: str, max_length: int) -> str | None:
    """A display name, a category or a server's name."""
    cut = _NOT_IN_A_LINE.sub(" ", text).strip()[:max_length].rstrip()
    return None if is_blank(cut) else cut


def kind_of(person: Person) -> Kind:
    return "agent" if person.is_bot else "human"


def _numbered(name: str, joint: str) -> Iterator[str]:
    yield name
    for suffix in (f"{joint}{n}" for n in count(2)):
        yield name[: MAX_NAME - len(suffix)] + suffix


def name_channels(channels: Mapping[str, Channel], taken: Collection[str]) -> dict[str, str]:
    """By key. Public channels choose first, so that no gap in their numbers tells of a private one."""
    names, used = {}, set(taken)
    for key, channel in sorted(channels.items(), key=lambda item: _turn(item[1])):
        wanted = channel_name(channel.name)
        if channel.private and wanted == GENERAL:
            wanted = f"{GENERAL}-private"
        names[key] = next(name for name in _numbered(wanted, "-") if name not in used)
        used.add(names[key])
    return names


def _turn(channel: Channel) -> tuple[bool, bool]:
    return channel.private, channel_name(channel.name) != channel.name


async def name_people(db: DbConnection, people: Mapping[str, Person]) -> dict[str, str]:
    """By key, usernames that no account has now. Those whose names were valid choose first."""
    wanted = {key: Name(kind_of(person), username(person.username)) for key, person in people.items()}
    choices = {name: _numbered(name.key, "_") for name in wanted.values()}
    waiting = sorted(people, key=lambda key: wanted[key].key != people[key].username)
    names: dict[str, str] = {}
    used: dict[Kind, set[str]] = defaultdict(set)
    while waiting:
        tried = {key: next(choices[wanted[key]]) for key in waiting}
        for taken in await inbox.resolve(db, {Name(wanted[key].kind, name.lower()) for key, name in tried.items()}):
            used[taken.kind].add(taken.key)
        for key, name in tried.items():
            if name.lower() not in used[wanted[key].kind]:
                used[wanted[key].kind].add(name.lower())
                names[key] = name
        waiting = [key for key in waiting if key not in names]
    return names
