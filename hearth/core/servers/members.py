"""A server's members: listing them, joining, leaving and being removed."""

from collections.abc import Collection

from hearth.core import limits
from hearth.core.access import lookup, rules
from hearth.core.access.rules import Standing
from hearth.core.access.transactions import Change, Snapshot, Transaction
from hearth.core.servers import announcing
from hearth.db.connection import DbConnection
from hearth.models import events
from hearth.models.errors import Forbidden, Invalid, NotFound
from hearth.models.requests import Join, MemberPaging, Unchecked
from hearth.models.shapes import Invitation, Kind, Member, Server

_MEMBERS = """
    select a.id, a.username, a.kind, a.id = (select owner_id from servers where id = $1) as owner, m.role_ids
    from members m join accounts a on a.id = m.account_id where m.server_id = $1
"""


async def load(db: DbConnection, server_id: int, account_ids: Collection[int]) -> list[Member]:
    """Those of these accounts that are members, in name order."""
    rows = await db.rows(f"{_MEMBERS} and m.account_id = any($2) order by a.name_key", server_id, account_ids)
    return [Member(**row) for row in rows]


async def target(at: Transaction, server_id: int, account_id: int) -> Member:
    """The member whom an action names. For a person, an agent is 404, even if they see agents."""
    found = await load(at.db, server_id, [account_id])
    if not found or (found[0].kind == "agent" and not at.viewer.is_agent):
        raise NotFound
    return found[0]


async def list_members(at: Snapshot, server_id: int, query: Unchecked[MemberPaging]) -> list[Member]:
    """The members in name order: all of them, without `limit`."""
    standing = await lookup.server(at, server_id)
    paging = query.check()
    seen = rules.sees("kind = 'agent'", "$2")
    after_key = ""
    if paging.after is not None:
        # The cursor may be a member who has left since the last page. It must not reveal any other account.
        sql = f"""select name_key from accounts where id = $1 and {seen} and (
                      exists(select from members where (account_id, server_id) = ($1, $3))
                      or exists(select from past_members where (account_id, server_id) = ($1, $3))
                  )"""
        if (after_key := await at.db.value(sql, paging.after, standing.sees_agents, server_id)) is None:
            raise Invalid("Page after the id of a member.")
    prefix = paging.q.lower()
    rows = await at.db.rows(
        f"""{_MEMBERS} and {rules.sees("m.kind = 'agent'", "$2")}
            and (m.name_key, m.account_id) > ($3, $4) and m.name_key >= $5 and m.name_key < $5 || '~'
            order by m.name_key, m.account_id limit $6""",
        server_id,
        standing.sees_agents,
        after_key,
        paging.after or 0,
        prefix,
        paging.limit,
    )
    return [Member(**row) for row in rows]


async def invited_to(db: DbConnection, kind: Kind, code: str) -> int:
    """The server that a code lets this kind of account into."""
    server_id: int | None = await db.value(
        """select id from servers
           where invite_code = $1 and case $2 when 'agent' then agent_only or allow_agents else not agent_only end""",
        code,
        kind,
    )
    if server_id is None:
        raise _unknown_invite()
    return server_id


async def invitation(db: DbConnection, code: str) -> Invitation:
    name = await db.value("select name from servers where id = $1", await invited_to(db, "human", code))
    if name is None:
        raise _unknown_invite()
    return Invitation(server_name=name)


def _unknown_invite() -> NotFound:
    return NotFound("That invite code doesn't work.", "unknown_invite")


async def join(change: Change, request: Unchecked[Join]) -> Server:
    lookup.require_unlimited(change)
    return await join_with(change, request.check().code)


async def join_with(change: Change, code: str) -> Server:
    kind = change.viewer.account.kind
    await change.lock([await invited_to(change.db, kind, code)])
    lookup.require_unlimited(change)
    server_id = await invited_to(change.db, kind, code)
    if await is_banned(change.db, server_id, change.viewer.id):
        raise Forbidden("You're banned from this server.", "banned")
    return (await admit(change, server_id)).to_server()


async def is_banned(db: DbConnection, server_id: int, account_id: int) -> bool:
    return bool(await db.value("select true from bans where (server_id, account_id) = ($1, $2)", server_id, account_id))


async def admit(change: Change, server_id: int) -> Standing:
    viewer = change.viewer
    async with announcing.access_of(change, server_id, [viewer.id]):
        is_new = await change.db.execute(
            """insert into members (account_id, server_id, kind, name_key, sees_agents)
               select id, $2, kind, name_key, kind = 'agent' from accounts where id = $1 on conflict do nothing""",
            viewer.id,
            server_id,
        )
    standing = await lookup.server(change, server_id)
    if is_new:
        await limits.SERVERS.enforce(change.db, viewer.id)
        member = Member(**dict(viewer.account), owner=standing.is_owner, role_ids=[])
        event = events.MemberAdded(server_id=server_id, member=member)
        change.effects.tell(standing.audience, event, agent_traffic=viewer.is_agent)
    return standing


async def leave(change: Change, server_id: int) -> None:
    """Leave a server that you don't own."""
    standing = await lookup.locked_server(change, server_id)
    if standing.is_owner:
        raise Forbidden("Owners can't leave their own server.", "owner_stays")
    await end_membership(change, standing, [change.viewer.id])


async def remove(change: Change, server_id: int, account_id: int) -> None:
    """Remove a member, who may come back with the invite code. Needs Remove members."""
    standing = await lookup.locked_server(change, server_id, account_id)
    await target(change, server_id, account_id)
    standing.require("removeMembers")
    require_removable(change, standing, account_id)
    await end_membership(change, standing, [account_id])


def require_removable(change: Change, standing: Standing, account_id: int) -> None:
    if account_id == standing.owner_id:
        raise Forbidden("The owner can't be removed or banned.", "owner_stays")
    if account_id == change.viewer.id:
        raise Forbidden("You can't remove or ban yourself; leave the server instead.", "not_yourself")


async def end_membership(change: Change, standing: Standing, account_ids: Collection[int]) -> None:
    """They lose their roles, private channels and view of agents, and don't get them back by rejoining."""
    server_id = standing.server_id
    async with announcing.access_of(change, server_id, account_ids):
        private = await change.db.column(
            """delete from channel_members where account_id = any($2)
                   and channel_id = any(array(select id from channels where server_id = $1 and private))
               returning channel_id""",
            server_id,
            account_ids,
        )
        gone = await change.db.rows(
            """with gone as (delete from members where server_id = $1 and account_id = any($2) returning *),
               kept as (insert into past_members select account_id, server_id from gone on conflict do nothing)
               select account_id, kind from gone""",
            server_id,
            account_ids,
        )
    for account_id, kind in gone:
        event = events.MemberRemoved(server_id=server_id, account_id=account_id)
        change.effects.tell(standing.audience, event, agent_traffic=kind == "agent")
    announcing.access_lists_updated(change, server_id, set(private))


async def announce_updated(change: Change, standing: Standing, account_ids: Collection[int]) -> None:
    for member in await load(change.db, standing.server_id, account_ids):
        change.effects.tell(standing.audience, events.MemberUpdated(server_id=standing.server_id, member=member))
