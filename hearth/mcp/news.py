"""Which events a wait is for, and the cursor that says where it got to."""

import re
from dataclasses import dataclass

from hearth.client import Invalid, Position
from hearth.models.events import ActionPressed, Event, MessageCreated

_CURSOR = re.compile(r"([0-9]{1,15})@([!-~]{1,64})")


def cursor_of(position: Position) -> str:
    return f"{position.seq}@{position.epoch}"


def position_of(cursor: str) -> Position:
    if not (parts := _CURSOR.fullmatch(cursor.strip())):
        raise Invalid("That is not a cursor; pass the one from an earlier wait's result, or none.")
    return Position(int(parts[1]), parts[2])


@dataclass(frozen=True)
class Filter:
    """By default it takes every message from others, and every press of the agent's buttons."""

    username: str
    mentions_only: bool = False
    channel_id: int | None = None
    conversation_id: int | None = None
    thread: int | None = None

    def takes(self, event: Event) -> bool:
        if isinstance(event, ActionPressed):
            return self._covers(event.channel_id, event.conversation_id, event.parent_id or event.message_id)
        if not isinstance(event, MessageCreated):
            return False
        message = event.message
        if not message.author or (message.author.kind, message.author.username) == ("agent", self.username):
            return False
        return self._covers(message.channel_id, message.conversation_id, message.parent_id) and (
            not self.mentions_only or message.conversation_id is not None or message.mentions(self.username)
        )

    def _covers(self, channel_id: int | None, conversation_id: int | None, thread: int | None) -> bool:
        return (
            self.channel_id in (None, channel_id)
            and self.conversation_id in (None, conversation_id)
            and self.thread in (None, thread)
        )
