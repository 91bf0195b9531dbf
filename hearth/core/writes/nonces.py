"""Nonces, which make a send safe to retry."""

from collections.abc import Collection
from hashlib import sha256

from hearth.core.ids import SECOND
from hearth.db.connection import DbConnection
from hearth.models.errors import Conflict

KEPT = 24 * 3600 * SECOND
STEP = 5000

Key = tuple[int, str]
"""An account and its nonce."""


def reused() -> Conflict:
    return Conflict("That nonce was used for another message, or one that is now deleted; use a new one.", "nonce_used")


def _fingerprint(list_id: int, body: str) -> bytes:
    return sha256(f"{list_id} {body}".encode()).digest()[:16]


class Nonces:
    """The messages that some nonces were used for. Their accounts must be locked."""

    def __init__(self, used: dict[Key, tuple[int, bytes]]) -> None:
        self._used = used
        self._new: list[Key] = []

    @classmethod
    async def load(cls, db: DbConnection, keys: Collection[Key]) -> "Nonces":
        if not keys:
            return cls({})
        rows = await db.rows(
            """select n.* from unnest($1::bigint[], $2::text[]) asked(account, key)
               join nonces n on account_id = account and nonce = key collate "C" """,
            *zip(*keys, strict=True),
        )
        return cls({row[:2]: row[2:] for row in rows})

    def earlier_message(self, key: Key, list_id: int, body: str) -> int | None:
        if key not in self._used:
            return None
        message_id, fingerprint = self._used[key]
        if fingerprint != _fingerprint(list_id, body):
            raise reused()
        return message_id

    def use(self, key: Key, list_id: int, body: str, message_id: int) -> None:
        self._used[key] = message_id, _fingerprint(list_id, body)
        self._new.append(key)

    async def store(self, db: DbConnection) -> None:
        if self._new:
            await db.execute(
                "insert into nonces select * from unnest($1::bigint[], $2::text[], $3::bigint[], $4::bytea[])",
                *zip(*((*key, *self._used[key]) for key in self._new), strict=True),
            )


async def forget_old(db: DbConnection) -> bool:
    """Delete some expired nonces. Returns True if there may be more."""
    return await db.execute(f"""
        delete from nonces where ctid = any(array(
            select ctid from nonces where message_id < (select take_ids()) - {KEPT} limit {STEP}
        ))
    """)
