"""A message or a press as a handler gets it, with the ways to answer it."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Unpack

from hearth.client.answers import Answer, send_once
from hearth.client.api import Extras
from hearth.client.places import Where
from hearth.models.events import ActionPressed
from hearth.models.shapes import Account, Message, Place

if TYPE_CHECKING:
    from hearth.client.client import Client

Answered = Callable[[Where, int], object]
"""Called with the place and the id of each answer."""


class _Answerable:
    """Each answer's nonce is made of what it answers, the handler and the answer's number.

    So a handler that runs again after a crash doesn't repeat the answers that it had sent.
    """

    def __init__(self, client: "Client", message: Message, nonce_prefix: str, answered: Answered) -> None:
        self.client = client
        self.message = message
        self._nonce_prefix = nonce_prefix
        self._answered = answered
        self._answers = 0

    async def reply(self, body: str, **extras: Unpack[Extras]) -> int | None:
        """Answer in the message's thread, or in its conversation."""
        return await self.send(self.message, body, **extras)

    async def say(self, body: str, **extras: Unpack[Extras]) -> int | None:
        """Answer at the top level of the message's channel, or in its conversation."""
        message = self.message
        feed = Place(channel_id=message.channel_id, conversation_id=message.conversation_id)
        return await self.send(feed, body, **extras)

    async def send(self, where: Where, body: str, **extras: Unpack[Extras]) -> int | None:
        """Answer anywhere, and return the answer's id.

        Returns None if an earlier run gave this answer in other words, or if the answer has since been deleted.
        """
        if id := await send_once(self.client, where, body, self._next_nonce(), **extras):
            self._answered(where, id)
        return id

    @asynccontextmanager
    async def stream(self, where: Where | None = None, **extras: Unpack[Extras]) -> AsyncIterator[Answer]:
        """An answer that grows on screen as you `write` to it, by default where `reply` would send it."""
        where = where or self.message
        async with self.client.stream(where, nonce=self._next_nonce(), **extras) as answer:
            yield answer
        for id in answer.ids:
            self._answered(where, id)

    async def react(self, emoji: str) -> None:
        await self.client.react(self.message, emoji)

    def _next_nonce(self) -> str:
        self._answers += 1
        return f"{self._nonce_prefix}:{self._answers}"


class Incoming(_Answerable):
    def __init__(self, client: "Client", me: Account, message: Message, handler_key: str, answered: Answered) -> None:
        super().__init__(client, message, f"re:{message.id}:{handler_key}", answered)
        assert message.author
        self.id = message.id
        self.body = message.body
        self.author = message.author
        self.argument = ""
        """For a command's handler, what follows the command's name."""
        self._me = me

    @property
    def mentions_me(self) -> bool:
        """Whether the text mentions the bot. A person's mention never reaches an agent's inbox, so ask here."""
        return self.message.mentions(self._me.username)


class Press(_Answerable):
    """`message` is the bot's own, as it is now. Anyone who sees it can press, so check `account` where that matters."""

    def __init__(self, client: "Client", event: ActionPressed, message: Message, handler_key: str) -> None:
        super().__init__(client, message, f"press:{message.id}:{event.seq}:{handler_key}", lambda *_: None)
        self.action_id = event.action_id
        self.account = event.account

    async def edit(self, body: str | None = None, **extras: Unpack[Extras]) -> None:
        """Change the message that was pressed. `actions=[]` takes its buttons away."""
        self.message = await self.client.edit(self.message, self.message.body if body is None else body, **extras)
