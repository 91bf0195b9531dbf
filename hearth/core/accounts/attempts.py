"""Counting attempts against a limit. The counts live in Postgres, so they hold across processes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from ipaddress import IPv4Address, IPv6Address, ip_network
from typing import NamedTuple
from weakref import WeakValueDictionary

import trio

from hearth.db.connection import DbConnection, Row
from hearth.db.pool import Pool
from hearth.models.errors import Refusal, TooMany

IpAddress = IPv4Address | IPv6Address

RESERVED_AT_ONCE = 2


class AttemptLimit(NamedTuple):
    counts: str | None
    """The code of the refusal that counts as an attempt, or None if it is successes that count."""
    maximum: int
    seconds: int
    exempts_loopback: bool = True

    def by_address(self, address: IpAddress) -> "Counter | None":
        """None if the address is exempt."""
        if address.is_loopback and self.exempts_loopback:
            return None
        # One IPv6 client has a whole /64 to choose from.
        client = address if address.version == 4 else ip_network((address, 64), strict=False)
        return Counter(self, str(client), "from your address")


WRONG_PASSWORDS = AttemptLimit("wrong_password", 20, 300)
WRONG_INVITES = AttemptLimit("unknown_invite", 20, 300)
WRONG_KEYS = AttemptLimit("wrong_operator_key", 20, 300, exempts_loopback=False)
SIGN_UPS = AttemptLimit(None, 20, 3600)
# Each of these is told in all of the account's servers.
RENAMINGS = AttemptLimit(None, 20, 3600)
DECLARATIONS = AttemptLimit(None, 20, 60)

_COLUMNS = "count, ceil(extract(epoch from until - now()))::integer as wait"


class Counter(NamedTuple):
    """The attempts of one address, name or account."""

    limit: AttemptLimit
    subject: str
    described: str

    @property
    def key(self) -> str:
        return f"{self.limit.counts} {self.subject}"

    async def require_room(self, pool: Pool) -> None:
        async with pool.connection() as db:
            row = await db.row(f"select {_COLUMNS} from attempts where key = $1 and until > now()", self.key)
        if row and row["count"] >= self.limit.maximum:
            raise self._too_many(row)

    async def add(self, pool: Pool) -> None:
        """Count one attempt, or refuse it if there is no room."""
        async with pool.connection() as db:
            added = await db.execute(
                """
                insert into attempts values ($1, 1, now() + $2 * interval '1 second') on conflict (key) do update
                set count = case when attempts.until > now() then attempts.count + 1 else 1 end,
                    until = case when attempts.until > now() then attempts.until else excluded.until end
                where attempts.count < $3 or attempts.until <= now()
                """,
                self.key,
                self.limit.seconds,
                self.limit.maximum,
            )
            if not added:
                raise self._too_many(await db.row(f"select {_COLUMNS} from attempts where key = $1", self.key))

    async def take_back(self, pool: Pool) -> None:
        async with pool.connection() as db:
            await db.execute("update attempts set count = count - 1 where key = $1 and count > 0", self.key)

    def _too_many(self, row: Row | None) -> TooMany:
        seconds = max(row["wait"], 1) if row else 1
        minutes = -(-seconds // 60)
        wait = f"{minutes} minutes" if minutes > 1 else "a minute"
        return TooMany(f"There have been too many attempts {self.described}; try again in {wait}.", retry_after=seconds)


@asynccontextmanager
async def limited(pool: Pool, counter: Counter | None) -> AsyncIterator[None]:
    """For a quick check. Only a failure is counted, so any number of right attempts can be made at once."""
    if counter:
        await counter.require_room(pool)
    try:
        yield
    except Refusal as refusal:
        if counter and refusal.code == counter.limit.counts:
            await counter.add(pool)
        raise


_turns = WeakValueDictionary[str, trio.Semaphore]()


@asynccontextmanager
async def reserved(pool: Pool, counter: Counter | None) -> AsyncIterator[None]:
    """For a slow check. It is counted first and taken back afterwards, so that many at once can't pass the limit.

    Attempts take turns, or else a crowd of right ones would fill the count while they waited to be checked.
    """
    if counter is None:
        yield
        return
    async with _turns.setdefault(counter.key, trio.Semaphore(RESERVED_AT_ONCE)):
        await counter.add(pool)
        outcome: str | None = "fault"
        try:
            yield
            outcome = None
        except Refusal as refusal:
            outcome = refusal.code
            raise
        finally:
            if outcome != counter.limit.counts:
                await counter.take_back(pool)


async def forget_old(db: DbConnection) -> None:
    await db.execute("delete from attempts where until < now()")
