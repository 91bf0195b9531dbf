"""Keeping plans in step with tables that grow.

A plan made while a table was all but empty may read the whole of it, and each connection keeps its plans until the
table is next analysed. Autovacuum comes by only once a minute, and the log is empty after every quiet spell.
"""

from hearth.db.connection import DbConnection

FEW_ROWS = 200


async def refresh(db: DbConnection) -> None:
    """Analyse the tables that have doubled since they last were."""
    for table in await db.column(f"""
        select oid::regclass::text from pg_class
        where relnamespace = (select relnamespace from pg_class where oid = 'log'::regclass) and relkind = 'r'
            and pg_has_role(relowner, 'usage') and pg_stat_get_live_tuples(oid) > 2 * reltuples + {FEW_ROWS}
    """):
        await db.execute(f"analyze (skip_locked) {table}")
