"""The browsers that each account has used. One is recognised by a cookie that outlasts signing out."""

import secrets
from typing import NamedTuple

from hearth.core.access.viewer import digest_of
from hearth.core.accounts.attempts import IpAddress
from hearth.db.connection import DbConnection

MAX_KNOWN = 100


class Browser(NamedTuple):
    """What a request says about the browser that made it."""

    address: IpAddress
    user_agent: str
    secret: str
    """From the cookie that marks it as known, or empty."""
    sign_in: str
    """The secret of the sign-in that it has now, or empty."""


async def is_known(db: DbConnection, browser: Browser, account_id: int | None) -> bool:
    digest = digest_of("browser", browser.secret)
    return bool(
        await db.value("select true from known_browsers where (account_id, digest) = ($1, $2)", account_id, digest)
    )


async def remember(db: DbConnection, browser: Browser, account_id: int) -> str:
    """Returns the secret for the browser's cookie. The caller must have locked the account.

    A browser keeps a secret that Hearth gave it, so that it stays known to everyone who shares it.
    """
    issued = await db.value("select true from known_browsers where digest = $1", digest_of("browser", browser.secret))
    secret = browser.secret if issued else secrets.token_urlsafe(32)
    await db.execute(
        "insert into known_browsers values ($1, $2) on conflict (account_id, digest) do update set seen_at = now()",
        account_id,
        digest_of("browser", secret),
    )
    await db.execute(
        """delete from known_browsers where account_id = $1 and digest = any(array(
               select digest from known_browsers where account_id = $1 order by seen_at desc offset $2
           ))""",
        account_id,
        MAX_KNOWN,
    )
    return secret
