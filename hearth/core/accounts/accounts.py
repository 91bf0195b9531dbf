"""People's accounts: signing up, in and out, passwords, and leaving for good."""

from hearth.core.access import lookup, transactions
from hearth.core.access.audience import Audience
from hearth.core.access.transactions import Change, Snapshot, Transaction, account_locks, committing, take_locks
from hearth.core.access.viewer import Viewer, account_from, authenticate, digest_of
from hearth.core.accounts import credentials, passwords
from hearth.core.servers import members, servers
from hearth.db.connection import DbConnection
from hearth.db.pool import Pool
from hearth.models.errors import Conflict, Forbidden, NotFound, Unauthorized
from hearth.models.events import AccountDeleted
from hearth.models.requests import Confirmation, NewPassword, SignIn, SignUp, Unchecked
from hearth.models.shapes import DELETED_USERNAME, Account, Kind


def _taken() -> Conflict:
    return Conflict("That username is taken.", "name_taken")


async def create(db: DbConnection, kind: Kind, username: str, password_hash: str | None = None) -> Account:
    row = await db.row(
        "insert into accounts (kind, username, password_hash) values ($1, $2, $3) on conflict do nothing returning *",
        kind,
        username,
        password_hash,
    )
    if row is None:
        raise _taken()
    return account_from(row)


async def sign_up(pool: Pool, request: SignUp) -> tuple[Account, str]:
    """Returns the account and its first sign-in's secret. With an invite code that doesn't work, nothing is created."""
    async with pool.connection() as db:  # Hashing is slow, so the refusals that need no hash come first.
        if request.invite_code:
            await members.invited_to(db, "human", request.invite_code)
        if await lookup.account_named(db, "human", request.username):
            raise _taken()
    password_hash = await passwords.hash_of(request.password)
    async with pool.connection() as db, committing(db) as effects:
        account = await create(db, "human", request.username, password_hash)
        _, secret = await credentials.issue(db, account.id)
        if request.invite_code:
            viewer = await authenticate(db, digest_of("human", secret))
            await members.join_with(Change(db, viewer, effects), request.invite_code)
    return account, secret


async def sign_in(pool: Pool, request: SignIn) -> tuple[Account, str]:
    async with pool.connection() as db:
        row = await lookup.account_named(db, "human", request.username)
    wrong = Unauthorized("Wrong username or password.", "wrong_password")
    if not await passwords.matches(row["password_hash"] if row else None, request.password) or row is None:
        raise wrong
    async with pool.connection() as db, db.transaction():
        # The password may have been changed while it was being checked.
        await take_locks(db, account_locks([row["id"]]), changes_access=False)
        password_hash, suspended = await db.one(
            "select password_hash, suspended from accounts where id = $1", row["id"]
        )
        if password_hash != row["password_hash"]:
            raise wrong
        if suspended:
            raise Forbidden("This account is suspended; ask the operator of this Hearth.", "suspended")
        _, secret = await credentials.issue(db, row["id"])
    return account_from(row), secret


async def me(at: Snapshot) -> Account:
    """The account that you are signed in as."""
    return at.viewer.account


async def sign_out(change: Change) -> None:
    _require_human(change.viewer)
    await change.lock()
    await credentials.revoke(change.db, change.effects, change.viewer.id, [change.viewer.credential_id])


async def end_sign_in(pool: Pool, secret: str) -> None:
    """End the sign-in that a cookie stands for, if there still is one."""
    async with pool.connection() as db, committing(db) as effects:
        if row := await db.row("select id, account_id from credentials where digest = $1", digest_of("human", secret)):
            await take_locks(db, account_locks([row["account_id"]]), changes_access=True)
            await credentials.revoke(db, effects, row["account_id"], [row["id"]])


async def change_password(pool: Pool, viewer: Viewer, request: Unchecked[NewPassword]) -> None:
    _require_human(viewer)
    checked = request.check()
    await _confirm(pool, viewer, checked.current_password)
    password_hash = await passwords.hash_of(checked.new_password)
    async with transactions.change(pool, viewer) as change:
        await change.lock()
        db = change.db
        await db.execute("update accounts set password_hash = $2 where id = $1", viewer.id, password_hash)
        others = set(await credentials.of_account(db, viewer.id)) - {viewer.credential_id}
        await credentials.revoke(db, change.effects, viewer.id, others)


async def delete(pool: Pool, viewer: Viewer, request: Unchecked[Confirmation]) -> None:
    _require_human(viewer)
    await _confirm(pool, viewer, request.check().password)
    async with transactions.change(pool, viewer) as change:
        known_in = await _servers_that_know(change)
        await change.lock(known_in)
        if await _servers_that_know(change) != known_in:
            raise Conflict("You joined a server just now; try again.", "try_again")
        await _leave_all(change)
        await _anonymise(change, known_in)


async def _servers_that_know(at: Transaction) -> list[int]:
    return await at.db.column(
        """select server_id from members where account_id = $1
           union select server_id from past_members where account_id = $1 order by 1""",
        at.viewer.id,
    )


async def _leave_all(change: Change) -> None:
    for standing in await servers.standings(change):
        if not standing.is_owner:
            await members.end_membership(change, standing, [change.viewer.id])
        elif await change.db.value(
            "select exists(select from members where server_id = $1 and kind = 'human' and account_id <> $2)",
            standing.server_id,
            change.viewer.id,
        ):
            raise Conflict(f"Hand over or delete your server “{standing.server_name}” first.", "owns_server")
        else:
            await servers.remove(change, standing)


async def _anonymise(change: Change, known_in: list[int]) -> None:
    db, effects, id = change.db, change.effects, change.viewer.id
    await credentials.revoke(db, effects, id, await credentials.of_account(db, id))
    await db.execute(
        """with unblocked as (delete from blocks where blocker_id = $1),
           emptied as (delete from notifications where account_id = $1),
           forgotten as (delete from past_members where account_id = $1)
           update accounts set username = $2, password_hash = null, deleted = true where id = $1""",
        id,
        DELETED_USERNAME,
    )
    for server_id in await db.column("select id from servers where id = any($1)", known_in):
        effects.tell(Audience.server(server_id), AccountDeleted(server_id=server_id, account_id=id))
    partners = await db.column(
        """select theirs.account_id from participants mine join participants theirs using (conversation_id)
           where mine.account_id = $1 and theirs.account_id <> $1 and theirs.active is not null""",
        id,
    )
    effects.tell(Audience.accounts({*partners, *change.viewer.blockers}), AccountDeleted(account_id=id))


def _require_human(viewer: Viewer) -> None:
    if viewer.is_agent:
        raise NotFound


async def _confirm(pool: Pool, viewer: Viewer, password: str) -> None:
    async with pool.connection() as db:
        password_hash = await db.value("select password_hash from accounts where id = $1", viewer.id)
    if not await passwords.matches(password_hash, password):
        raise Forbidden("That isn't your current password.", "wrong_password")
