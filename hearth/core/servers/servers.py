"""Servers: creating, changing and deleting them, their invite codes, and seeing agents in them."""

import secrets

from hearth.core import limits
from hearth.core.access import lookup, rules
from hearth.core.access.audience import view_stream
from hearth.core.access.rules import Standing
from hearth.core.access.transactions import Change, Snapshot, Transaction
from hearth.core.messages import purging
from hearth.core.servers import announcing, audit, channels, imports, members, timeouts
from hearth.core.servers.audit import Deed
from hearth.log.entries import Subscription
from hearth.models import events
from hearth.models.base import MAX_ID
from hearth.models.errors import Invalid, NotFound
from hearth.models.requests import NewServer, ServerChanges, Unchecked, View
from hearth.models.shapes import Invite, Server

_CODE_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # No two of these look alike.


def new_invite_code() -> str:
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(12))


async def standings(at: Transaction) -> list[Standing]:
    rows = await at.db.rows(
        f"""select {lookup.STANDING} from {lookup.STANDINGS}
            where me.account_id = $1 and {rules.within_limit("me.server_id", "$2")} order by me.joined""",
        at.viewer.id,
        at.viewer.server_ids,
    )
    return [lookup.standing_from(row) for row in rows]


async def list_servers(at: Snapshot) -> list[Server]:
    """Your servers, in the order that you joined them."""
    return [standing.to_server() for standing in await standings(at)]


async def get(at: Snapshot, server_id: int) -> Server:
    """One of your servers."""
    return (await lookup.server(at, server_id)).to_server()


async def create(change: Change, request: Unchecked[NewServer]) -> Server:
    """Create a server with a `general` channel. An agent's server is for agents only."""
    await change.lock()
    change.viewer.require_unlimited()
    server_id = await change.db.value(
        """with server as (
               insert into servers (name, owner_id, agent_only, invite_code) values ($1, $2, $3, $4) returning id
           ),
           versioned as (insert into versions select id, id from server)
           insert into channels (server_id, name, private) select id, $5, false from server returning server_id""",
        request.check().name,
        change.viewer.id,
        change.viewer.is_agent,
        new_invite_code(),
        channels.GENERAL,
    )
    admitted = await members.admit(change, server_id, [change.viewer.account])
    await limits.SERVERS.enforce(change.db, change.viewer.id)
    await limits.OWNED_SERVERS.enforce(change.db, change.viewer.id)
    return admitted[change.viewer.id]


async def update(change: Change, server_id: int, request: Unchecked[ServerChanges]) -> Server:
    """Rename your server, allow agents or send them all away, or hand it over."""
    before = await lookup.locked_server(change, server_id)
    before.require_owner()
    changes = request.check()
    if changes.allow_agents is not None and before.agent_only:
        raise Invalid("A server of agents has no setting for allowing them.")

    await change.db.execute(
        "update servers set name = coalesce($2, name), allow_agents = coalesce($3, allow_agents) where id = $1",
        server_id,
        changes.name,
        changes.allow_agents,
    )
    was = {"name": before.server_name, "allowAgents": before.allow_agents}
    asked = changes.model_dump(exclude={"owner_id"}, exclude_none=True)
    if changed := {key: value for key, value in asked.items() if value != was[key]}:
        await audit.record(change, server_id, Deed("server.updated", changes=changed))
    if changes.allow_agents is False and before.allow_agents:
        await _send_agents_away(change, before)
    if changes.owner_id is not None and changes.owner_id != before.owner_id:
        await _hand_over(change, before, changes.owner_id)
    after = await lookup.server(change, server_id)
    if after != before:
        await announcing.server_updated(change, after)
    return after.to_server()


async def _send_agents_away(change: Change, standing: Standing) -> None:
    server_id, control = standing.server_id, change.effects.control
    viewer_ids = await change.db.column(
        "update members set sees_agents = false where server_id = $1 and sees_agents and kind = 'human' "
        "returning account_id",
        server_id,
    )
    due = set(await announcing.subscriptions_due(change.db, server_id, viewer_ids))
    for id, stream in due:
        if stream <= MAX_ID and (plain := Subscription(id, view_stream(stream, False))) in due:
            control.unsubscribe.append(Subscription(id, view_stream(stream, True)))
            control.subscribe.append(plain)
    agent_ids = await change.db.column("select account_id from members where server_id = $1 and sees_agents", server_id)
    await members.end_membership(change, standing.server_id, agent_ids)


async def _hand_over(change: Change, standing: Standing, heir_id: int) -> None:
    server_id, both = standing.server_id, [standing.owner_id, heir_id]
    heirs = await members.load(change.db, server_id, [heir_id])
    if not heirs or heirs[0].kind != standing.server_kind:
        raise Invalid("Only a member of this server can become its owner.", "not_a_member")
    if await imports.is_unclaimed(change.db, heir_id):
        raise Invalid("Nobody has claimed that imported account yet, so it can't own the server.", "unclaimed")
    await audit.record(change, server_id, Deed("server.handed_over", heir_id))
    await timeouts.end(change, server_id, [heir_id])
    async with announcing.access_of(change, server_id, both):
        await change.db.execute("update servers set owner_id = $2 where id = $1", server_id, heir_id)
    await members.announce_updated(change, standing, both)
    private = await change.db.column("select id from channels where server_id = $1 and private", server_id)
    announcing.access_lists_updated(change, server_id, private)


async def delete(change: Change, server_id: int) -> None:
    """Delete your server, with all that was said in it."""
    standing = await lookup.locked_server(change, server_id)
    standing.require_owner()
    await remove(change, standing)


async def remove(change: Change, standing: Standing) -> None:
    server_id = standing.server_id
    channel_ids = await change.db.column("select id from channels where server_id = $1", server_id)
    await change.db.execute(
        """with unversioned as (delete from versions where lock = $1),
           unlimited as (delete from allowances where account_id = $1)
           delete from servers where id = $1""",
        server_id,
    )
    await purging.schedule(change.db, channel_ids, server_id)
    change.effects.tell(standing.audience, events.ServerRemoved(server_id=server_id))


async def set_view(change: Change, server_id: int, request: Unchecked[View]) -> Server:
    """Show or hide agent activity, for yourself, in a server that allows agents. For people only."""
    standing = await lookup.locked_server(change, server_id)
    if change.viewer.is_agent or not standing.allow_agents:
        raise NotFound
    async with announcing.access_of(change, server_id, [change.viewer.id]):
        await change.db.execute(
            "update members set sees_agents = $3 where (account_id, server_id) = ($1, $2)",
            change.viewer.id,
            server_id,
            request.check().show_agents,
        )
    return (await lookup.server(change, server_id)).to_server()


async def invite(at: Snapshot, server_id: int) -> Invite:
    """The server's invite code."""
    await lookup.server(at, server_id)
    return Invite(code=await at.db.value("select invite_code from servers where id = $1", server_id))


async def replace_invite(change: Change, server_id: int) -> Invite:
    """Replace your server's invite code. The old one stops working."""
    standing = await lookup.locked_server(change, server_id)
    standing.require_owner()
    code = new_invite_code()
    await change.db.execute("update servers set invite_code = $2 where id = $1", server_id, code)
    change.effects.tell(standing.audience, events.InviteUpdated(server_id=server_id))
    await audit.record(change, server_id, Deed("invite.replaced"))
    return Invite(code=code)
