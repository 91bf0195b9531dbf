"""What Postgres says is in Hearth's schema, so that a new migration needs no change here."""

from typing import NamedTuple

from hearth.db.connection import DbConnection

_OURS = "relnamespace = (select oid from pg_namespace where nspname = current_schema())"


class Table(NamedTuple):
    name: str
    quoted: str
    columns: list[str]
    size: int


async def tables(db: DbConnection) -> list[Table]:
    """The tables that a backup holds: all but the list of migrations and the unlogged ones, which a crash empties."""
    rows = await db.rows(f"""
        select relname, oid::regclass::text, array(
            select attname::text from pg_attribute
            where attrelid = c.oid and attnum > 0 and not attisdropped and attgenerated = '' order by attnum
        ), pg_table_size(oid)
        from pg_class c where {_OURS} and relkind = 'r' and relpersistence = 'p' and relname <> 'migrations'
        order by relname
    """)
    return [Table(*row) for row in rows]


async def is_empty(db: DbConnection) -> bool:
    return not await db.value(f"select exists(select from pg_class where {_OURS} and relkind in ('r', 'p'))")


async def has_other_sessions(db: DbConnection) -> bool:
    return bool(
        await db.value("""select exists(select from pg_stat_activity
            where datname = current_database() and application_name = 'hearth' and pid <> pg_backend_pid())""")
    )


async def drop(db: DbConnection, names: list[str]) -> None:
    """Drop the tables, sequences, views and functions that have these names."""
    statements = await db.column(
        f"""select format('drop %s if exists %s cascade', type, identity) from (
                select tableoid, oid from pg_class where {_OURS} and relname = any($1)
                union all
                select tableoid, oid from pg_proc
                where pronamespace = (select oid from pg_namespace where nspname = current_schema())
                    and proname = any($1)
            ) found(catalog, id), pg_identify_object(catalog, id, 0)""",
        names,
    )
    await db.execute("; ".join(statements))


async def sequences(db: DbConnection) -> dict[str, int]:
    """Sequences ignore snapshots, so each is at or past every value that the backup holds."""
    rows = await db.rows(
        "select sequencename, last_value from pg_sequences where schemaname = current_schema() and last_value > 0"
    )
    return {row["sequencename"]: row["last_value"] for row in rows}


async def keys_and_indexes(db: DbConnection) -> list[tuple[str, str]]:
    """For each key and index, the statements that drop it and create it, in an order that suits creating."""
    rows = await db.rows(f"""
        select format('alter table %s drop constraint %I', c.oid::regclass, conname),
               format('alter table %s add constraint %I %s', c.oid::regclass, conname, pg_get_constraintdef(k.oid)),
               contype = 'f' as is_foreign
        from pg_constraint k join pg_class c on c.oid = conrelid where {_OURS} and contype in ('p', 'u', 'f')
        union all
        select format('drop index %s', c.oid::regclass), pg_get_indexdef(c.oid), false
        from pg_class c where {_OURS} and relkind = 'i'
            and not exists(select from pg_constraint where conindid = c.oid and contype <> 'f')
        order by is_foreign
    """)
    return [(drop, make) for drop, make, _ in rows]
