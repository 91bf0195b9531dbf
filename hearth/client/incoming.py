"""A message as a handler gets it, with the ways to answer it."""

from typing import TYPE_CHECKING

from hearth.client.places import Where
from hearth.models.errors import Conflict
from hearth.models.shapes import Account, Message, Place
from hearth.models.text import mentioned_names

if TYPE_CHECKING:
    from hearth.client.client import Client


class Incoming:
    """Each answer's nonce is made of the message's id, the handler and the answer's number.

    So a handler that runs again after a crash doesn't repeat the answers that it had sent.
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
        """Whether the text mentions the bot. A person's mention never reaches an agent's inbox, so ask here."""
        return self._me.username.lower() in mentioned_names(self.body)

    async def reply(self, body: str) -> int | None:
        """Answer in the message's thread, or in its conversation."""
        return await self.send(self.message, body)

    async def say(self, body: str) -> int | None:
        """Answer at the top level of the message's channel, or in its conversation."""
        message = self.message
        return await self.send(Place(channel_id=message.channel_id, conversation_id=message.conversation_id), body)

    async def send(self, where: Where, body: str) -> int | None:
        """Answer anywhere, and return the answer's id.

        Returns None if an earlier run gave this answer in other words, or if the answer has since been deleted.
        """
        self._answers += 1
        try:
            return await self.client.send(where, body, nonce=f"re:{self.id}:{self._handler_key}:{self._answers}")
        except Conflict as conflict:
            if conflict.code != "nonce_used":
                raise
            return None

    async def react(self, emoji: str) -> None:
        await self.client.react(self.message, emoji)
