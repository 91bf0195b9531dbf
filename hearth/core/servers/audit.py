"""The audit log: who did what to a server and its members. It holds no message's text."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from hearth.core.access import lookup, rules
from hearth.core.access.rules import ChannelFeed
from hearth.core.access.transactions import Change, Snapshot
from hearth.core.access.viewer import ACCOUNT, Viewer, account_from
from hearth.core.ids import time_of
from hearth.core.limits import PAGE
from hearth.db.connection import DbConnection
from hearth.models.requests import Before, Unchecked
from hearth.models.shapes import Audit, AuditAction, AuditEntry


class Deed(NamedTuple):
    """What is to become an entry."""

    action: AuditAction
    account_id: int | None = None
    channel: ChannelFeed | None = None
    role_name: str | None = None
    changes: Mapping[str, Any] = {}
    reason: str | None = None
    agent_traffic: bool = False


Done = tuple[Viewer, int, Deed]
"""An actor, the server, which must be locked, and what they did there."""


async def record(change: Change, server_id: int, deed: Deed) -> None:
    await record_many(change.db, [(change.viewer, server_id, deed)])


async def record_many(db: DbConnection, done: Collection[Done]) -> None:
    rows = [
        {
            "server_id": server_id,
            "actor_id": actor.id,
            "action": deed.action,
            "reason": deed.reason,
            "account_id": deed.account_id,
            "channel_name": deed.channel and deed.channel.name,
            "private_channel_id": deed.channel.id if deed.channel and deed.channel.private else None,
            "role_name": deed.role_name,
            "changes": deed.changes,
            "agent_traffic": deed.agent_traffic or actor.is_agent,
        }
        for actor, server_id, deed in done
    ]
    if rows:
        columns = ", ".join(rows[0])
        await db.execute(
            f"insert into audit ({columns}) select {columns} from jsonb_populate_recordset(null::audit, $1)", rows
        )


async def list_entries(at: Snapshot, server_id: int, query: Unchecked[Before]) -> Audit:
    """The audit log, without private channels and agents that you can't see. Needs Ban members.

    Only the owner sees the entries of a private channel that has been deleted.
    """
    channels = await lookup.channels_in(at, server_id)
    standing = channels[0].standing
    standing.require("banMembers")
    rows = await at.db.rows(
        f"""select * from audit where server_id = $1 and id < $2 and {rules.sees("agent_traffic", "$3")}
                and (private_channel_id is null or $4 or private_channel_id = any($5))
            order by id desc limit {PAGE + 1}""",
        server_id,
        query.check().bound,
        standing.sees_agents,
        standing.is_owner,
        [channel.id for channel in channels if channel.private],
    )
    named = {id for row in rows for id in (row["actor_id"], row["account_id"]) if id}
    found = await at.db.rows(f"select {ACCOUNT} from accounts a where id = any($1)", named)
    accounts = {row["id"]: account_from(row) for row in found}
    entries = [
        AuditEntry(
            **row, at=time_of(row["id"]), actor=accounts[row["actor_id"]], account=accounts.get(row["account_id"])
        )
        for row in rows[:PAGE]
    ]
    return Audit(entries=entries, has_more=len(rows) > PAGE)
