"""Appending to the log: a transaction's effects commit with it, or not at all."""

from base64 import b64encode
from collections.abc import Sequence

import orjson

from hearth.db.connection import DbConnection
from hearth.log.entries import Control, Subscription, Variant


class Appender:
    def __init__(self) -> None:
        self.control = Control()
        self._effects: list[dict[str, object]] = []

    def post(self, stream: int, home_id: int | None, payload: bytes, variants: Sequence[Variant] = ()) -> None:
        """A server-limited token gets the effect only if `home_id` is one of its servers, or is None."""
        self._effects.append(
            {"stream": stream, "home_id": home_id, "payload": orjson.Fragment(payload), "variants": variants or None}
        )

    async def commit(self, db: DbConnection) -> None:
        """Append and commit in one round trip, so that the log's lock is never held while Postgres waits for us."""
        entries = [{"payload": self.control}, *self._effects] if self.control else self._effects
        if not entries:
            await db.execute("commit")
            return
        subscribe, unsubscribe = _records(self.control.subscribe), _records(self.control.unsubscribe)
        await db.execute(f"select append_to_log({len(entries)}, {_json(entries)}, {subscribe}, {unsubscribe}); commit")


def _records(subscriptions: list[Subscription]) -> str:
    return _json([subscription._asdict() for subscription in subscriptions]) if subscriptions else "null"


def _json(value: object) -> str:
    """An SQL literal, since a string of two statements can't have parameters. Base64 keeps text from escaping it."""
    encoded = b64encode(orjson.dumps(value, default=list)).decode()
    return f"convert_from(decode('{encoded}', 'base64'), 'UTF8')::json"
