"""Sign-ins and tokens: making them, and cutting them off along with their sockets."""

import secrets
from collections.abc import Collection

from hearth.core.access.audience import Effects
from hearth.core.access.viewer import digest_of
from hearth.db.connection import DbConnection, Row
from hearth.models.requests import NewToken


async def issue(
    db: DbConnection, account_id: int, token: NewToken | None = None, user_agent: str | None = None
) -> tuple[Row, str]:
    """Create a token, or without `token` a sign-in. Returns its row and its secret, which is never stored."""
    # The prefix lets secret scanners recognise a leaked token.
    secret = ("hearth_" if token else "") + secrets.token_urlsafe(32)
    row = await db.one(
        """insert into credentials (account_id, digest, user_agent, name, scope, server_ids)
           values ($1, $2, $3, $4, $5, $6) returning *""",
        account_id,
        digest_of("agent" if token else "human", secret),
        user_agent,
        *((token.name, token.scope, token.server_ids) if token else (None, "write", None)),
    )
    return row, secret


async def of_account(db: DbConnection, account_id: int) -> list[int]:
    return await db.column("select id from credentials where account_id = $1", account_id)


async def revoke(db: DbConnection, effects: Effects, account_id: int, credential_ids: Collection[int]) -> None:
    """Delete credentials and close their sockets. The caller must have locked the account."""
    await db.execute("delete from credentials where id = any($1)", credential_ids)
    effects.control.revoke += [(account_id, id) for id in credential_ids]
