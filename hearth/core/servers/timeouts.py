"""Timeouts: a member stays and reads, but can't send, edit or react until a given time."""

from collections.abc import Collection

from hearth.core.access import lookup
from hearth.core.access.audience import Audience
from hearth.core.access.transactions import Change, Chore, Snapshot, Writer, change_versions, committing
from hearth.core.access.viewer import ACCOUNT, account_from
from hearth.core.servers import announcing, audit, members
from hearth.core.servers.audit import Deed
from hearth.db.connection import DbConnection
from hearth.models import events
from hearth.models.errors import Forbidden
from hearth.models.requests import NewTimeout, Unchecked
from hearth.models.shapes import Account, MemberTimeout

ENDED_AT_ONCE = 100


async def list_timeouts(at: Snapshot, server_id: int) -> list[MemberTimeout]:
    """Who is timed out, in name order, also those who have left since. Needs Remove members."""
    (await lookup.server(at, server_id)).require("removeMembers")
    rows = await at.db.rows(
        f"""select {ACCOUNT}, until, reason from timeouts join accounts a on a.id = account_id
            where server_id = $1 order by name_key, id""",
        server_id,
    )
    return [MemberTimeout(account=account_from(row), until=row["until"], reason=row["reason"]) for row in rows]


async def impose(change: Change, server_id: int, account_id: int, request: Unchecked[NewTimeout]) -> None:
    """Time a member out, for 28 days at most, in place of any earlier timeout. Needs Remove members."""
    standing = await lookup.locked_server(change, server_id)
    member = await members.target(change, server_id, account_id)
    standing.require("removeMembers")
    if member.owner:
        raise Forbidden("The owner can't be timed out.", "owner_stays")
    _require_another(change, account_id)
    new = request.check()
    async with announcing.access_of(change, server_id, [account_id]):
        until = await change.db.value(
            """insert into timeouts values ($1, $2, clock_timestamp() + $3 * interval '1 second', $4)
               on conflict (server_id, account_id) do update set until = excluded.until, reason = excluded.reason
               returning until""",
            server_id,
            account_id,
            new.seconds,
            new.reason,
        )
    timeout = MemberTimeout(account=Account(**dict(member)), until=until, reason=new.reason)
    change.effects.tell(await _moderators(change, server_id), events.TimeoutAdded(server_id=server_id, timeout=timeout))
    deed = Deed("member.timed_out", account_id, changes={"seconds": new.seconds}, reason=new.reason)
    await audit.record(change, server_id, deed)


async def lift(change: Change, server_id: int, account_id: int) -> None:
    """End a timeout early. Needs Remove members."""
    (await lookup.locked_server(change, server_id)).require("removeMembers")
    _require_another(change, account_id)
    if await end(change, server_id, [account_id]):
        await audit.record(change, server_id, Deed("member.timeout_lifted", account_id))


def _require_another(change: Change, account_id: int) -> None:
    if account_id == change.viewer.id:
        raise Forbidden("You can't set or lift your own timeout.", "not_yourself")


async def end(change: Writer, server_id: int, account_ids: Collection[int]) -> bool:
    """Returns whether any of them had a timeout. The server must be locked, with a new version."""
    async with announcing.access_of(change, server_id, account_ids):
        sql = "delete from timeouts where server_id = $1 and account_id = any($2) returning account_id"
        ended = await change.db.column(sql, server_id, account_ids)
    moderators = await _moderators(change, server_id)
    for id in ended:
        change.effects.tell(moderators, events.TimeoutRemoved(server_id=server_id, account_id=id))
    return bool(ended)


async def end_due(db: DbConnection) -> None:
    """Announce the timeouts that are over. The rules go by the clock, so nobody's sending waits for this."""
    due = "from timeouts where until <= now()"
    for server_id in set(await db.column(f"select server_id {due} order by until limit {ENDED_AT_ONCE}")):
        async with committing(db) as effects:
            if await db.value("select lock_soon($1)", server_id):
                await change_versions(db, [server_id])
                account_ids = await db.column(f"select account_id {due} and server_id = $1", server_id)
                await end(Chore(db, effects), server_id, account_ids)


async def _moderators(change: Writer, server_id: int) -> Audience:
    return await lookup.holders_of(change.db, server_id, "removeMembers", "banMembers")
