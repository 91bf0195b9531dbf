"""Accounts, as the operator looks them up."""

from itertools import chain

from hearth.core.access.viewer import account_from
from hearth.dashboard import records
from hearth.dashboard.connections import with_current_scopes
from hearth.dashboard.questions import ask
from hearth.db.connection import DbConnection, Row
from hearth.db.pool import Pool
from hearth.models.errors import NotFound
from hearth.models.operator import (
    AccountDetail,
    AccountList,
    AccountQuery,
    AccountStatus,
    Actor,
    NameQuery,
    OfflineAgents,
)
from hearth.models.requests import Unchecked

_ACCOUNTS = """
    select id, username, kind, display_name, suspended, count(*) over () as total,
        (select at from agents_seen where agent_id = id) as last_seen_at
    from accounts where not deleted
"""
_NAMED = "name_key >= $1 and name_key < $1 || chr(127)"  # Usernames are ASCII.


def _status_from(row: Row) -> AccountStatus:
    return AccountStatus(account=account_from(row), suspended=row["suspended"], last_seen_at=row["last_seen_at"])


def _list_from(rows: list[Row]) -> AccountList:
    return AccountList(total=rows[0]["total"] if rows else 0, accounts=[_status_from(row) for row in rows])


async def find(db: DbConnection, query: Unchecked[AccountQuery]) -> AccountList:
    """People and agents, by name."""
    wanted = query.check()
    among = "suspended" if wanted.suspended else "kind in ('human', 'agent')"  # Either condition can use an index.
    sql = f"{_ACCOUNTS} and {among} and {_NAMED} order by name_key, id limit $2"
    return _list_from(await db.rows(sql, wanted.q.lower(), wanted.limit))


async def offline_agents(pool: Pool, query: NameQuery) -> OfflineAgents:
    answers, missing = await ask(pool, "agents")
    if missing:
        return OfflineAgents(total=0, accounts=[], silent_gateways=missing)
    sql = f"""{_ACCOUNTS} and kind = 'agent' and {_NAMED} and id not in (select unnest($3::bigint[]))
              order by last_seen_at desc nulls last, name_key limit $2"""
    async with pool.connection() as db:
        rows = await db.rows(sql, query.q.lower(), query.limit, list(chain(*answers)))
    return OfflineAgents(**dict(_list_from(rows)), silent_gateways=0)


async def detail(pool: Pool, account_id: int) -> AccountDetail:
    async with pool.connection() as db:
        if (row := await db.row(f"{_ACCOUNTS} and id = $1", account_id)) is None:
            raise NotFound
        disconnects = await records.latest_disconnects(db, account_id)
    answers, missing = await ask(pool, "actor", account_id)
    actors = sorted((Actor(**answer) for answer in answers if answer), key=lambda actor: actor.gateway)
    actors = [
        actor.model_copy(update={"connections": await with_current_scopes(pool, actor.connections)}) for actor in actors
    ]
    return AccountDetail(**dict(_status_from(row)), actors=actors, disconnects=disconnects, silent_gateways=missing)
