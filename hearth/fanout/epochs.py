"""Epochs, which tell whether a client's seq belongs to the history that this database has.

A copy of Postgres's files that was put back looks like a restart, and then gives the lost events' seqs to new ones.
So each start of Postgres begins an epoch with a random name, and records every account's seq at the end of the last.
A client that has lost events either names an epoch that the copy never saw, or is past the end of the one it names.
"""

import secrets
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from hearth.db.connection import DbConnection
from hearth.log.reading import HEAD, seq_of

KEPT = 32


class Epoch(NamedTuple):
    name: str
    started: datetime
    """When Postgres started."""


class Claim(NamedTuple):
    """Where a client says that it stopped."""

    digest: bytes
    epoch: str
    since: int


class _Latest(NamedTuple):
    epoch: Epoch
    same_lineage: bool
    same_start: bool
    head: int


async def begin(db: DbConnection) -> Epoch:
    """Begin an epoch, unless this start of Postgres has one. A process does this before it writes anything."""
    async with db.transaction():
        await _lock(db)
        latest = await _latest(db)
        if not latest.same_lineage:
            return await _forget_all(db)
        return latest.epoch if latest.same_start else await _end_latest(db)


async def follow(db: DbConnection, known: Epoch | None, position: int) -> Epoch:
    """The current epoch, for a follower that has read the log up to `position` in the `known` one.

    A follower that finds all it has read still there carries its epoch over a restart, so its sockets stay open.
    """
    latest = await _latest(db)
    if latest.same_lineage and latest.same_start and known == latest.epoch and position <= latest.head:
        return latest.epoch
    async with db.transaction():
        await _lock(db)
        latest = await _latest(db)
        if not latest.same_lineage:
            return await _forget_all(db)
        if known is None or known.name == latest.epoch.name:
            if known and await _was_rewound(db, known, position):
                return await _forget_all(db)
            return await _carry_over(db, latest.epoch)
        # Either another process has begun an epoch, or the files are from before the known one.
        return latest.epoch if latest.same_start else await _forget_all(db)


async def verify(db: DbConnection, claims: Collection[Claim]) -> set[Claim]:
    """Those of these claims about earlier epochs that can be resumed from.

    A client may go on naming its first epoch while its seq grows, so that name becomes an alias of the current one.
    """
    if not claims:
        return set()
    rows = await db.rows(
        """
        with current as (select max(number) from epochs),
        valid as (
            select claim.*, cr.id from unnest($1::bytea[], $2::text[], $3::bigint[]) claim(digest, name, since)
            join credentials cr on cr.digest = claim.digest, lateral (
                select coalesce(
                    (select epoch from epoch_aliases where credential_id = cr.id and name = claim.name),
                    (select number from epochs where name = claim.name)
                ) as number
            ) named
            where named.number = (table current) or named.number is not null and since <= coalesce((
                select seq from epoch_ends where account_id = cr.account_id and epoch <= named.number
                order by epoch desc limit 1
            ), 0)
        ),
        aliased as (
            insert into epoch_aliases select distinct id, name, (table current) from valid order by id, name
            on conflict (credential_id, name) do update set epoch = excluded.epoch
            where epoch_aliases.epoch < excluded.epoch
        )
        select digest, name, since from valid
        """,
        *zip(*claims, strict=True),
    )
    return {Claim(*row) for row in rows}


async def _lock(db: DbConnection) -> None:
    await db.execute("lock epochs in exclusive mode")


async def _latest(db: DbConnection) -> _Latest:
    name, started, *rest = await db.one(f"""
        select name, started, lineage = lineage(), started = pg_postmaster_start_time(), {HEAD}
        from epochs order by number desc limit 1
    """)
    return _Latest(Epoch(name, started), *rest)


async def _was_rewound(db: DbConnection, known: Epoch, position: int) -> bool:
    """Whether the entry at `position` is gone, or has been written anew since Postgres restarted."""
    return bool(
        await db.value(
            f"""select $1 > {HEAD} or $2 <> started and exists(select from log where position = $1 and at >= started)
                from pg_postmaster_start_time() started""",
            position,
            known.started,
        )
    )


async def _carry_over(db: DbConnection, epoch: Epoch) -> Epoch:
    carry = "update epochs set started = pg_postmaster_start_time() where name = $1 returning name, started"
    return Epoch(*await db.one(carry, epoch.name))


async def _end_latest(db: DbConnection) -> Epoch:
    oldest_kept = f"(select max(number) + 2 - {KEPT} from epochs)"
    await db.execute(f"""
        insert into epoch_ends
        select a.id, (select max(number) from epochs), reached.seq
        from accounts a, lateral (select {seq_of("a.id")} as seq offset 0) reached
        where reached.seq > coalesce((select max(seq) from epoch_ends where account_id = a.id), 0);

        delete from epoch_ends old where exists(
            select from epoch_ends where account_id = old.account_id and epoch > old.epoch and epoch <= {oldest_kept}
        );
        delete from epoch_aliases where epoch < {oldest_kept};
        delete from epochs where number < {oldest_kept}
    """)
    return await _add(db)


async def _forget_all(db: DbConnection) -> Epoch:
    """Begin an epoch that no earlier one leads to, so that every client reloads."""
    await db.execute("delete from epoch_aliases; delete from epoch_ends; delete from epochs")
    return await _add(db)


async def _add(db: DbConnection) -> Epoch:
    add = """insert into epochs select coalesce(max(number), 0) + 1, $1, lineage(), pg_postmaster_start_time()
             from epochs returning name, started"""
    return Epoch(*await db.one(add, secrets.token_hex(8)))
