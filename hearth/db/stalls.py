"""Freeing the locks of a process that froze, or a machine that vanished, in the middle of a statement."""

from hearth.db.connection import SILENT_SECONDS, DbConnection


async def end_stalled(db: DbConnection, seconds: float = SILENT_SECONDS) -> None:
    """Postgres's own timeout runs only between statements: not between preparing one and executing it, nor while
    half of one has arrived or its rows go unread."""
    await db.execute(
        """select pg_terminate_backend(pid) from pg_stat_activity
           where (datname, usename, application_name) = (current_database(), current_user, 'hearth')
             and state = 'active' and wait_event_type = 'Client'
             and state_change < now() - make_interval(secs => $1)""",
        seconds,
    )
