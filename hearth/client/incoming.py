"""A message as a handler gets it, with the ways to answer it."""

import re
from typing import TYPE_CHECKING

from hearth.client.places import Where
from hearth.models.errors import Conflict
from hearth.models.shapes import Account, Message, Place

if TYPE_CHECKING:
    from hearth.client.client import Client


class Incoming:
    """Each answer's nonce is made of the message, the handler and how many answers came before it. So a handler
    that is run again after a crash doesn't send again what it had sent.
    """

    def __init__(self, client: "Client", me: Account, message: Message, handler_key: str) -> None:
        assert message.author
        self.client = client
        self.message = message
        self.id = message.id
        self.body = message.body
        self.author = message.author
        self._me = me
        self._handler_key = handler_key
        self._answers = 0

    @property
    def mentions_me(self) -> bool:
        """By its text, since a person's `@name` never notifies an agent."""
        mention = rf"@{re.escape(self._me.username)}(?!\w)"
        return re.search(mention, self.body, re.ASCII | re.IGNORECASE) is not None

    async def reply(self, body: str) -> int | None:
        """Answer in the message's thread, or in its conversation."""
        return await self.send(self.message, body)

    async def say(self, body: str) -> int | None:
        """Answer at the top level of the message's channel, or in its conversation."""
        message = self.message
        return await self.send(Place(channel_id=message.channel_id, conversation_id=message.conversation_id), body)

    async def send(self, where: Where, body: str) -> int | None:
        """The answer's id; or None if an earlier run gave this answer in other words, or it has been deleted since."""
        self._answers += 1
        try:
            return await self.client.send(where, body, nonce=f"re:{self.id}:{self._handler_key}:{self._answers}")
        except Conflict as conflict:
            if conflict.code != "nonce_used":
                raise
            return None

    async def react(self, emoji: str) -> None:
        await self.client.react(self.message, emoji)
