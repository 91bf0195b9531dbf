"""Freeing the locks of a process that froze, or a machine that vanished, in the middle of a statement."""

from hearth.db.connection import SILENT_SECONDS, DbConnection


async def end_stalled(db: DbConnection, seconds: float = SILENT_SECONDS) -> None:
    """End the sessions that have waited this long for their client.

    Postgres's own timeout runs only between statements. It misses a client that stops while sending a statement,
    between preparing and executing it, or while its rows are unread.
    """
    await db.execute(
        """select pg_terminate_backend(pid) from pg_stat_activity
           where (datname, usename, application_name) = (current_database(), current_user, 'hearth')
             and state = 'active' and wait_event_type = 'Client'
             and state_change < now() - make_interval(secs => $1)""",
        seconds,
    )
