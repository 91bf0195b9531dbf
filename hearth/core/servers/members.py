"""A server's members: listing them, joining, leaving and being removed."""

from collections.abc import Collection

from hearth.core import limits
from hearth.core.access import lookup, rules
from hearth.core.access.audience import Audience
from hearth.core.access.rules import Standing
from hearth.core.access.transactions import Change, Snapshot, Transaction, Writer
from hearth.core.access.viewer import ACCOUNT
from hearth.core.servers import announcing, audit
from hearth.core.servers.audit import Deed
from hearth.db.connection import DbConnection, Row
from hearth.models import events
from hearth.models.errors import Forbidden, Invalid, NotFound, Refusal
from hearth.models.requests import MemberPaging, Unchecked, Why
from hearth.models.shapes import Account, Invitation, Kind, Member, Server
from hearth.models.text import loose
from hearth.runtime.tasks import in_portions

_MEMBERS = f"""
    select {ACCOUNT}, a.id = (select owner_id from servers where id = $1) as owner, m.role_ids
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
            and (strpos(m.name_key, $7) > 0 or strpos(a.display_key, $7) > 0)
            order by m.name_key, m.account_id limit $6""",
        server_id,
        standing.sees_agents,
        after_key,
        paging.after or 0,
        prefix,
        paging.limit,
        loose(paging.search),
    )
    return [Member(**row) async for portion in in_portions(rows) for row in portion]


def _admits(kind: str) -> str:
    """SQL for whether a server takes this kind of account."""
    return f"case {kind} when 'agent' then agent_only or allow_agents else not agent_only end"


def _unknown_invite() -> NotFound:
    return NotFound("That invite code doesn't work.", "unknown_invite")


async def invited_to(db: DbConnection, kind: Kind, code: str) -> Row:
    """The id and name of the server that a code lets this kind of account into."""
    server = await db.row(f"select id, name from servers where invite_code = $1 and {_admits('$2')}", code, kind)
    if server is None:
        raise _unknown_invite()
    return server


async def invitation(db: DbConnection, code: str) -> Invitation:
    return Invitation(server_name=(await invited_to(db, "human", code))["name"])


async def join(change: Writer, server_id: int, code: str, accounts: list[Account]) -> dict[int, Server | Refusal]:
    """Let accounts in with a code, and return the result for each. The server and the accounts must be locked."""
    rows = await change.db.rows(
        f"""select asked.id,
                exists(select from servers where (id, invite_code) = ($1, $2) and {_admits("kind")}) as is_invited,
                exists(select from bans where (server_id, account_id) = ($1, asked.id)) as is_banned,
                (select count(*) from members where account_id = asked.id and server_id <> $1) as other_servers
            from unnest($3::bigint[], $4::text[]) asked(id, kind)""",
        server_id,
        code,
        [account.id for account in accounts],
        [account.kind for account in accounts],
    )
    refusals: dict[int, Refusal] = {}
    for row in rows:
        if not row["is_invited"]:
            refusals[row["id"]] = _unknown_invite()
        elif row["is_banned"]:
            refusals[row["id"]] = Forbidden("You're banned from this server.", "banned")
        elif row["other_servers"] >= limits.SERVERS.maximum:
            refusals[row["id"]] = limits.SERVERS.refusal()
    return {**await admit(change, server_id, [each for each in accounts if each.id not in refusals]), **refusals}


async def is_banned(db: DbConnection, server_id: int, account_id: int) -> bool:
    return bool(await db.value("select true from bans where (server_id, account_id) = ($1, $2)", server_id, account_id))


async def admit(change: Writer, server_id: int, accounts: list[Account]) -> dict[int, Server]:
    """Make these accounts members, unless they are. Returns the server as each of them sees it."""
    if not accounts:
        return {}
    by_id = {account.id: account for account in accounts}
    async with announcing.access_of(change, server_id, by_id) as standings:
        added = await add_rows(change.db, server_id, list(by_id))
    for id in added:
        member = Member(**dict(by_id[id]), owner=standings[id].is_owner, role_ids=[])
        event = events.MemberAdded(server_id=server_id, member=member)
        change.effects.tell(standings[id].audience, event, agent_traffic=member.kind == "agent")
    return {id: standing.to_server() for id, standing in standings.items()}


async def add_rows(db: DbConnection, server_id: int, account_ids: list[int]) -> list[int]:
    """Only store the memberships. Returns the accounts that had none."""
    return await db.column(
        """insert into members (account_id, server_id, joined, kind, name_key, sees_agents)
           select id, $2, (select take_ids()), kind, name_key, kind = 'agent' from accounts where id = any($1)
           on conflict do nothing returning account_id""",
        account_ids,
        server_id,
    )


async def remove(change: Change, server_id: int, account_id: int, query: Unchecked[Why]) -> None:
    """Remove a member, who may come back with the invite code. Needs Remove members."""
    standing = await lookup.locked_server(change, server_id, account_id)
    await target(change, server_id, account_id)
    standing.require("removeMembers")
    require_removable(change, standing, account_id)
    await audit.record(change, server_id, Deed("member.removed", account_id, reason=query.check().reason))
    await end_membership(change, server_id, [account_id])


def require_removable(change: Change, standing: Standing, account_id: int) -> None:
    if account_id == standing.owner_id:
        raise Forbidden("The owner can't be removed or banned.", "owner_stays")
    if account_id == change.viewer.id:
        raise Forbidden("You can't remove or ban yourself; leave the server instead.", "not_yourself")


async def end_membership(change: Writer, server_id: int, account_ids: Collection[int]) -> None:
    """They lose their roles, private channels and view of agents, and don't get them back by rejoining."""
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
        change.effects.tell(Audience.server(server_id), event, agent_traffic=kind == "agent")
    announcing.access_lists_updated(change, server_id, set(private))


async def announce_updated(change: Change, standing: Standing, account_ids: Collection[int]) -> None:
    for member in await load(change.db, standing.server_id, account_ids):
        change.effects.tell(standing.audience, events.MemberUpdated(server_id=standing.server_id, member=member))
