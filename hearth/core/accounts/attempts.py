"""Limits on guessing and on signing up, by client address. They live in Postgres, so they hold across processes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from ipaddress import IPv4Address, IPv6Address, ip_network
from typing import NamedTuple

from hearth.db.connection import DbConnection
from hearth.db.pool import Pool
from hearth.models.errors import Refusal, TooMany

IpAddress = IPv4Address | IPv6Address


class AttemptLimit(NamedTuple):
    counts: str | None
    """The code of the refusal that counts as an attempt, or None if it is successes that count."""
    maximum: int
    seconds: int


WRONG_PASSWORDS = AttemptLimit("wrong_password", 20, 300)
WRONG_INVITES = AttemptLimit("unknown_invite", 20, 300)
SIGN_UPS = AttemptLimit(None, 20, 3600)


@asynccontextmanager
async def limited(pool: Pool, limit: AttemptLimit, address: IpAddress) -> AsyncIterator[None]:
    """Counts the attempt first and takes it back afterwards, so that many at once can't slip past the limit."""
    if address.is_loopback:
        yield
        return
    # One IPv6 client has a whole /64 to choose from.
    key = f"{limit.counts} {address if address.version == 4 else ip_network((address, 64), strict=False)}"
    async with pool.connection() as db:
        count, wait = await db.one(
            """
            insert into attempts values ($1, 1, now() + $2 * interval '1 second') on conflict (key) do update
            set count = case when attempts.until > now() then attempts.count + 1 else 1 end,
                until = case when attempts.until > now() then attempts.until else excluded.until end
            returning count, ceil(extract(epoch from until - now()))::integer
            """,
            key,
            limit.seconds,
        )
    outcome = None
    try:
        if count > limit.maximum:
            raise TooMany("There have been too many attempts from your address; try again later.", retry_after=wait)
        yield
    except Refusal as refusal:
        outcome = refusal.code
        raise
    finally:
        if outcome != limit.counts:
            async with pool.connection() as db:
                await db.execute("update attempts set count = count - 1 where key = $1 and count > 0", key)


async def forget_old(db: DbConnection) -> None:
    await db.execute("delete from attempts where until < now()")
