"""Homes whose events come faster than some gateway can write them out. Every process's batches pass over them."""

from collections.abc import Collection

from hearth.db.connection import DbConnection

SECONDS = 0.1


async def note(db: DbConnection, home_ids: Collection[int]) -> None:
    """A note lasts only `SECONDS`, so a gateway that dies or freezes holds nobody up."""
    await db.execute(
        f"""insert into backlogs select unnest($1::bigint[]), clock_timestamp() + interval '{SECONDS} seconds'
            on conflict (home_id) do update set until = excluded.until""",
        sorted(home_ids),
    )


async def forget_old(db: DbConnection) -> None:
    await db.execute("delete from backlogs where until < now() - interval '1 minute'")
