"""What the log holds: effects, which are events with an audience, and controls, which change who is listening."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import orjson

from hearth.db.connection import Row

COLUMNS = "position, stream, home_id, convert_to(payload::text, 'UTF8'), variants"
Entry: TypeAlias = Row | tuple[Any, ...]
"""A row with those columns."""

Variant: TypeAlias = tuple[list[int], dict[str, Any]]
"""Accounts, and the keys that they get in place of the payload's. It never changes who gets the effect."""


class Effect:
    """One event for everyone subscribed to a stream, encoded once for each distinct view.

    `tail` is the event's JSON after the opening brace, ready for a seq to go in front. `tails` holds the variants.
    """

    __slots__ = ("home_id", "position", "stream", "tail", "tails")

    def __init__(
        self, position: int, stream: int, home_id: int | None, payload: bytes, variants: str | bytes | None
    ) -> None:
        self.position = position
        self.stream = stream
        self.home_id = home_id
        self.tail = payload[1:]
        self.tails: dict[int, bytes] = {}
        if variants:
            event = orjson.loads(payload)
            for account_ids, keys in orjson.loads(variants):
                self.tails |= dict.fromkeys(account_ids, orjson.dumps(event | keys)[1:])


class Subscription(NamedTuple):
    account_id: int
    stream: int


@dataclass
class Control:
    """Changes to who gets what. It is logged ahead of its transaction's effects, so it already applies to them."""

    subscribe: list[Subscription] = field(default_factory=list)
    unsubscribe: list[Subscription] = field(default_factory=list)
    revoke: list[tuple[int, int]] = field(default_factory=list)
    """Each is an account, and a credential of its that stops working."""
    limit: list[tuple[int, int, list[int] | None]] = field(default_factory=list)
    """Each is an account, a token of its, and the servers that the token is now limited to."""
    suspend: list[int] = field(default_factory=list)
    """The accounts that are in `revoke` because they were suspended. It only tells the dashboard why."""

    def __bool__(self) -> bool:
        return bool(self.subscribe or self.unsubscribe or self.revoke or self.limit)


def read_control(entry: Entry) -> Control:
    return Control(**orjson.loads(entry[3]))
