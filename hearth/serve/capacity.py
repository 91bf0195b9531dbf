"""How many connections to Postgres Hearth's processes can open, and how many an outside Postgres allows."""

from hearth.db.connection import DbConnection
from hearth.settings import Settings

# Each is the process's pools, its reporter's connection, and the one with which it follows the log.
CONNECTIONS = {"api": 16, "gateway": 18, "fanout": 4}
FOR_COMMANDS = 2


def needed(settings: Settings) -> int:
    """The most that one `hearth serve` opens."""
    return (
        settings.api_workers * CONNECTIONS["api"] + settings.gateways * CONNECTIONS["gateway"] + CONNECTIONS["fanout"]
    )


async def allowed(db: DbConnection) -> int:
    """The lowest of the server's, the database's and the user's limits, less a few for the operator's commands."""
    limit: int = await db.value("""
        select least(
            current_setting('max_connections')::integer - current_setting('superuser_reserved_connections')::integer
                - coalesce(current_setting('reserved_connections', true)::integer, 0),
            (select nullif(datconnlimit, -1) from pg_database where datname = current_database()),
            (select nullif(rolconnlimit, -1) from pg_roles where rolname = session_user)
        )
    """)
    return max(limit - FOR_COMMANDS, 0)


def fitted(settings: Settings, room: int) -> Settings:
    """Lower the numbers of processes that the operator hasn't set, the larger first, until they fit or are 1."""
    counts = {name: getattr(settings, name) for name in ("gateways", "api_workers")}
    defaults = [name for name in counts if name not in settings.model_fields_set]
    while needed(settings) > room and (lowerable := [name for name in defaults if counts[name] > 1]):
        counts[max(lowerable, key=counts.__getitem__)] -= 1
        settings = settings.model_copy(update=counts)
    return settings


def shortage(wanted: int, room: int) -> str:
    return (
        f"Under load Hearth can open {wanted} connections, and Postgres has room for {room}: raise max_connections "
        "and any limit on the user or the database, or lower HEARTH_API_WORKERS and HEARTH_GATEWAYS."
    )
