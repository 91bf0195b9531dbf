"""Checks of the database."""

from functools import partial
from typing import NamedTuple

from hearth.core.accounts import operating
from hearth.dashboard import processes
from hearth.db import migrate
from hearth.db.connection import DbConnection
from hearth.doctor.finding import Finding
from hearth.serve import capacity
from hearth.serve.postgres import sizing
from hearth.serve.storage import Storage
from hearth.settings import CannotStart, Settings

_DURABILITY = ("fsync", "synchronous_commit", "full_page_writes")


class Examined(NamedTuple):
    findings: list[tuple[str, Finding]]
    reserve_mb: int | None = None
    """The free space that this Postgres needs."""


def examine(storage: Storage, settings: Settings) -> Examined:
    try:
        storage.require_no_hold()
        if not storage.exists:
            return Examined(
                [("Database", Finding("note", f"There is none yet in {storage}; `hearth serve` makes it."))]
            )
        return storage.run("examine the database", partial(_examine, storage, settings))
    except CannotStart as refusal:
        return Examined([("Database", Finding("FAULT", str(refusal)))])


async def _examine(storage: Storage, settings: Settings, db: DbConnection) -> Examined:
    findings = [
        ("Database", await _server(db, storage)),
        ("Durability", await _durability(db)),
        ("Migrations", await _migrations(db)),
    ]
    if settings.database_url:
        findings.append(("Connections", await _connections(db, settings)))
    if settings.signup != "open" and not await _has_people(db):
        advice = f"HEARTH_SIGNUP is {settings.signup} and nobody has an account: run `hearth create-person NAME`."
        findings.append(("Sign-up", Finding("note", advice)))
    max_wal_mib = await db.value("select setting::integer from pg_settings where name = 'max_wal_size'")
    return Examined(findings, sizing.reserve_mb(max_wal_mib))


async def _server(db: DbConnection, storage: Storage) -> Finding:
    version, size, read_only = await db.one(
        """select split_part(current_setting('server_version'), ' ', 1),
           pg_size_pretty(pg_database_size(current_database())), current_setting('transaction_read_only')::boolean"""
    )
    if read_only:
        return Finding("FAULT", "It is read-only, perhaps a standby: point DATABASE_URL at the primary.")
    return Finding("ok", f"Postgres {version}, with {size} in {storage}.")


async def _durability(db: DbConnection) -> Finding:
    off = await db.column("select name from unnest($1::text[]) name where current_setting(name) = 'off'", _DURABILITY)
    if off:
        return Finding("FAULT", f"A crash could lose acknowledged messages: turn on {' and '.join(off)} in Postgres.")
    return Finding("ok", f"These are on: {', '.join(_DURABILITY)}.")


async def _migrations(db: DbConnection) -> Finding:
    if await migrate.has_table(db, migrate.UNFINISHED_RESTORE):
        return Finding("FAULT", str(migrate.restore_unfinished()))
    applied, latest = await migrate.last_applied(db), max(migrate.migration_files())
    if applied > latest:
        return Finding("FAULT", "A newer Hearth has set up this database: upgrade Hearth.")
    if applied == latest:
        return Finding("ok", f"All {latest} are applied.")
    if not await db.value("select has_schema_privilege(current_schema(), 'create')"):
        return Finding("FAULT", "DATABASE_URL's user may not create tables: make it the owner of the database.")
    return Finding("note", f"{applied} of {latest} are applied; Hearth applies the rest when it starts.")


async def _connections(db: DbConnection, settings: Settings) -> Finding:
    """The processes that are running count too, since other nodes may share this database."""
    room = await capacity.allowed(db)
    is_current = await migrate.last_applied(db) == max(migrate.migration_files())
    running = (await processes.running(db)).values() if is_current else ()
    of_one_node = capacity.needed(capacity.fitted(settings, room))
    wanted = max(of_one_node, sum(capacity.CONNECTIONS[process.type] for process in running))
    if wanted > room:
        return Finding("FAULT", capacity.shortage(wanted, room))
    return Finding("ok", f"Hearth opens up to {wanted}, and Postgres has room for {room}.")


async def _has_people(db: DbConnection) -> bool:
    return bool(await migrate.last_applied(db)) and await operating.has_people(db)
