"""The model's tools. Their docstrings are the descriptions that the model reads."""

import asyncio
import re
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import wraps
from typing import Annotated, Any

from pydantic import Field
from pydantic_ai import RunContext, Tool

from hearth.client import Invalid, NotFound
from hearth.models.shapes import Message
from hearth.models.text import Body
from hearth.resident.changes import Changes
from hearth.resident.knowledge import memory
from hearth.resident.knowledge.sources import Shown, Sources
from hearth.resident.policy.access import Declined, permit
from hearth.resident.policy.visibility import thread_of, top_of
from hearth.resident.resident import Resident
from hearth.resident.state.records import Task

MAX_WORDS, MAX_FOUND, MAX_NOTES = 4, 15, 8
EXCERPT, PAGE = 600, 6000


@dataclass
class Work:
    resident: Resident
    task: Task
    sources: Sources
    changes: Changes


Context = RunContext[Work]


def _words(text: str) -> list[str]:
    """The longest few words of the text, since long words narrow a search the most."""
    words = dict.fromkeys(word[:100] for word in re.findall(r"\w[\w.-]*\w", text.casefold()))
    return sorted(words, key=len, reverse=True)[:MAX_WORDS]


async def search_history(context: Context, words: str) -> list[Shown]:
    """Find chat messages that contain any of up to four key words, best first. A word's stem finds all its forms."""
    work, place = context.deps, context.deps.task.place
    answers = await asyncio.gather(
        *(work.resident.client.search(word, server=place.server_id) for word in _words(words))
    )
    asked = {each.message_id for each in work.resident.store.instructions.where("task_id = ?", work.task.id)}
    found: dict[int, Message] = {}
    scores: Counter[int] = Counter()
    for answer in answers:
        for message in (each.message for each in answer):
            if message.id not in asked and await work.resident.visibility.may_read(place, message):
                found[message.id] = message
                scores[message.id] += 100 - len(answer)  # A rare word counts for more.
    best = sorted(found, key=lambda id: (scores[id], id), reverse=True)[:MAX_FOUND]
    return await work.sources.show(found[id] for id in best)


async def read_around(context: Context, source: str) -> list[Shown]:
    """Read the talk around a message, given its source label such as S3: its thread, and its neighbours."""
    work, client = context.deps, context.deps.resident.client
    ids = [int(each.ref) for each in work.sources.named(source) if each.kind == "message"]
    if not ids:
        raise NotFound("That isn't the label of a message that you have seen.")
    thread = thread_of(await client.message(ids[0]))
    feed, anchor = thread.model_copy(update={"parent_id": None}), thread.parent_id or ids[0]
    pages = [client.page(feed, before=anchor + 1, limit=6), client.page(feed, after=anchor, limit=5)]
    if thread.parent_id:
        pages.insert(1, client.page(thread, limit=30))
    return await work.sources.show(each for page in await asyncio.gather(*pages) for each in page.messages)


async def read_channel(context: Context, channel: str) -> list[Shown]:
    """Read the latest 30 messages of the channel with this name."""
    work = context.deps
    named = await work.resident.visibility.channel_named(channel, work.task.place)
    return await work.sources.show((await work.resident.client.page(named, limit=30)).messages)


async def search_library(context: Context, words: str) -> list[Shown] | list[str]:
    """Find notes in the library by up to four key words. With no words, list their paths."""
    work, wanted = context.deps, _words(words)
    notes = await work.resident.notes_for(work.task.place)
    if not wanted:
        return sorted(notes)[:200]

    def rank() -> list[tuple[int, str, int]]:
        ranked = []
        for path, note in notes.items():
            text = note.text.casefold()
            if hits := [text.find(word) for word in wanted if word in text or word in path.casefold()]:
                ranked.append((-len(hits), path, max(0, hits[0] - EXCERPT // 4)))
        return sorted(ranked)[:MAX_NOTES]

    return [await work.sources.show_note(path, start, EXCERPT) for _, path, start in await asyncio.to_thread(rank)]


async def read_note(context: Context, path: str, offset: Annotated[int, Field(ge=0)] = 0) -> Shown:
    """Read a note of the library, from this character on."""
    return await context.deps.sources.show_note(path.strip(), offset, PAGE)


async def recall(context: Context, words: str) -> list[Shown]:
    """Look up remembered facts by key words. With no words, the newest."""
    work = context.deps
    return [
        {
            "fact": fact.text,
            "sources": [work.sources.add(each.kind, each.ref, each.version, each.label) for each in sources],
            "sources_edited_since": "edited" in statuses,
        }
        for fact, sources, statuses in await memory.recall(work.resident, work.task.place, _words(words))
    ]


async def remember(
    context: Context, fact: Annotated[str, Field(min_length=1, max_length=500)], sources: list[str]
) -> str:
    """Remember a fact for later tasks, with the labels of the sources that state it. This is a change."""
    work = context.deps
    ids = [source.id for source in work.sources.named(" ".join(sources))]
    if not ids:
        raise Invalid("A fact needs the label of a source that you have seen, such as S3.")
    return await work.changes.propose(work.task, "remember", "remember this fact.", text=fact, sources=ids)


async def write_note(context: Context, path: str, text: Annotated[str, Field(min_length=1, max_length=PAGE)]) -> str:
    """Create a note in the library, or replace the whole of one. This is a change."""
    work, path = context.deps, path.strip()
    (await work.resident.library_to_change(work.task.place)).check_path(path)
    note = (await work.resident.notes_for(work.task.place)).get(path)
    if note and note.text == text:
        return "The note says exactly that already."
    summary = f"{'replace all of' if note else 'create'} the note {path} with this text."
    replaces = note.version.decode() if note else None
    return await work.changes.propose(work.task, "write_note", summary, path=path, text=text, replaces=replaces)


async def post_message(context: Context, channel: str, text: Body) -> str:
    """Post at the top level of a channel, when asked to. Your answer is posted without it. This is a change."""
    work = context.deps
    named = await work.resident.visibility.channel_named(channel, work.task.place)
    if not await work.resident.visibility.may_read(top_of(named), work.task.place):
        raise Declined("What is said in a private channel stays there.")
    text, _ = await work.sources.cite(text)
    return await work.changes.propose(work.task, "post_message", f"post in #{named.name}.", channel=named.id, text=text)


def _guarded(tool: Callable[..., Awaitable[object]]) -> Tool[Work]:
    @wraps(tool)
    async def call(context: Context, *given: Any, **named: Any) -> object:
        permit(context.deps.resident.profile, context.deps.task.owner_id, "read")  # This refusal ends the run.
        try:
            return await tool(context, *given, **named)
        except (Declined, NotFound, Invalid) as reason:
            return {"refused": str(reason)}

    return Tool(call, takes_ctx=True, sequential=True)


_READS = [_guarded(tool) for tool in (search_history, read_around, read_channel, recall)]
_CHANGES = [_guarded(tool) for tool in (remember, post_message)]
_LIBRARY_READS = [_guarded(tool) for tool in (search_library, read_note)]
_LIBRARY_CHANGES = [_guarded(write_note)]


def tools_for(work: Work) -> list[Tool[Work]]:
    """The tools that this owner can use in this place. Each tool still checks permission when it runs."""
    library = work.resident.library_for(work.task.place) is not None
    changes = permit(work.resident.profile, work.task.owner_id, "read").tier == "change"
    return _READS + _LIBRARY_READS * library + (_CHANGES + _LIBRARY_CHANGES * library) * changes
