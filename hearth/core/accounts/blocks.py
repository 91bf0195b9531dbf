"""Blocking: one-sided, and private to the one who blocks."""

from hearth.core import limits
from hearth.core.access.transactions import Change, Snapshot
from hearth.core.access.viewer import account_from
from hearth.models import events
from hearth.models.errors import Invalid, NotFound
from hearth.models.shapes import Account


async def list_blocks(at: Snapshot) -> list[Account]:
    """The accounts that you have blocked, in name order."""
    rows = await at.db.rows("select * from accounts where id = any($1) order by name_key, id", at.viewer.blocked)
    return [account_from(row) for row in rows]


async def _other(change: Change, account_id: int) -> Account:
    await change.lock(accounts=[account_id])
    change.viewer.require_unlimited()
    row = await change.db.row(
        "select * from accounts where (id, kind) = ($1, $2)", account_id, change.viewer.account.kind
    )
    if row is None:
        raise NotFound
    if account_id == change.viewer.id:
        raise Invalid("You can't block yourself.")
    return account_from(row)


async def block(change: Change, account_id: int) -> None:
    """Block an account of your own kind."""
    account = await _other(change, account_id)
    if await change.db.execute(
        "insert into blocks values ($1, $2) on conflict do nothing", change.viewer.id, account_id
    ):
        await limits.BLOCKS.enforce(change.db, change.viewer.id)
        change.effects.tell_account(change.viewer.id, events.BlockAdded(account=account))


async def unblock(change: Change, account_id: int) -> None:
    """Lift a block."""
    account = await _other(change, account_id)
    if await change.db.execute(
        "delete from blocks where (blocker_id, blocked_id) = ($1, $2)", change.viewer.id, account_id
    ):
        change.effects.tell_account(change.viewer.id, events.BlockRemoved(account=account))
