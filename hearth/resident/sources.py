"""What a task retrieved, and the check of its citations."""

import asyncio
import re
from collections.abc import Iterable
from typing import Any, Literal

from hearth.client import NotFound, Place
from hearth.models.shapes import MessageText
from hearth.resident.home import Home
from hearth.resident.records import Source, Task

Standing = Literal["unchanged", "edited", "deleted"]
Shown = dict[str, Any]

_CITATION = re.compile(r" ?\[\s?(S\d+(?:[,; ]+S?\d+)*)\s?\]", re.IGNORECASE)
# A model's imitations of what only this code may write.
_FOOTNOTE = re.compile(r"(?:^| |(?<=[.,;:!?]))(?:\[\d+\])+", re.MULTILINE)
_SOURCE_LIST = re.compile(
    r"^[^\w\n]*(?:sources?|references)[^\w\n]*(?::.*|$)(?:\n+[^\w\n]*S?\d.*|\n[-*].*)*", re.I | re.M
)


def _version_of(message: MessageText) -> str:
    return message.edited_at.isoformat() if message.edited_at else ""


async def standing_of(home: Home, source: Source, audience: Place) -> Standing:
    """What this audience can no longer read counts as deleted."""
    version: str | None = source.version
    if source.kind == "note":
        note = (await home.notes_for(audience)).get(source.ref)
        version = note.version.decode() if note else None
    elif source.kind == "message":
        try:
            message = await home.client.message(int(source.ref))
        except NotFound:
            return "deleted"
        readable = message.author and await home.audiences.may_read(audience, message)
        version = _version_of(message) if readable else None
    return "deleted" if version is None else "unchanged" if version == source.version else "edited"


async def standings_of(home: Home, sources: Iterable[Source], audience: Place) -> list[Standing]:
    return await asyncio.gather(*(standing_of(home, source, audience) for source in sources))


def listing(sources: list[Source], standings: list[Standing]) -> str:
    marks = ["" if standing == "unchanged" else f"({standing} since) " for standing in standings]
    return "\n".join(f"[{n + 1}] {marks[n]}{source.label}" for n, source in enumerate(sources))


class Sources:
    """All that the model is shown of Hearth or the library passes through here, and so through the audience rule."""

    def __init__(self, home: Home, task: Task) -> None:
        self._home, self._task = home, task
        self.retrieved = home.store.sources.where("task_id = ?", task.id)

    async def show(self, messages: Iterable[MessageText]) -> list[Shown]:
        shown = []
        for message in messages:
            if (author := message.author) and await self._home.audiences.may_read(self._task.place, message):
                channel = await self._home.audiences.channel(message.channel_id)
                about = (
                    f"Message by {author.username}{' (agent)' if author.kind == 'agent' else ''} "
                    f"in {f'#{channel.name}' if channel else 'this conversation'}, {message.created_at:%Y-%m-%d}"
                )
                label = self.add("message", str(message.id), _version_of(message), f"{about}: {self._link(message)}")
                shown.append({"source": label, "about": about, "text": message.body})
        return shown

    async def show_note(self, path: str, start: int, length: int) -> Shown:
        library, note = self._home.library, (await self._home.notes_for(self._task.place)).get(path)
        if not (library and note):
            raise NotFound("The library has no such note.")
        about = f"Note {path}{' (written by an agent)' if await asyncio.to_thread(library.by_agent, path) else ''}"
        shown = {"source": self.add("note", path, note.version.decode(), about), "path": path}
        more = {"next_offset": start + length} if start + length < len(note.text) else {}
        return shown | {"text": note.text[start : start + length]} | more

    def add(self, kind: Literal["message", "note", "feed"], ref: str, version: str, label: str, text: str = "") -> str:
        """What the model cites it by."""
        source = next(
            (each for each in self.retrieved if (each.kind, each.ref, each.version) == (kind, ref, version)), None
        )
        if source is None:
            number = len(self.retrieved) + 1
            source = Source(
                task_id=self._task.id, number=number, kind=kind, ref=ref, version=version, label=label, text=text
            )
            self.retrieved.append(self._home.store.sources.add(source))
        return f"S{source.number}"

    def named(self, labels: str) -> list[Source]:
        """Those of the labels in this text that the task did retrieve."""
        numbers = dict.fromkeys(int(digits[:9]) for digits in re.findall(r"\d+", labels))
        return [self.retrieved[number - 1] for number in numbers if 0 < number <= len(self.retrieved)]

    async def cite(self, answer: str) -> tuple[str, list[Source]]:
        """The answer as it is posted, and its sources."""
        named = self.named(" ".join(_CITATION.findall(answer)))
        standings = await standings_of(self._home, named, self._task.place)
        kept = [pair for pair in zip(named, standings, strict=True) if pair[1] != "deleted"]
        del kept[self._home.profile.settings.limits.sources :]
        sources = [source for source, _ in kept]

        def renumber(citation: re.Match[str]) -> str:
            marks = "".join(f"[{sources.index(each) + 1}]" for each in self.named(citation[1]) if each in sources)
            return marks and f" {marks}"

        text = _CITATION.sub(renumber, _FOOTNOTE.sub("", _SOURCE_LIST.sub("", answer))).strip()
        return (f"{text}\n\nSources:\n{listing(sources, [each for _, each in kept])}" if kept else text), sources

    def _link(self, message: MessageText) -> str:
        parts = {
            "servers": message.server_id,
            "channels": message.channel_id,
            "conversations": message.conversation_id,
            "threads": message.parent_id,
            "messages": message.id,
        }
        return self._home.url + "".join(f"/{name}/{id}" for name, id in parts.items() if id)
