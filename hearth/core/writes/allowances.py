"""The sending limit and the daily allowance of text.

Both are kept in Postgres under the account's lock, so they hold across processes and restarts. The daily
allowance of a server's webhooks is kept under the server's id and lock.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from hearth.core.ids import SECOND
from hearth.models.errors import TooMany, Unavailable
from hearth.runtime import disk
from hearth.settings import Settings

DAY = 24 * 3600 * SECOND


class Rate(NamedTuple):
    maximum: int
    window: int


SENDING = Rate(5, 5 * SECOND)
POSTING = Rate(50, 15 * SECOND)
"""For a webhook. Alerts and builds come in bursts, and GitHub doesn't retry."""


@dataclass(slots=True)
class _Allowance:
    day: int = 0
    day_bytes: int = 0
    sent: list[int] = field(default_factory=list)
    """The times of the latest sends that counted towards the sending limit."""


def store_sql(changes: str) -> str:
    """SQL that stores `Allowances.take_changes`, for a `with` clause of the statement that stores the text."""
    return f"""
        insert into allowances (account_id, day, day_bytes, sent)
        select * from jsonb_to_recordset({changes}) c(account_id bigint, day integer, day_bytes bigint, sent bigint[])
        on conflict (account_id) do update
        set day = excluded.day, day_bytes = excluded.day_bytes, sent = excluded.sent
    """


class Allowances:
    """What some locked accounts have used. Times are microseconds on the database's clock."""

    def __init__(self, rows: Iterable[list[int]], now: int, settings: Settings) -> None:
        self._used = {id: _Allowance(day, day_bytes, sent) for id, day, day_bytes, *sent in rows}
        self._now = now
        self._settings = settings
        self._changed: dict[int, _Allowance] = {}

    def spend(self, account_id: int, size: int, *, is_limited: bool, rate: Rate = SENDING) -> None:
        """Count new text, and with `is_limited` a send. A refusal counts nothing."""
        used, now = self._used.get(account_id) or _Allowance(), self._now
        # A time in the future is from before the clock was set back.
        sent = [at for at in used.sent if now - rate.window < at <= now]
        if is_limited and len(sent) >= rate.maximum:
            raise TooMany("You're sending messages too fast.", "too_fast", _seconds(sent[0] + rate.window - now))
        day_bytes = size + (used.day_bytes if used.day == now // DAY else 0)
        if day_bytes > self._settings.daily_text_mb * 1_000_000:
            sentence = "You have used today's allowance of text; it starts again at midnight UTC."
            raise TooMany(sentence, "daily_limit", _seconds(DAY - now % DAY))
        if self._is_disk_low:
            raise Unavailable(
                "Hearth's disk is nearly full, so it can't take new text; tell its operator.", "disk_full"
            )
        allowance = _Allowance(now // DAY, day_bytes, [*sent, now] if is_limited else sent)
        self._used[account_id] = self._changed[account_id] = allowance

    def take_changes(self) -> list[dict[str, object]]:
        """The rows that have changed since the last call."""
        changed, self._changed = self._changed, {}
        return [{"account_id": id, "day": a.day, "day_bytes": a.day_bytes, "sent": a.sent} for id, a in changed.items()]

    @cached_property
    def _is_disk_low(self) -> bool:
        return disk.is_low(self._settings)


def _seconds(microseconds: int) -> int:
    return -(-microseconds // SECOND)
