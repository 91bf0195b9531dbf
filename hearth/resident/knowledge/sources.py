"""What a task retrieved, and the check of its citations."""

import asyncio
import re
from collections.abc import Iterable
from typing import Any, Literal

from hearth.client import NotFound, Place
from hearth.models.shapes import MessageText
from hearth.resident.resident import Resident
from hearth.resident.state.records import Source, Task

SourceStatus = Literal["unchanged", "edited", "deleted"]
Shown = dict[str, Any]

_CITATION = re.compile(r" ?\[\s?(S\d+(?:[,; ]+S?\d+)*)\s?\]", re.IGNORECASE)
# Only this module writes footnotes and lists of sources, so any that the model writes are removed.
_FOOTNOTE = re.compile(r"(?:^| |(?<=[.,;:!?]))(?:\[\d+\])+", re.MULTILINE)
_SOURCE_LIST = re.compile(
    r"^[^\w\n]*(?:sources?|references)[^\w\n]*(?::.*|$)(?:\n+[^\w\n]*S?\d.*|\n[-*].*)*", re.I | re.M
)


def _version_of(message: MessageText) -> str:
    return message.edited_at.isoformat() if message.edited_at else ""


async def status_of(resident: Resident, source: Source, readers: Place) -> SourceStatus:
    """A source that these readers can no longer read counts as deleted."""
    version: str | None = source.version
    if source.kind == "note":
        note = (await resident.notes_for(readers)).get(source.ref)
        version = note.version.decode() if note else None
    elif source.kind == "message":
        try:
            message = await resident.client.message(int(source.ref))
        except NotFound:
            return "deleted"
        readable = message.author and await resident.visibility.may_read(readers, message)
        version = _version_of(message) if readable else None
    return "deleted" if version is None else "unchanged" if version == source.version else "edited"


async def statuses_of(resident: Resident, sources: Iterable[Source], readers: Place) -> list[SourceStatus]:
    return await asyncio.gather(*(status_of(resident, source, readers) for source in sources))


def listing(sources: list[Source], statuses: list[SourceStatus]) -> str:
    marks = ["" if status == "unchanged" else f"({status} since) " for status in statuses]
    return "\n".join(f"[{n + 1}] {marks[n]}{source.label}" for n, source in enumerate(sources))


class Sources:
    """A task's sources. Every message and note shown to the model passes its check of visibility."""

    def __init__(self, resident: Resident, task: Task) -> None:
        self._resident, self._task = resident, task
        self.retrieved = resident.store.sources.where("task_id = ?", task.id)

    async def show(self, messages: Iterable[MessageText]) -> list[Shown]:
        shown = []
        for message in messages:
            if (author := message.author) and await self._resident.visibility.may_read(self._task.place, message):
                channel = await self._resident.visibility.channel(message.channel_id)
                about = (
                    f"Message by {author.username}{' (agent)' if author.kind == 'agent' else ''} "
                    f"in {f'#{channel.name}' if channel else 'this conversation'}, {message.created_at:%Y-%m-%d}"
                )
                label = self.add("message", str(message.id), _version_of(message), f"{about}: {self._link(message)}")
                shown.append({"source": label, "about": about, "text": message.body})
        return shown

    async def show_note(self, path: str, start: int, length: int) -> Shown:
        library, note = self._resident.library, (await self._resident.notes_for(self._task.place)).get(path)
        if not (library and note):
            raise NotFound("The library has no such note.")
        about = f"Note {path}{' (written by an agent)' if await asyncio.to_thread(library.by_agent, path) else ''}"
        shown = {"source": self.add("note", path, note.version.decode(), about), "path": path}
        more = {"next_offset": start + length} if start + length < len(note.text) else {}
        return shown | {"text": note.text[start : start + length]} | more

    def add(self, kind: Literal["message", "note", "feed"], ref: str, version: str, label: str, text: str = "") -> str:
        """Record a source unless it is known already, and return its label, such as `S3`."""
        source = next(
            (each for each in self.retrieved if (each.kind, each.ref, each.version) == (kind, ref, version)), None
        )
        if source is None:
            number = len(self.retrieved) + 1
            source = Source(
                task_id=self._task.id, number=number, kind=kind, ref=ref, version=version, label=label, text=text
            )
            self.retrieved.append(self._resident.store.sources.add(source))
        return f"S{source.number}"

    def named(self, labels: str) -> list[Source]:
        """The sources whose labels appear in this text. Labels that the task never retrieved are ignored."""
        numbers = dict.fromkeys(int(digits[:9]) for digits in re.findall(r"\d+", labels))
        return [self.retrieved[number - 1] for number in numbers if 0 < number <= len(self.retrieved)]

    async def cite(self, answer: str) -> tuple[str, list[Source]]:
        """Check and renumber the answer's citations. Returns the text to post, and the sources that it cites."""
        named = self.named(" ".join(_CITATION.findall(answer)))
        statuses = await statuses_of(self._resident, named, self._task.place)
        kept = [pair for pair in zip(named, statuses, strict=True) if pair[1] != "deleted"]
        del kept[self._resident.profile.settings.limits.sources :]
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
        return self._resident.url + "".join(f"/{name}/{id}" for name, id in parts.items() if id)
