"""One-time links from the operator, with which a person sets a password.

They may have forgotten theirs. Or their account was imported and has none yet, which makes the link a claim link.
"""

import secrets
from datetime import timedelta

from hearth.core.access.viewer import account_from, digest_of
from hearth.core.accounts import suspension
from hearth.core.servers.imports import UNCLAIMED, is_unclaimed
from hearth.db.connection import DbConnection
from hearth.models.errors import NotFound
from hearth.models.shapes import Account, PasswordLink

LIFETIME = timedelta(hours=24)
CLAIM_LIFETIME = timedelta(days=30)


async def issue(db: DbConnection, account_id: int, origin: str) -> PasswordLink:
    """Replaces the person's earlier link. The secret is in the fragment, which browsers don't send to any server."""
    secret = secrets.token_urlsafe(32)
    page, lifetime = ("claim", CLAIM_LIFETIME) if await is_unclaimed(db, account_id) else ("password", LIFETIME)
    expires_at = await db.value(
        """insert into password_links
           select id, $2, now() + $3 from accounts where id = $1 and kind = 'human' and not deleted
           on conflict (account_id) do update set digest = excluded.digest, expires_at = excluded.expires_at
           returning expires_at""",
        account_id,
        digest_of("password link", secret),
        lifetime,
    )
    if expires_at is None:
        raise NotFound
    return PasswordLink(url=f"{origin}/{page}#{secret}", expires_at=expires_at)


def dead_link() -> NotFound:
    return NotFound("This link has been used or has expired; ask the operator for a new one.", "dead_link")


async def holder(db: DbConnection, secret: str, *, unclaimed: bool = False) -> Account:
    """The person whose password a link can set. With `unclaimed`, only a claim link counts."""
    row = await db.row(
        f"""select a.* from password_links join accounts a on a.id = account_id
           where digest = $1 and expires_at > now() and not deleted and ({UNCLAIMED} or not $2)""",
        digest_of("password link", secret),
        unclaimed,
    )
    if row is None:
        raise dead_link()
    if row["suspended"]:
        raise suspension.refusal()
    return account_from(row)
