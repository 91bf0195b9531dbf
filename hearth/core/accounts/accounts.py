"""People's accounts: signing up, in and out, passwords, and leaving for good."""

from hearth.core.access import lookup, rules, transactions
from hearth.core.access.audience import Effects
from hearth.core.access.transactions import Change, Snapshot, account_locks, committing, take_locks
from hearth.core.access.viewer import Viewer, account_from, authenticate, digest_of
from hearth.core.accounts import browsers, credentials, password_links, passwords, renaming, sign_ins, suspension
from hearth.core.accounts.browsers import Browser
from hearth.core.accounts.sign_ins import SignedIn
from hearth.core.messages import conversations, purging, unread
from hearth.core.servers import imports, members, servers
from hearth.db.connection import DbConnection
from hearth.db.pool import Pool
from hearth.models.errors import Conflict, Forbidden, NotFound, Refusal, Unauthorized
from hearth.models.events import AccountDeleted
from hearth.models.requests import Confirmation, NewPassword, PasswordReset, SignIn, SignUp, Unchecked
from hearth.models.shapes import DELETED_USERNAME, Account, Kind


def _taken() -> Conflict:
    return Conflict("That username is taken.", "name_taken")


async def create(db: DbConnection, kind: Kind, username: str, password_hash: str | None = None) -> Account:
    row = await db.row(
        """with account as (
               insert into accounts (kind, username, password_hash) values ($1, $2, $3)
               on conflict do nothing returning *
           ),
           versioned as (insert into versions select -id, id from account)
           table account""",
        kind,
        username,
        password_hash,
    )
    if row is None:
        raise _taken()
    return account_from(row)


async def sign_up(pool: Pool, request: SignUp, browser: Browser) -> SignedIn:
    """With an invite code that doesn't work, nothing is created."""
    async with pool.connection() as db:  # Hashing is slow, so the refusals that need no hash come first.
        if request.invite_code:
            await members.invited_to(db, "human", request.invite_code)
        if await lookup.account_named(db, "human", request.username):
            raise _taken()
    password_hash = await passwords.hash_of(request.password)
    async with pool.connection() as db, committing(db) as effects:
        account = await create(db, "human", request.username, password_hash)
        signed_in = await sign_ins.start(db, effects, account, browser)
        if request.invite_code:
            viewer = await authenticate(db, digest_of("human", signed_in.secret))
            await _join(Change(db, viewer, effects), request.invite_code)
    return signed_in


async def _join(change: Change, code: str) -> None:
    server_id = (await members.invited_to(change.db, "human", code))["id"]
    await change.lock([server_id], changes_access=False)
    [result] = (await members.join(change, server_id, code, [change.viewer.account])).values()
    if isinstance(result, Refusal):
        raise result


async def sign_in(pool: Pool, request: SignIn, browser: Browser) -> SignedIn:
    async with pool.connection() as db:
        row = await lookup.account_named(db, "human", request.username)
    wrong = Unauthorized("Wrong username or password.", "wrong_password")
    if not await passwords.matches(row["password_hash"] if row else None, request.password) or row is None:
        raise wrong
    async with pool.connection() as db, committing(db) as effects:
        # The password may have been changed while it was being checked.
        await take_locks(db, account_locks([row["id"]]), changes_access=False)
        password_hash, suspended = await db.one(
            "select password_hash, suspended from accounts where id = $1", row["id"]
        )
        if password_hash != row["password_hash"]:
            raise wrong
        if suspended:
            raise suspension.refusal()
        return await sign_ins.start(db, effects, account_from(row), browser)


async def me(at: Snapshot) -> Account:
    """The account that you are signed in as."""
    return at.viewer.account


async def sign_out(change: Change, browser: Browser) -> str:
    """Returns the secret by which the browser stays known."""
    await sign_ins.end(change, change.viewer.credential_id)
    return await browsers.remember(change.db, browser, change.viewer.id)


async def change_password(pool: Pool, viewer: Viewer, request: Unchecked[NewPassword]) -> None:
    viewer.require_human()
    checked = request.check()
    await _confirm(pool, viewer, checked.current_password)
    password_hash = await passwords.hash_of(checked.new_password)
    async with transactions.change(pool, viewer) as change:
        await change.lock()
        await set_password(change.db, change.effects, viewer.id, password_hash, keeping=viewer.credential_id)


async def reset_password(pool: Pool, request: PasswordReset, browser: Browser) -> SignedIn:
    """Use a password link. A refusal leaves the link as it was."""
    async with pool.connection() as db:
        account = await password_links.holder(db, request.secret)
    password_hash = await passwords.hash_of(request.password)
    async with pool.connection() as db, committing(db) as effects:
        await take_locks(db, account_locks([account.id]), changes_access=True)
        await password_links.holder(db, request.secret)  # It may have been used while the password was being hashed.
        await set_password(db, effects, account.id, password_hash)
        return await sign_ins.start(db, effects, account, browser)


async def set_password(
    db: DbConnection, effects: Effects, account_id: int, password_hash: str, keeping: int | None = None
) -> None:
    """Also voids the person's password link, and ends their sign-ins. The caller must have locked the account."""
    is_claim = await imports.is_unclaimed(db, account_id)
    if not await db.execute(
        """with voided as (delete from password_links where account_id = $1)
           update accounts set password_hash = $2 where id = $1 and not deleted""",
        account_id,
        password_hash,
    ):
        raise NotFound("That account has just been deleted.")
    if is_claim:
        sql = f"select c.id from {rules.CHANNEL_VIEWERS} where me.account_id = $1"
        await unread.start_with_all_read(db, [account_id], await db.column(sql, account_id))
    others = [id for id in await credentials.of_account(db, account_id) if id != keeping]
    await credentials.revoke(db, effects, account_id, others)


async def delete(pool: Pool, viewer: Viewer, request: Unchecked[Confirmation]) -> None:
    viewer.require_human()
    await _confirm(pool, viewer, request.check().password)
    async with transactions.change(pool, viewer) as change:
        known_in = await renaming.lock_servers_that_know(change, changes_access=True)
        await _leave_all(change)
        await anonymise(change, known_in)


async def _leave_all(change: Change) -> None:
    for standing in await servers.standings(change):
        if not standing.is_owner:
            await members.end_membership(change, standing.server_id, [change.viewer.id])
        elif await change.db.value(
            "select exists(select from members where server_id = $1 and kind = 'human' and account_id <> $2)",
            standing.server_id,
            change.viewer.id,
        ):
            raise Conflict(f"Hand over or delete your server “{standing.server_name}” first.", "owns_server")
        else:
            await servers.remove(change, standing)


async def anonymise(change: Change, known_in: list[int]) -> None:
    db, effects, id = change.db, change.effects, change.viewer.id
    await credentials.revoke(db, effects, id, await credentials.of_account(db, id))
    await db.execute(
        """with unblocked as (delete from blocks where blocker_id = $1),
           emptied as (delete from notifications where account_id = $1),
           voided as (delete from password_links where account_id = $1),
           unknown as (delete from known_browsers where account_id = $1),
           unmuted as (delete from mutes where account_id = $1),
           unversioned as (delete from versions where lock = -$1),
           unlimited as (delete from allowances where account_id = $1)
           update accounts set username = $2, display_name = null, display_key = null, password_hash = null,
               deleted = true
           where id = $1""",
        id,
        DELETED_USERNAME,
    )
    await conversations.end_abandoned(db, id)
    await purging.schedule(db, [id])  # Its own stream has its id.
    await renaming.announce(change, known_in, AccountDeleted(account_id=id))


async def _confirm(pool: Pool, viewer: Viewer, password: str) -> None:
    async with pool.connection() as db:
        password_hash = await db.value("select password_hash from accounts where id = $1", viewer.id)
    if not await passwords.matches(password_hash, password):
        raise Forbidden("That isn't your current password.", "wrong_password")
