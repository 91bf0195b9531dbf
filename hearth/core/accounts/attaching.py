"""Attaching an imported account to the one that its person already has. The imported one then counts as deleted."""

from dataclasses import dataclass, field

from hearth.core import limits
from hearth.core.access import lookup, rules
from hearth.core.access.audience import Audience
from hearth.core.access.transactions import Change
from hearth.core.access.viewer import Viewer
from hearth.core.accounts import accounts, password_links
from hearth.core.servers import announcing, imports, members
from hearth.db.connection import DbConnection
from hearth.models import events
from hearth.models.errors import Conflict, Forbidden
from hearth.models.requests import LinkSecret, Unchecked
from hearth.models.shapes import Account, Server
from hearth.runtime.tasks import in_portions

SCANNED_AT_ONCE = 50_000
MOVED_AT_ONCE = 5000


@dataclass
class _Traces:
    """The ids of the messages that an account wrote, and of those that it reacted to."""

    written: list[int] = field(default_factory=list)
    reacted: list[int] = field(default_factory=list)


async def attach(change: Change, request: Unchecked[LinkSecret]) -> list[Server]:
    """Use a claim link to make an imported account's messages, reactions and access yours. For people only.

    Returns the server that you are then a member of, if any. A refusal leaves the link as it was.
    """
    change.viewer.require_human()
    db, secret = change.db, request.check().secret
    old = await password_links.holder(db, secret, unclaimed=True)
    import_id = await db.value("select import_id from imported_accounts where account_id = $1", old.id)
    if import_id is None:  # Another request has just used the link.
        raise password_links.dead_link()
    await imports.require_not_running(db, import_id)
    # Only an import can add to these, so the server's writers needn't wait while they are found.
    server_ids = await _server_of(db, import_id)
    traces = await _find(db, server_ids[0], old.id) if server_ids else _Traces()
    blockers = await _blockers_of(db, old.id)

    await change.lock(server_ids, [old.id, *blockers])
    await password_links.holder(db, secret, unclaimed=True)
    if not await _blockers_of(db, old.id) <= blockers:
        raise Conflict("Something changed just now; try again.", "try_again")
    joined = []
    for server_id in await _server_of(db, import_id):  # It may have been deleted meanwhile.
        joined += await _take_over_access(change, server_id, old.id)
        await _take_over_history(change, old.id, traces)
        change.effects.tell(Audience.server(server_id), events.HistoryChanged(server_id=server_id))
    await _take_over_blocks(change, old)
    await db.execute(
        """with mapped as (update imported_accounts set account_id = $2 where account_id = $1)
           update accounts set attached_to = $2 where id = $1""",
        old.id,
        change.viewer.id,
    )
    await accounts.anonymise(Change(db, Viewer(old, 0, None, False, None, [], []), change.effects), known_in=[])
    return joined


async def _server_of(db: DbConnection, import_id: int) -> list[int]:
    return await db.column("select server_id from imports where id = $1 and server_id is not null", import_id)


async def _blockers_of(db: DbConnection, account_id: int) -> set[int]:
    return set(await db.value(f"select {rules.blockers_of('$1')}", account_id))


async def _find(db: DbConnection, server_id: int, account_id: int) -> _Traces:
    """No index lists messages or reactions by account, so it reads the server's in steps."""
    traces, after = _Traces(), 0
    while after is not None:
        after, written, reacted = await db.one(
            f"""select max(id), array_agg(id) filter (where author_id = $2), array_agg(id) filter (
                    where reacted and (select true from reactions where message_id = id and account_id = $2 limit 1)
                )
                from (
                    select id, author_id, reacted from messages where home_id = $1 and id > $3
                    order by id limit {SCANNED_AT_ONCE}
                ) step""",
            server_id,
            account_id,
            after,
        )
        traces.written += written or []
        traces.reacted += reacted or []
    return traces


async def _take_over_access(change: Change, server_id: int, old_id: int) -> list[Server]:
    """A ban on either account refuses it, a timeout carries over, and one that was removed gives no membership."""
    db, me = change.db, change.viewer
    if await members.is_banned(db, server_id, me.id) or await members.is_banned(db, server_id, old_id):
        raise Forbidden("You're banned from this server.", "banned")
    is_member = bool(await members.load(db, server_id, [old_id]))
    if is_member:
        await members.admit(change, server_id, [me.account])
        await limits.SERVERS.enforce(db, me.id)
    async with announcing.access_of(change, server_id, [me.id]):
        await db.execute(
            """with owner as (select owner_id from servers where id = $1),
               known as (insert into past_members values ($3, $1) on conflict do nothing),
               let_in as (
                   insert into channel_members select channel_id, $3 from channel_members, owner
                   where account_id = $2 and owner_id <> $3 on conflict do nothing
               ),
               timed_out as (delete from timeouts where (server_id, account_id) = ($1, $2) returning *),
               carried as (
                   insert into timeouts select $1, $3, until, reason from timed_out, owner where owner_id <> $3
                   on conflict (server_id, account_id) do update set until = greatest(timeouts.until, excluded.until)
               )
               update members me set role_ids = array(select distinct unnest(me.role_ids || old.role_ids) order by 1)
               from members old
               where (me.account_id, me.server_id) = ($3, $1) and (old.account_id, old.server_id) = ($2, $1)""",
            server_id,
            old_id,
            me.id,
        )
    if not is_member:
        return []
    await members.end_membership(change, server_id, [old_id])
    standing = await lookup.server(change, server_id)
    await members.announce_updated(change, standing, [me.id])
    return [standing.to_server()]


async def _take_over_history(change: Change, old_id: int, traces: _Traces) -> None:
    db, ids = change.db, (old_id, change.viewer.id)
    async for some in in_portions(traces.written, MOVED_AT_ONCE):
        await db.execute("update messages set author_id = $2 where id = any($3) and author_id = $1", *ids, some)
    async for some in in_portions(traces.reacted, MOVED_AT_ONCE):
        await db.execute(
            """with old as (delete from reactions where message_id = any($3) and account_id = $1 returning *)
               insert into reactions select message_id, emoji, $2, false from old on conflict do nothing""",
            *ids,
            some,
        )
    await db.execute(
        """with old as (delete from follows where account_id = $1 and chosen is not false returning *),
           followed as (
               insert into follows select parent_id, $2, channel_id, chosen, agent_traffic from old
               on conflict do nothing
           ),
           marks as (
               delete from reads where feed_id = any(array(select parent_id from old)) and account_id = $1 returning *
           ),
           marked as (
               insert into reads select feed_id, $2, last_read_id, joined_after_id from marks
               on conflict (feed_id, account_id) do update
               set last_read_id = greatest(reads.last_read_id, excluded.last_read_id),
                   joined_after_id = greatest(reads.joined_after_id, excluded.joined_after_id)
           )
           insert into notifications
           select $2, id, message_id, read, channel_id, author_id, agent_traffic from notifications
           where account_id = $1 and author_id <> $2 on conflict do nothing""",
        *ids,
    )


async def _take_over_blocks(change: Change, old: Account) -> None:
    """Whoever blocked the imported account now blocks the one that has its messages."""
    me = change.viewer.account
    for id in await change.db.column("delete from blocks where blocked_id = $1 returning blocker_id", old.id):
        change.effects.tell_account(id, events.BlockRemoved(account=old))
        if id != me.id and await change.db.execute(
            "insert into blocks values ($1, $2) on conflict do nothing", id, me.id
        ):
            change.effects.tell_account(id, events.BlockAdded(account=me))
