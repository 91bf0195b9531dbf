"""Appending to the log: a transaction's effects commit with it, or not at all."""

from base64 import b64encode
from collections.abc import Collection, Sequence
from typing import NamedTuple

import orjson

from hearth.db.connection import DbConnection
from hearth.log.entries import Control, Entry, Subscription, Variant
from hearth.models.base import Model

_HEAD_NOTICE = "HE002"


class _Unnumbered(NamedTuple):
    stream: int | None
    home_id: int | None
    payload: bytes
    variants: bytes | None


class Appended(NamedTuple):
    """What a transaction has added to the log, as a reader would find it."""

    life: str
    """Changes when Postgres restarts, or the log is restored."""
    entries: list[Entry]


class Appender:
    def __init__(self) -> None:
        self.control = Control()
        self._effects: list[_Unnumbered] = []
        self._groups = 0
        self._afterwards = Control()

    def post(self, stream: int, home_id: int | None, payload: bytes, variants: Sequence[Variant] = ()) -> None:
        """A server-limited token gets the effect only if `home_id` is one of its servers, or is None."""
        self._effects.append(_Unnumbered(stream, home_id, payload, _json(variants) if variants else None))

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

    async def commit(self, db: DbConnection) -> Appended | None:
        """Append and commit in one round trip, so that the log's lock is never held while Postgres waits for us."""
        first, last = _entry_of(self.control) + self._effects, _entry_of(self._afterwards)
        if not first:
            await db.execute("commit")
            return None
        sql = f"{_append(self.control, first)} {_append(self._afterwards, last)} select report_head(); commit"
        if (notice := await db.notice_from(sql, _HEAD_NOTICE)) is None:
            return None
        (head, life), entries = notice, first + last
        return Appended(life, [(n, *entry) for n, entry in enumerate(entries, int(head) - len(entries) + 1)])


async def subscribe_unannounced(db: DbConnection, subscriptions: list[Subscription]) -> None:
    """For accounts that can't be connected, so that thousands need neither the log's lock nor a word to the gateways.

    The caller must hold the lock under which these streams are posted to.
    """
    await db.execute(
        """insert into subscriptions
           select account_id, stream, (select head from log_head),
               coalesce((select count from streams where id = stream), 0)
           from unnest($1::bigint[], $2::bigint[]) new(account_id, stream)""",
        [each.account_id for each in subscriptions],
        [each.stream for each in subscriptions],
    )


def _entry_of(control: Control) -> list[_Unnumbered]:
    return [_Unnumbered(None, None, _json(control), None)] if control else []


def _append(control: Control, entries: list[_Unnumbered]) -> str:
    if not entries:
        return ""
    raw = orjson.Fragment
    records = [
        {"stream": stream, "home_id": home_id, "payload": raw(payload), "variants": variants and raw(variants)}
        for stream, home_id, payload, variants in entries
    ]
    subscribe, unsubscribe = _records(control.subscribe), _records(control.unsubscribe)
    return f"select append_to_log({len(entries)}, {_literal(records)}, {subscribe}, {unsubscribe});"


def _records(subscriptions: list[Subscription]) -> str:
    return _literal([subscription._asdict() for subscription in subscriptions]) if subscriptions else "null"


def _json(value: object) -> bytes:
    return orjson.dumps(value, default=_plain, option=orjson.OPT_UTC_Z)


def _plain(value: Model | Subscription) -> object:
    return list(value) if isinstance(value, tuple) else value.model_dump(mode="json")


def _literal(value: object) -> str:
    """JSON in SQL, since a string of two statements can't have parameters. Base64 keeps text from escaping it."""
    return f"convert_from(decode('{b64encode(_json(value)).decode()}', 'base64'), 'UTF8')::json"
