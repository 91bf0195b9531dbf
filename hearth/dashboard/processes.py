"""The processes of all nodes: those that are running, and those that have ended."""

from collections.abc import Collection

from hearth.db.connection import DbConnection, Row
from hearth.models.operator import Process, Restart

SILENT_SECONDS = 5
GONE_SECONDS = 60
RESTARTS_KEPT = 50
RESTART_DAYS = 7

# A process's session ends with it. Postgres may give that session's pid to a later one.
_RUNNING = f"""
    seen_at > now() - interval '{GONE_SECONDS} seconds' and exists (
        select from pg_stat_activity where pid = backend and coalesce(backend_start <= seen_at, true)
    )
"""


async def running(db: DbConnection) -> dict[int, Process]:
    """A process that died drops out at once. A frozen one is first listed as not responding."""
    rows = await db.rows(f"select id, report, date_part('epoch', now() - seen_at) from processes where {_RUNNING}")
    return {
        id: Process(**report, responding=age < SILENT_SECONDS, report_age_seconds=round(max(age, 0), 2))
        for id, report, age in rows
    }


async def note_connected_agents(db: DbConnection, agent_ids: Collection[int]) -> None:
    """Call this on the session that the gateway reports with."""
    sql = "update processes set agent_ids = $1 where backend = pg_backend_pid() and agent_ids <> $1"
    await db.execute(sql, list(agent_ids))


async def connected_agents(db: DbConnection) -> set[int]:
    return {id for ids in await db.column(f"select agent_ids from processes where {_RUNNING}") for id in ids}


async def restarts(db: DbConnection) -> list[Restart]:
    """A process that had only lost its session leaves this list again with its next report."""
    sql = f"select seen_at, report from processes where not ({_RUNNING}) order by seen_at desc limit {RESTARTS_KEPT}"
    return [_restart_from(row) for row in await db.rows(sql)]


def _restart_from(row: Row) -> Restart:
    at, report = row
    still_open = report["levels"]["sockets"] if report["levels"] else 0
    return Restart(
        **report,
        at=at,
        uptime_seconds=round(max(at.timestamp() - report["started_at"], 0), 1),
        crashed=not report["stopped"] if "stopped" in report else None,  # Hearth 0.1.0 didn't mark its last report.
        sockets_lost=still_open + report.get("closed_on_stopping", 0),
    )


async def forget_old(db: DbConnection) -> None:
    await db.execute(f"""
        delete from processes where seen_at < now() - interval '{RESTART_DAYS} days' or id in (
            select id from processes where not ({_RUNNING}) order by seen_at desc offset {RESTARTS_KEPT}
        )
    """)
