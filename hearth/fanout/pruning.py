"""Dropping the oldest part of the log."""

from hearth.db.connection import DbConnection

STEP = 5000


async def prune(db: DbConnection, keep_seconds: float) -> bool:
    """Drop up to `STEP` expired entries, oldest first, so that no gap opens. Returns True if there may be more."""
    dropped = await db.value(
        """
        with tail as (select pruned from log_tail for update),
        expired as (
            select coalesce(min(position) filter (where at > now() - $1 * interval '1 second') - 1, max(position)) upto
            from log where position > (select pruned from tail) and position <= (select pruned from tail) + $2
        ),
        entries as (delete from log where position > (select pruned from tail) and position <= (table expired)),
        closed as (delete from subscriptions where to_position <= (table expired))
        update log_tail set pruned = (table expired) where (table expired) > pruned
        returning pruned - (select pruned from tail)
        """,
        keep_seconds,
        STEP,
    )
    return bool(dropped == STEP)
