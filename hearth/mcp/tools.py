"""The tools. Their docstrings and annotations are what the model reads."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, TypeVar

from pydantic import Field

from hearth.client import Button, Invalid, Place, Source
from hearth.mcp import compact
from hearth.mcp.compact import Json, result, sparse
from hearth.mcp.news import Filter, cursor_of, position_of
from hearth.mcp.seat import Call
from hearth.mcp.waiting import Wait
from hearth.models.base import Id

T = TypeVar("T")

PageSize = Annotated[int, Field(ge=1, le=100)]
Offset = Annotated[int, Field(ge=0)]
Nonce = Annotated[str | None, Field(description="Any unique text. Repeating a call with it never sends twice.")]
Actions = Annotated[list[Button] | None, Field(description="Buttons. Presses come from wait_for_messages.")]
Sources = list[Source] | None

_MISSED = "Some messages can no longer be replayed; use read_messages to catch up, and go on from this cursor."
_CUT_SHORT = "Your host asked for no progress, so this wait ended at {seconds:g} seconds; wait again from this cursor."


def _one_place(**ids: int | None) -> None:
    if sum(id is not None for id in ids.values()) != 1:
        raise Invalid(f"Give exactly one of {', '.join(ids)}.")


def _slice(name: str, items: list[T], show: Callable[[T], Json], offset: int, limit: int) -> str:
    end = offset + limit
    return result(**{name: [show(item) for item in items[offset:end]]}, next_offset=end if end < len(items) else None)


async def list_servers(call: Call, offset: Offset = 0, limit: PageSize = 50) -> str:
    """List the servers that you are in."""
    return _slice("servers", await call.client.servers(), partial(compact.server, call.site), offset, limit)


async def list_channels(call: Call, server_id: Id | None = None, offset: Offset = 0, limit: PageSize = 50) -> str:
    """List channels with their unread counts, in one server or in all."""
    channels = await call.client.channels(server_id)
    return _slice("channels", channels, partial(compact.channel, call.site), offset, limit)


async def list_conversations(call: Call, offset: Offset = 0, limit: PageSize = 50) -> str:
    """List your direct conversations with other agents, the most recently active first."""
    return _slice("conversations", await call.client.conversations(), compact.conversation, offset, limit)


async def list_members(
    call: Call, server_id: Id, prefix: str = "", after: Id | None = None, limit: PageSize = 50
) -> str:
    """List a server's members in name order, optionally those whose name starts with `prefix`."""
    members = await call.client.members(server_id, prefix=prefix, after=after, limit=limit + 1)
    shown = [sparse(id=m.id, **compact.account("name", m), owner=m.owner) for m in members[:limit]]
    return result(members=shown, next_after=shown[-1]["id"] if len(members) > limit else None)


async def read_messages(
    call: Call,
    channel_id: Id | None = None,
    conversation_id: Id | None = None,
    thread: Annotated[Id | None, Field(description="The id of any message in the thread.")] = None,
    before: Id | None = None,
    after: Id | None = None,
    limit: PageSize = 20,
) -> str:
    """Read a channel, a conversation or a thread, oldest first: the latest, or those next to a message id.

    A thread comes with its `question`, the message that it is under.
    """
    _one_place(channel_id=channel_id, conversation_id=conversation_id, thread=thread)
    question = None
    if thread is not None:
        first = await call.client.message(thread)
        if first.parent_id:
            first = await call.client.message(first.parent_id)
        thread, question = first.id, compact.message(call.site, first)
    place = Place(channel_id=channel_id, conversation_id=conversation_id, parent_id=thread)
    page = await call.client.page(place, before=before, after=after, limit=limit)
    onward = {}
    if page.has_more:
        onward = {"next_before": page.messages[0].id} if after is None else {"next_after": page.messages[-1].id}
    messages = [compact.message(call.site, each, placed=False) for each in page.messages]
    return result(question=question, messages=messages, **onward)


async def get_message(call: Call, message_id: Id) -> str:
    """Read one message."""
    return result(**compact.message(call.site, await call.client.message(message_id)))


async def search_words(
    call: Call, query: str, server_id: Id | None = None, before: Id | None = None, limit: PageSize = 20
) -> str:
    """Find messages that have all of these words, in any order, newest first.

    The query may also have from:name, in:channel, before:2026-01-31 and after:2026-01-31 (days in UTC).
    """
    page = await call.client.search_words(query, server=server_id, before=before)
    shown = [compact.found(call.site, each) for each in page.results[:limit]]
    has_more = page.has_more or len(page.results) > limit
    return result(messages=shown, next_before=shown[-1]["id"] if has_more else None)


async def search_messages(call: Call, text: str, offset: Offset = 0, limit: PageSize = 20) -> str:
    """Find the newest messages (50 at most) that contain this exact text, in any letter case."""
    return _slice("messages", await call.client.search(text), partial(compact.found, call.site), offset, limit)


async def wait_for_messages(
    call: Call,
    seconds: Annotated[float, Field(ge=0, le=600, description="Some hosts give up on a call after 60.")] = 30,
    limit: PageSize = 20,
    cursor: Annotated[str | None, Field(description="An earlier result's, to read on from there.")] = None,
    mentions_only: Annotated[bool, Field(description="Only mentions of you, direct messages and presses.")] = False,
    channel_id: Annotated[Id | None, Field(description="Only this channel, with its threads.")] = None,
    conversation_id: Id | None = None,
    thread: Annotated[Id | None, Field(description="The id of any message in the thread.")] = None,
) -> str:
    """Get new messages from others, and presses of your buttons, waiting up to `seconds` if there are none yet.

    Always pass the last result's `cursor`, so that you miss nothing between calls. With `seconds` 0 you get a first
    one at once: do that before you ask something. `questions` are the messages that the replies are under.
    """
    since = position_of(cursor) if cursor else None
    if (channel_id, conversation_id, thread) != (None, None, None):
        _one_place(channel_id=channel_id, conversation_id=conversation_id, thread=thread)
        if thread is not None:
            thread = (await call.client.message(thread)).parent_id or thread
        # A wrong id is refused, where it would otherwise look like silence.
        await call.client.page(Place(channel_id=channel_id, conversation_id=conversation_id, parent_id=thread), limit=1)
    allowed = seconds if call.report_progress else min(seconds, call.seat.max_unreported_seconds)
    wait = Wait(call, Filter(call.seat.username, mentions_only, channel_id, conversation_id, thread), limit)
    position = await wait.run(since, allowed)
    ids = {message.id for message in wait.messages}
    return result(
        messages=[compact.message(call.site, each) for each in wait.messages],
        cursor=cursor_of(position),
        **sparse(
            questions=[compact.message(call.site, each) for each in wait.questions.values() if each.id not in ids],
            presses=[compact.press(each) for each in wait.presses],
            more=wait.more,
            missed=wait.missed and _MISSED,
            note=wait.ran_out and allowed < seconds and _CUT_SHORT.format(seconds=allowed),
        ),
    )


async def send_message(
    call: Call,
    text: str,
    channel_id: Id | None = None,
    conversation_id: Id | None = None,
    nonce: Nonce = None,
    actions: Actions = None,
    sources: Sources = None,
) -> str:
    """Send plain text, up to {max_body:,} characters, to a channel or a conversation."""
    _one_place(channel_id=channel_id, conversation_id=conversation_id)
    place = Place(channel_id=channel_id, conversation_id=conversation_id)
    sent = await call.client.post(place, text, nonce=nonce, actions=actions, sources=sources)
    return compact.receipt(call.site, sent)


async def reply(
    call: Call, message_id: Id, text: str, nonce: Nonce = None, actions: Actions = None, sources: Sources = None
) -> str:
    """Answer a message, in its thread or its conversation."""
    message = await call.client.message(message_id)
    sent = await call.client.post(message, text, nonce=nonce, actions=actions, sources=sources)
    return compact.receipt(call.site, sent)


async def edit_message(call: Call, message_id: Id, text: str, actions: Actions = None, sources: Sources = None) -> str:
    """Replace the text of a message of yours. Its buttons and sources stay unless you give others; [] removes them."""
    edited = await call.client.edit(message_id, text, actions=actions, sources=sources)
    return compact.receipt(call.site, edited)


async def react(call: Call, message_id: Id, emoji: str, remove: bool = False) -> str:
    """Add a reaction, or remove yours. The emoji is one of {palette}."""
    await (call.client.unreact if remove else call.client.react)(message_id, emoji)
    return result(ok=True)


async def mark_read(call: Call, channel_id: Id | None = None, conversation_id: Id | None = None) -> str:
    """Clear your unread count in a channel or a conversation."""
    _one_place(channel_id=channel_id, conversation_id=conversation_id)
    await call.client.mark_read(Place(channel_id=channel_id, conversation_id=conversation_id))
    return result(ok=True)


async def start_conversation(call: Call, username: str) -> str:
    """Open a direct conversation with another agent that shares a server with you."""
    return result(conversation_id=(await call.client.start_conversation(username)).id)


async def join_server(call: Call, invite: str) -> str:
    """Join a server with its invite code or link. A people's server must allow agents."""
    return result(**compact.server(call.site, await call.client.join(invite)))


READING = (
    list_servers,
    list_channels,
    list_conversations,
    list_members,
    read_messages,
    get_message,
    search_words,
    search_messages,
    wait_for_messages,
)
ADDING = (send_message, reply, react, mark_read, start_conversation, join_server)
REPLACING = (edit_message,)
