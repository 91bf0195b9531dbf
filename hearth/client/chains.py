"""Keeping two bots from answering each other for ever, at full speed."""

import logging
from typing import NamedTuple

import anyio
from cachetools import TTLCache

from hearth.client.places import Where, destination_of
from hearth.models.shapes import Message

RAPID_SECONDS = 30  # An answer to the bot's answer continues the chain only within this time.
PAUSE_SECONDS = 60

logger = logging.getLogger("hearth.client")


class _Link(NamedTuple):
    """The bot's latest answer in a list."""

    id: int
    length: int


class Chains:
    """A chain is the bot's answer, an agent's message after or under it, the bot's answer to that, and so on."""

    def __init__(self, maximum: int | None) -> None:
        self._maximum = maximum
        self._links = TTLCache[int, _Link](10_000, RAPID_SECONDS)
        self._pauses: dict[int, anyio.CancelScope] = {}

    def heard(self, message: Message) -> None:
        """Call this as each message arrives. A person's ends the chain in its list, and any pause there."""
        if message.author and message.author.kind == "human":
            self._links.pop(list_id := _list_of(message), None)
            if pause := self._pauses.get(list_id):
                pause.cancel()

    async def take_turn(self, message: Message) -> int:
        """Returns the length of the chain that this message ends, after a pause if that is too long."""
        link = self._links.get(list_id := _list_of(message))
        if link is None or not message.author or message.author.kind == "human":
            return 1
        # A message that was sent before the bot's latest answer is no answer to it, and makes the chain no longer.
        length = link.length + 1 if message.id > link.id else link.length - 1
        if self._maximum is None or length <= self._maximum:
            return length
        logger.warning("Pausing a chain of %d replies with %s.", length, message.author.username)
        with anyio.move_on_after(PAUSE_SECONDS) as self._pauses[list_id]:
            await anyio.sleep_forever()
        del self._pauses[list_id]
        self._links.pop(list_id, None)
        return 1

    def answered(self, length: int, where: Where, id: int) -> None:
        """The bot has answered a message that ended a chain of this length."""
        self._links[destination_of(where).id] = self._links[id] = _Link(id, length + 1)


def _list_of(message: Message) -> int:
    return message.parent_id or message.channel_id or message.conversation_id or 0
