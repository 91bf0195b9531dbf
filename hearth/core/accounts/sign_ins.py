"""A person's sign-ins: starting one, noting its use, listing them, and the ways in which they end."""

from collections.abc import Collection
from typing import NamedTuple

from hearth.core.access.audience import Effects
from hearth.core.access.transactions import Change, Snapshot, account_locks, committing, take_locks
from hearth.core.access.viewer import EXPIRED, Viewer, digest_of
from hearth.core.accounts import browsers, credentials
from hearth.core.accounts.browsers import Browser
from hearth.core.ids import time_of
from hearth.db.connection import DbConnection
from hearth.db.pool import Pool
from hearth.models.errors import NotFound
from hearth.models.shapes import Account, ActiveSignIn

MAX_SIGN_INS = 100
MAX_USER_AGENT = 300


class SignedIn(NamedTuple):
    account: Account
    secret: str
    browser_secret: str


async def start(db: DbConnection, effects: Effects, account: Account, browser: Browser) -> SignedIn:
    """Past the maximum, the longest unused sign-in ends. The caller must have locked the account."""
    # The sign-in that this one replaces is about to end, so it takes no room.
    surplus = await db.column(
        "select id from credentials where account_id = $1 and digest <> $2 order by used_at desc, id desc offset $3",
        account.id,
        digest_of("human", browser.sign_in),
        MAX_SIGN_INS - 1,
    )
    if surplus:
        await _lock_and_revoke(db, effects, account.id, surplus)
    _, secret = await credentials.issue(db, account.id, user_agent=browser.user_agent[:MAX_USER_AGENT] or None)
    return SignedIn(account, secret, await browsers.remember(db, browser, account.id))


async def note_use(db: DbConnection, viewers: Collection[Viewer]) -> None:
    """It never waits for a lock: whoever holds one is noting the same use, or ending that sign-in."""
    if due := [viewer.credential_id for viewer in viewers if viewer.renewal_due]:
        await db.execute(
            """update credentials set used_at = now()
               where id = any(array(select id from credentials where id = any($1) for update skip locked))""",
            due,
        )


async def list_own(at: Snapshot) -> list[ActiveSignIn]:
    """Your sign-ins: this one, and then the others, the last used first. For people only."""
    at.viewer.require_human()
    rows = await at.db.rows(
        f"""select id, user_agent, used_at as last_used_at, id = $2 as current from credentials cr
            where account_id = $1 and not ({EXPIRED}) order by current desc, used_at desc, id desc""",
        at.viewer.id,
        at.viewer.credential_id,
    )
    return [ActiveSignIn(**row, created_at=time_of(row["id"])) for row in rows]


async def end(change: Change, sign_in_id: int) -> None:
    """End one of your sign-ins, and close its sockets."""
    if sign_in_id not in await _own(change):
        raise NotFound
    await credentials.revoke(change.db, change.effects, change.viewer.id, [sign_in_id])


async def end_others(change: Change) -> None:
    """End all your sign-ins but this one, and close their sockets."""
    others = set(await _own(change)) - {change.viewer.credential_id}
    await credentials.revoke(change.db, change.effects, change.viewer.id, others)


async def _own(change: Change) -> list[int]:
    change.viewer.require_human()
    await change.lock()
    return await credentials.of_account(change.db, change.viewer.id)


async def end_by_secret(pool: Pool, secret: str) -> None:
    """End the sign-in that a cookie stands for, if there still is one."""
    async with pool.connection() as db, committing(db) as effects:
        if row := await db.row("select id, account_id from credentials where digest = $1", digest_of("human", secret)):
            await _lock_and_revoke(db, effects, row["account_id"], [row["id"]])


async def end_expired(db: DbConnection) -> bool:
    """Remove one sign-in that no longer works for lack of use. Returns whether there was one."""
    row = await db.row(f"select id, account_id from credentials cr where {EXPIRED} order by used_at limit 1")
    if row:
        async with committing(db) as effects:
            await _lock_and_revoke(db, effects, row["account_id"], [row["id"]])
    return row is not None


async def _lock_and_revoke(db: DbConnection, effects: Effects, account_id: int, ids: list[int]) -> None:
    await take_locks(db, account_locks([account_id]), changes_access=True)
    await credentials.revoke(db, effects, account_id, ids)
