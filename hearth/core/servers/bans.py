"""Bans: removals that last, and that can take the banned person's recent messages with them."""

from dataclasses import dataclass

from hearth.core.access import lookup
from hearth.core.access.transactions import Change, Snapshot
from hearth.core.access.viewer import ACCOUNT, account_from
from hearth.core.ids import SECOND
from hearth.core.servers import audit, members
from hearth.core.servers.audit import Deed
from hearth.db.connection import DbConnection
from hearth.models import events
from hearth.models.errors import NotFound
from hearth.models.requests import NewBan, Unchecked
from hearth.models.shapes import Account, Ban

SCANNED_AT_ONCE = 5000


@dataclass
class Sweep:
    """Finds the messages that go with a ban, newest first. No index lists them by author, so it reads in steps."""

    server_id: int
    author_id: int
    channel_ids: list[int]
    after: int
    before: int | None
    """None once all have been found."""

    async def find_more(self, db: DbConnection) -> list[int]:
        self.before, found = await db.one(
            f"""select min(id), array_agg(id order by id desc) filter (where author_id = $2 and channel_id = any($3))
                from (
                    select id, author_id, channel_id from messages where home_id = $1 and id > $4 and id < $5
                    order by id desc limit {SCANNED_AT_ONCE}
                ) step""",
            self.server_id,
            self.author_id,
            self.channel_ids,
            self.after,
            self.before,
        )
        return found or []


async def list_bans(at: Snapshot, server_id: int) -> list[Ban]:
    """Who is banned, in name order. Needs Ban members."""
    (await lookup.server(at, server_id)).require("banMembers")
    rows = await at.db.rows(
        f"""select {ACCOUNT}, reason from bans join accounts a on a.id = account_id
            where server_id = $1 order by name_key, id""",
        server_id,
    )
    return [Ban(**row) for row in rows]


async def ban(change: Change, server_id: int, account_id: int, request: Unchecked[NewBan]) -> Sweep | None:
    """Returns the messages that the caller is to delete once the ban has committed."""
    standing = await lookup.locked_server(change, server_id, account_id)
    is_banned = await members.is_banned(change.db, server_id, account_id)
    try:
        account: Account = await members.target(change, server_id, account_id)
    except NotFound:
        account = await _former_member(change, server_id, account_id, is_banned=is_banned)
        # Only those who may ban get 204 for a repeat. Others get 404, which doesn't reveal the ban.
        if not (is_banned and standing.has("banMembers")) and not request.check().former:
            raise
    standing.require("banMembers")
    members.require_removable(change, standing, account_id)
    new = request.check()
    if new.delete_seconds:
        standing.require("deleteMessages")
    if not is_banned:
        await members.end_membership(change, server_id, [account_id])
        await change.db.execute("insert into bans values ($1, $2, $3)", server_id, account_id, new.reason)
        await _tell(change, events.BanAdded(server_id=server_id, account=Ban(**dict(account), reason=new.reason)))
        await audit.record(change, server_id, Deed("member.banned", account_id, reason=new.reason))
    return await _sweep(change, server_id, account_id, new) if new.delete_seconds else None


async def _former_member(change: Change, server_id: int, account_id: int, *, is_banned: bool) -> Account:
    row = await change.db.row(
        """select * from accounts where id = $2 and (kind = 'human' or $3)
               and ($4 or exists(select from past_members where (account_id, server_id) = ($2, $1)))""",
        server_id,
        account_id,
        change.viewer.is_agent,
        is_banned,
    )
    if row is None:
        raise NotFound
    return account_from(row)


async def _sweep(change: Change, server_id: int, account_id: int, new: NewBan) -> Sweep:
    deed = Deed("member.messages_deleted", account_id, changes={"deleteSeconds": new.delete_seconds}, reason=new.reason)
    await audit.record(change, server_id, deed)
    channel_ids = [channel.id for channel in await lookup.channels_in(change, server_id) if channel.can_delete]
    now = await change.db.value("select take_ids()")
    return Sweep(server_id, account_id, channel_ids, after=now - new.delete_seconds * SECOND, before=now)


async def unban(change: Change, server_id: int, account_id: int) -> None:
    """Lift a ban. Needs Ban members."""
    (await lookup.locked_server(change, server_id)).require("banMembers")
    row = await change.db.row(
        "delete from bans using accounts a where (server_id, account_id) = ($1, $2) and a.id = $2 returning a.*",
        server_id,
        account_id,
    )
    if row:
        await _tell(change, events.BanRemoved(server_id=server_id, account=account_from(row)))
        await audit.record(change, server_id, Deed("member.unbanned", account_id))


async def _tell(change: Change, event: events.ServerEvent) -> None:
    change.effects.tell(await lookup.holders_of(change.db, event.server_id, "banMembers"), event)
