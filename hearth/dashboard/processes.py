"""The processes that are running, on all nodes."""

from hearth.db.connection import DbConnection
from hearth.models.operator import Process

SILENT_SECONDS = 5
GONE_SECONDS = 60


async def running(db: DbConnection) -> dict[int, Process]:
    """A process that died drops out at once, with its session. A frozen one is first listed as not responding."""
    rows = await db.rows(
        f"""select id, report, seen_at > now() - interval '{SILENT_SECONDS} seconds' from processes
            where seen_at > now() - interval '{GONE_SECONDS} seconds'
              and backend = any(array(select pid from pg_stat_activity))"""
    )
    return {id: Process(**report | {"responding": responding}) for id, report, responding in rows}
