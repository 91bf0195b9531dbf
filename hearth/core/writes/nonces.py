"""Nonces, which make a send safe to retry. Only the message's id is kept with one, so its text goes when it does."""

from collections.abc import Iterable

from hearth.core.ids import SECOND
from hearth.db.connection import DbConnection
from hearth.models.errors import Conflict

KEPT = 24 * 3600 * SECOND
STEP = 5000

Key = tuple[int, str]
"""An account and its nonce."""


class Nonces(dict[Key, int]):
    """The messages that some nonces were used for. Their accounts must be locked."""

    def __init__(self, rows: Iterable[tuple[int, str, int]]) -> None:
        super().__init__({(account_id, nonce): message_id for account_id, nonce, message_id in rows})


def _digest(body: str) -> str:
    return f"substr(sha256(convert_to(m.list_id || ' ' || {body}, 'UTF8')), 1, 16)"


DIGEST_BEFORE_EDIT = f"""case
    when m.edited_at is not null then m.sent_digest
    when exists(select from nonces where message_id = m.id) then {_digest("m.body")}
end"""
"""SQL for the `sent_digest` of a message `m` that is being edited. With it, a retry of the send is still recognised."""


async def require_same(db: DbConnection, message_id: int, list_id: int, body: str) -> None:
    """Refuse a repeated nonce, unless its message still exists, and was sent to this list with this body."""
    if not await db.value(
        f"""select list_id = $2 and case when edited_at is null then body = $3 else sent_digest = {_digest("$3")} end
            from messages m where id = $1 and author_id is not null""",
        message_id,
        list_id,
        body,
    ):
        raise Conflict(
            "That nonce was used for another message, or one that is now deleted; use a new one.", "nonce_used"
        )


async def forget_old(db: DbConnection) -> bool:
    """Delete some expired nonces. Returns True if there may be more."""
    return bool(
        await db.value(f"""
            with expired as (
                delete from nonces where ctid = any(array(
                    select ctid from nonces where message_id < (select take_ids()) - {KEPT} limit {STEP}
                )) returning message_id
            ),
            cleared as (
                update messages set sent_digest = null where id = any(array(table expired)) and sent_digest is not null
            )
            select count(*) from expired
        """)
    )
