"""Removing the rows that a deleted channel, server or conversation leaves behind.

Nobody can see them once it is deleted. They are removed later in small steps, so that a large channel holds nobody up.
"""

from collections.abc import Collection

from hearth.core.access.audience import view_stream, view_stream_sql
from hearth.core.access.transactions import committing
from hearth.db.connection import DbConnection
from hearth.log.entries import Subscription

STEP = 500


async def schedule(db: DbConnection, feed_ids: Collection[int], server_id: int | None = None) -> None:
    """With `server_id`, the server's streams are purged too."""
    streams = [server_id, view_stream(server_id, False), view_stream(server_id, True)] if server_id else []
    await db.execute(
        f"""insert into purges select id, array[id, {view_stream_sql("id", "false")}, {view_stream_sql("id", "true")}]
                || $2::bigint[]
            from unnest($1::bigint[]) id""",
        feed_ids,
        streams,
    )


async def is_pending(db: DbConnection) -> bool:
    return bool(await db.value("select exists(select from purges)"))


async def purge_some(db: DbConnection) -> bool:
    """Take one step. Returns False if there was nothing to purge."""
    async with committing(db) as effects:
        purge = await db.row("select feed_id, streams from purges limit 1 for update skip locked")
        if purge is None:
            return False
        feed_id, streams = purge
        listening = await db.rows(
            f"select account_id, stream from subscriptions where stream = any($1) and to_position is null limit {STEP}",
            streams,
        )
        effects.control.unsubscribe += [Subscription(*row) for row in listening]
        # Replies and threads' read marks are found through their parents, so they are deleted first.
        first = f"select id from messages where list_id = $1 order by agent_traffic, id limit {STEP}"
        if not (
            listening
            or await _delete(db, "messages", f"list_id = any(array({first}))", feed_id)
            or await _delete(db, "reads", f"feed_id = any(array({first}))", feed_id)
            or await _delete(db, "messages", f"id = any(array({first}))", feed_id)
            or await _delete(db, "reads", "feed_id = $1", feed_id)
            or await _delete(db, "search_chunks", "home_id = any($1)", streams)
        ):
            await db.execute(
                "with uncounted as (delete from streams where id = any($2)) delete from purges where feed_id = $1",
                feed_id,
                streams,
            )
    return True


async def _delete(db: DbConnection, table: str, condition: str, value: object) -> bool:
    return await db.execute(
        f"delete from {table} where ctid = any(array(select ctid from {table} where {condition} limit {STEP}))", value
    )
