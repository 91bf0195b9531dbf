"""What gateways note about their connections, and how long it and the samples are kept."""

from collections.abc import Collection, Sequence

from hearth.dashboard import processes
from hearth.db.connection import DbConnection
from hearth.models.operator import Disconnect, DisconnectQuery, Disconnects
from hearth.models.requests import Unchecked

HISTORY_SECONDS = 15 * 60
DISCONNECTS_KEPT = 10_000
DISCONNECTS_SHOWN = 30


async def note_disconnects(db: DbConnection, disconnects: Sequence[object]) -> None:
    await db.execute(
        """insert into disconnects (account_id, disconnect)
           select (value #>> '{account,id}')::bigint, value from jsonb_array_elements($1)""",
        disconnects,
    )


async def latest_disconnects(db: DbConnection, account_id: int | None = None) -> list[Disconnect]:
    where, args = ("", ()) if account_id is None else ("where account_id = $1", (account_id,))
    rows = await db.column(
        f"select disconnect from disconnects {where} order by id desc limit {DISCONNECTS_SHOWN}", *args
    )
    return [Disconnect(**row) for row in rows]


async def list_disconnects(db: DbConnection, query: Unchecked[DisconnectQuery]) -> Disconnects:
    """The sockets that have closed lately, on all nodes."""
    wanted = query.check()
    matching = wanted.model_dump(include={"reason", "cause"}, exclude_none=True)
    rows = await db.rows(
        "select id, disconnect from disconnects where id < $1 and disconnect @> $2 order by id desc limit $3",
        wanted.before,
        matching,
        wanted.limit + 1,
    )
    page = rows[: wanted.limit]
    return Disconnects(
        disconnects=[Disconnect(**row["disconnect"]) for row in page],
        next=page[-1]["id"] if len(rows) > len(page) else None,
    )


async def note_agents_seen(db: DbConnection, agent_ids: Collection[int]) -> None:
    await db.execute(
        "insert into agents_seen select unnest($1::bigint[]), now() on conflict (agent_id) do update set at = now()",
        sorted(agent_ids),
    )


async def forget_old(db: DbConnection) -> None:
    await db.execute(f"""
        delete from samples where at < date_part('epoch', now()) - {HISTORY_SECONDS};
        delete from disconnects where id <= (select max(id) from disconnects) - {DISCONNECTS_KEPT};
        delete from answers where at < now() - interval '{processes.GONE_SECONDS} seconds'
    """)
    await processes.forget_old(db)
