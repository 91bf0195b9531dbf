"""What reads and actions run in: a `Snapshot`, a `Reading` or a `Change`, each one transaction for one viewer."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Protocol

from hearth.core.access import viewer as viewers
from hearth.core.access.audience import Effects
from hearth.core.access.viewer import Viewer, signed_out
from hearth.db.connection import DbConnection, Row
from hearth.db.gatherer import Gatherer
from hearth.db.pool import Pool
from hearth.log import reading


def account_locks(account_ids: Iterable[int]) -> list[int]:
    """Accounts' locks are negative, so a request that names an account as a server can't lock it out of order."""
    return [-id for id in sorted(set(account_ids))]


@dataclass
class Transaction:
    """An open transaction, and the viewer that it runs for."""

    db: DbConnection
    viewer: Viewer


@dataclass
class Snapshot(Transaction):
    seq: int
    """The viewer's seq, as of this snapshot."""


@dataclass
class Change(Transaction):
    """An action locks what it touches, and only then reads what it decides on.

    There is one order of locks: homes (servers and conversations), then accounts, each by ascending id, then the log.
    """

    effects: Effects = field(default_factory=Effects)

    async def lock(
        self, homes: Iterable[int] = (), accounts: Iterable[int] = (), *, changes_access: bool = True
    ) -> None:
        """Lock these and the viewer's account, then check the viewer's credential again.

        With `changes_access`, the locks get new versions, so that batches drop the access that they have cached.
        """
        await take_locks(self.db, [*sorted(set(homes)), *account_locks([self.viewer.id, *accounts])], changes_access)
        found = await viewers.load_viewers(self.db, [self.viewer.credential_id])
        if not found:
            raise signed_out()
        self.viewer = found[0]
        self.viewer.require_writing()


class Writer(Protocol):
    """A transaction that may write and tell: a `Change`, a batch of jobs or a `Chore`."""

    db: DbConnection
    effects: Effects


@dataclass
class Chore:
    """A transaction that no viewer asked for."""

    db: DbConnection
    effects: Effects


async def held_elsewhere(db: DbConnection, locks: list[int]) -> set[int]:
    """Try these locks, and return those that it didn't get. It never waits, so their order doesn't matter."""
    sql = "select lock from unnest($1::bigint[]) lock where not pg_try_advisory_xact_lock(lock)"
    return set(await db.column(sql, locks))


async def take_locks(db: DbConnection, locks: list[int], changes_access: bool) -> None:
    await db.execute("select pg_advisory_xact_lock(lock) from unnest($1::bigint[]) lock", locks)
    if changes_access:
        await change_versions(db, locks)


async def change_versions(db: DbConnection, locks: list[int]) -> None:
    """Make every batch drop the access that it has cached under these locks, which must be held."""
    await db.execute("update versions set version = (select take_ids()) where lock = any($1)", locks)


@asynccontextmanager
async def committing(db: DbConnection) -> AsyncIterator[Effects]:
    """A transaction that commits together with its effects."""
    effects = Effects()
    async with db.transaction():
        yield effects
        await effects.commit(db)


@asynccontextmanager
async def change(pool: Pool, viewer: Viewer) -> AsyncIterator[Change]:
    async with pool.connection() as db, committing(db) as effects:
        yield Change(db, viewer, effects)


class Reading:
    """A read that is one statement, and so is its own snapshot. That statement finds the viewer and their seq, too."""

    def __init__(self, db: DbConnection | Gatherer, digest: bytes) -> None:
        self._db, self._digest = db, digest
        self._row: Row | None = None

    async def one(self, sql: str, *args: object) -> Row:
        """Run a statement that `with_viewer` has made."""
        row = await self._db.one(sql, self._digest, *args)
        if row["credential_id"] is None:
            raise signed_out()
        self._row = row
        return row

    async def viewer(self) -> tuple[Viewer, int]:
        """The viewer and their seq. If the read has made no statement yet, this makes one."""
        row = self._row or await self.one(_VIEWER_ALONE)
        return Viewer.from_row(row), row["seq"]


def with_viewer(query: str) -> str:
    """SQL for one row: the viewer, their seq, and the columns of a query. Those that aren't found are null.

    The query may use the account `a`, the credential `cr`, and parameters from $2 on.
    """
    return f"""select signed_in.* from (select) always left join (
        select {viewers.COLUMNS}, {reading.seq_of("a.id")} as seq, found.*
        from {viewers.SOURCE} left join lateral ({query} limit 1) found on true where cr.digest = $1 limit 1
    ) signed_in on true"""


_VIEWER_ALONE = with_viewer("select")


@asynccontextmanager
async def snapshot(pool: Pool, digest: bytes) -> AsyncIterator[Snapshot]:
    async with pool.connection() as db, db.transaction("isolation level repeatable read, read only"):
        yield Snapshot(db, *await Reading(db, digest).viewer())
