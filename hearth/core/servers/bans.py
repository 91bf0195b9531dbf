"""Bans: removals that last."""

from hearth.core.access import lookup
from hearth.core.access.audience import Audience
from hearth.core.access.transactions import Change, Snapshot
from hearth.core.access.viewer import account_from
from hearth.core.servers import members
from hearth.models import events
from hearth.models.shapes import Account


async def list_bans(at: Snapshot, server_id: int) -> list[Account]:
    """Who is banned, in name order. Needs Ban members."""
    (await lookup.server(at, server_id)).require("banMembers")
    rows = await at.db.rows(
        "select a.* from bans join accounts a on a.id = account_id where server_id = $1 order by name_key, id",
        server_id,
    )
    return [account_from(row) for row in rows]


async def ban(change: Change, server_id: int, account_id: int) -> None:
    """Remove a member and keep them out. Needs Ban members."""
    standing = await lookup.locked_server(change, server_id, account_id)
    # Only those who may ban get 204 for a repeat. Others get 404, which doesn't reveal the ban.
    if standing.has("banMembers") and await members.is_banned(change.db, server_id, account_id):
        return
    member = await members.target(change, server_id, account_id)
    standing.require("banMembers")
    members.require_removable(change, standing, account_id)
    await members.end_membership(change, standing.server_id, [account_id])
    await change.db.execute("insert into bans values ($1, $2)", server_id, account_id)
    await _tell_those_who_ban(change, events.BanAdded(server_id=server_id, account=Account(**dict(member))))


async def unban(change: Change, server_id: int, account_id: int) -> None:
    """Lift a ban. Needs Ban members."""
    (await lookup.locked_server(change, server_id)).require("banMembers")
    row = await change.db.row(
        "delete from bans using accounts a where (server_id, account_id) = ($1, $2) and a.id = $2 returning a.*",
        server_id,
        account_id,
    )
    if row:
        await _tell_those_who_ban(change, events.BanRemoved(server_id=server_id, account=account_from(row)))


async def _tell_those_who_ban(change: Change, event: events.ServerEvent) -> None:
    groups = await lookup.member_groups(change.db, event.server_id)
    account_ids = [id for standing, ids in groups if standing.has("banMembers") for id in ids]
    change.effects.tell(Audience.accounts(account_ids, event.server_id), event)
