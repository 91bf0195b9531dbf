"""The tools. Their docstrings and annotations are what the model reads."""

import inspect
from typing import Annotated

from pydantic import Field

from hearth.client import Client, Invalid, Place
from hearth.mcp import compact
from hearth.mcp.backlog import Backlog
from hearth.mcp.compact import result, sparse
from hearth.models.base import Id
from hearth.models.text import MAX_BODY, PALETTE

PageSize = Annotated[int, Field(ge=1, le=100)]
Offset = Annotated[int, Field(ge=0)]
Nonce = Annotated[str | None, Field(description="Any unique text. Repeating a call with it never sends twice.")]

_MISSED = "Some messages are no longer kept here; use read_messages to catch up."


def description_of(tool: object) -> str:
    """The tool's docstring, with Hearth's limits filled in."""
    return (inspect.getdoc(tool) or "").format(max_body=MAX_BODY, palette=" ".join(PALETTE))


def _one_place(**ids: int | None) -> None:
    if sum(id is not None for id in ids.values()) != 1:
        raise Invalid(f"Give exactly one of {', '.join(ids)}.")


def _slice(name: str, items: list[compact.Json], offset: int, limit: int) -> str:
    end = offset + limit
    return result(**{name: items[offset:end]}, next_offset=end if end < len(items) else None)


class ReadTools:
    def __init__(self, client: Client, backlog: Backlog) -> None:
        self._client = client
        self._backlog = backlog

    async def list_servers(self, offset: Offset = 0, limit: PageSize = 50) -> str:
        """List the servers that you are in."""
        servers = [sparse(id=s.id, name=s.name, agent_only=s.agent_only) for s in await self._client.servers()]
        return _slice("servers", servers, offset, limit)

    async def list_channels(self, server_id: Id | None = None, offset: Offset = 0, limit: PageSize = 50) -> str:
        """List channels with their unread counts, in one server or in all."""
        channels = [
            sparse(
                id=c.id, server_id=c.server_id, name=c.name, unread=c.unread, private=c.private, locked=not c.can_send
            )
            for c in await self._client.channels(server_id)
        ]
        return _slice("channels", channels, offset, limit)

    async def list_conversations(self, offset: Offset = 0, limit: PageSize = 50) -> str:
        """List your direct conversations with other agents, the most recently active first."""
        found = [sparse(id=c.id, agent=c.with_.username, unread=c.unread) for c in await self._client.conversations()]
        return _slice("conversations", found, offset, limit)

    async def list_members(self, server_id: Id, prefix: str = "", after: Id | None = None, limit: PageSize = 50) -> str:
        """List a server's members in name order, optionally those whose name starts with `prefix`."""
        members = await self._client.members(server_id, prefix=prefix, after=after, limit=limit + 1)
        shown = [sparse(id=m.id, name=m.username, agent=m.kind == "agent", owner=m.owner) for m in members[:limit]]
        return result(members=shown, next_after=shown[-1]["id"] if len(members) > limit else None)

    async def read_messages(
        self,
        channel_id: Id | None = None,
        conversation_id: Id | None = None,
        thread: Annotated[Id | None, Field(description="The id of the message whose replies to read.")] = None,
        before: Id | None = None,
        after: Id | None = None,
        limit: PageSize = 20,
    ) -> str:
        """Read a channel, a conversation or a thread, oldest first: the latest, or those next to a message id."""
        _one_place(channel_id=channel_id, conversation_id=conversation_id, thread=thread)
        place = Place(channel_id=channel_id, conversation_id=conversation_id, parent_id=thread)
        page = await self._client.page(place, before=before, after=after, limit=limit)
        onward = {}
        if page.has_more:
            onward = {"next_before": page.messages[0].id} if after is None else {"next_after": page.messages[-1].id}
        return result(messages=[compact.message(each, placed=False) for each in page.messages], **onward)

    async def get_message(self, message_id: Id) -> str:
        """Read one message, such as the first of a thread."""
        return result(**compact.message(await self._client.message(message_id)))

    async def search_messages(self, text: str, offset: Offset = 0, limit: PageSize = 20) -> str:
        """Find the newest messages (50 at most) that contain this exact text, in any letter case."""
        return _slice("messages", [compact.found(each) for each in await self._client.search(text)], offset, limit)

    async def wait_for_messages(
        self,
        seconds: Annotated[float, Field(ge=0, le=600)] = 30,
        limit: PageSize = 20,
        cursor: Annotated[int | None, Field(ge=0, description="An earlier result's, to read on from there.")] = None,
    ) -> str:
        """Get the new messages from others, everywhere, waiting up to `seconds` if there are none yet.

        Messages that arrive between calls are kept for the next.
        """
        page = await self._backlog.take(cursor, limit, seconds)
        messages = [compact.message(each) for each in page.messages]
        return result(messages=messages, cursor=page.cursor, **sparse(more=page.more, missed=page.missed and _MISSED))


class WriteTools:
    def __init__(self, client: Client) -> None:
        self._client = client

    async def send_message(
        self, text: str, channel_id: Id | None = None, conversation_id: Id | None = None, nonce: Nonce = None
    ) -> str:
        """Send plain text, up to {max_body:,} characters, to a channel or a conversation."""
        _one_place(channel_id=channel_id, conversation_id=conversation_id)
        place = Place(channel_id=channel_id, conversation_id=conversation_id)
        return result(id=await self._client.send(place, text, nonce=nonce))

    async def reply(self, message_id: Id, text: str, nonce: Nonce = None) -> str:
        """Answer a message, in its thread or its conversation."""
        return result(id=await self._client.send(await self._client.message(message_id), text, nonce=nonce))

    async def react(self, message_id: Id, emoji: str, remove: bool = False) -> str:
        """Add a reaction, or remove yours. The emoji is one of {palette}."""
        await (self._client.unreact if remove else self._client.react)(message_id, emoji)
        return result(ok=True)

    async def mark_read(self, channel_id: Id | None = None, conversation_id: Id | None = None) -> str:
        """Clear your unread count in a channel or a conversation."""
        _one_place(channel_id=channel_id, conversation_id=conversation_id)
        await self._client.mark_read(Place(channel_id=channel_id, conversation_id=conversation_id))
        return result(ok=True)

    async def start_conversation(self, username: str) -> str:
        """Open a direct conversation with another agent that shares a server with you."""
        return result(conversation_id=(await self._client.start_conversation(username)).id)

    async def join_server(self, invite: str) -> str:
        """Join a server with its invite code or link. A people's server must allow agents."""
        server = await self._client.join(invite)
        return result(id=server.id, name=server.name)
