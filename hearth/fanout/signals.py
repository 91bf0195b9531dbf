"""Carrying signals to every gateway, beside the log. They go by NOTIFY, so a lost one is simply lost.

Postgres delivers notifications in the order of commits. So a gateway hears of every change that committed before a
signal, such as a ban, before it hears the signal.
"""

from base64 import b64decode, b64encode
from collections.abc import Callable

import orjson

from hearth.core.messages.drafts import Signal
from hearth.db.connection import DbConnection

CHANNEL = "hearth_signals"
PART_BYTES = 7900  # A notification holds under 8,000.


async def publish(db: DbConnection, signals: list[Signal]) -> None:
    """One transaction's notifications arrive together. Each part is numbered, since Postgres drops identical ones."""
    text = b64encode(orjson.dumps(signals, default=list)).decode()
    parts = [text[start : start + PART_BYTES] for start in range(0, len(text), PART_BYTES)]
    numbered = [f"{len(parts) - n - 1} {part}" for n, part in enumerate(parts)]
    await db.execute("select pg_notify($1, part) from unnest($2::text[]) part", CHANNEL, numbered)


async def listen(db: DbConnection, heard: Callable[[list[Signal]], object]) -> None:
    """`heard` is called outside of any trio task."""
    parts: list[str] = []

    def hear(payload: str) -> None:
        left, _, part = payload.partition(" ")
        parts.append(part)
        if left == "0":
            whole = b64decode("".join(parts))
            parts.clear()
            heard([Signal(*each) for each in orjson.loads(whole)])

    await db.listen(CHANNEL, hear)
