"""The operator suspends an account, and restores it. Its credentials and memberships are kept meanwhile."""

from hearth.core.access.transactions import account_locks, committing, take_locks
from hearth.core.accounts import credentials
from hearth.db.connection import DbConnection
from hearth.models.errors import Forbidden, NotFound


def refusal() -> Forbidden:
    return Forbidden("This account is suspended; ask the operator of this Hearth.", "suspended")


async def suspend(db: DbConnection, account_id: int) -> None:
    """Suspend an account: its sockets close with 4401, and its sign-ins and tokens stop working."""
    async with committing(db) as effects:
        await _mark(db, account_id, suspended=True)
        effects.control.revoke += [(account_id, id) for id in await credentials.of_account(db, account_id)]
        effects.control.suspend.append(account_id)


async def restore(db: DbConnection, account_id: int) -> None:
    """End a suspension. The account's sign-ins and tokens work again."""
    async with db.transaction():
        await _mark(db, account_id, suspended=False)


async def _mark(db: DbConnection, account_id: int, *, suspended: bool) -> None:
    await take_locks(db, account_locks([account_id]), changes_access=True)
    if not await db.execute("update accounts set suspended = $2 where id = $1 and not deleted", account_id, suspended):
        raise NotFound
