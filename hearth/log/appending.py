"""Appending to the log: a transaction's effects commit with it, or not at all."""

from base64 import b64encode
from collections.abc import Collection, Sequence

import orjson

from hearth.db.connection import DbConnection
from hearth.log.entries import Control, Subscription, Variant


class Appender:
    def __init__(self) -> None:
        self.control = Control()
        self._effects: list[dict[str, object]] = []
        self._groups = 0
        self._afterwards = Control()

    def post(self, stream: int, home_id: int | None, payload: bytes, variants: Sequence[Variant] = ()) -> None:
        """A server-limited token gets the effect only if `home_id` is one of its servers, or is None."""
        self._effects.append(
            {"stream": stream, "home_id": home_id, "payload": orjson.Fragment(payload), "variants": variants or None}
        )

    def post_to_group(self, account_ids: Collection[int], home_id: int | None, payloads: Sequence[bytes]) -> None:
        """Post to accounts that share no stream. They are subscribed to one just for this transaction.

        Such a stream has a negative number. Its subscriptions open and close under the log's lock, so every
        transaction can use the same numbers.
        """
        self._groups += 1
        subscriptions = [Subscription(id, -self._groups) for id in account_ids]
        self.control.subscribe += subscriptions
        self._afterwards.unsubscribe += subscriptions
        for payload in payloads:
            self.post(-self._groups, home_id, payload)

    async def commit(self, db: DbConnection) -> None:
        """Append and commit in one round trip, so that the log's lock is never held while Postgres waits for us."""
        await db.execute(f"{_append(self.control, self._effects)} {_append(self._afterwards, [])} commit")


def _append(control: Control, effects: list[dict[str, object]]) -> str:
    entries = [{"payload": control}, *effects] if control else effects
    if not entries:
        return ""
    subscribe, unsubscribe = _records(control.subscribe), _records(control.unsubscribe)
    return f"select append_to_log({len(entries)}, {_json(entries)}, {subscribe}, {unsubscribe});"


def _records(subscriptions: list[Subscription]) -> str:
    return _json([subscription._asdict() for subscription in subscriptions]) if subscriptions else "null"


def _json(value: object) -> str:
    """An SQL literal, since a string of two statements can't have parameters. Base64 keeps text from escaping it."""
    encoded = b64encode(orjson.dumps(value, default=list)).decode()
    return f"convert_from(decode('{encoded}', 'base64'), 'UTF8')::json"
