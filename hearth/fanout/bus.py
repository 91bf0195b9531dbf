"""The bus between machines: one elected relay copies the log to a Valkey stream, and every gateway reads that.

The bus only takes load off Postgres. A follower notices a lost or late entry by position, and reads it from the log.
"""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing, suppress
from functools import partial
from urllib.parse import parse_qs, urlsplit

import orjson
import structlog
import trio
from coredis import PureToken, Redis
from coredis.exceptions import RedisError

from hearth.db.connection import DbConnection
from hearth.fanout.follower import Follower
from hearth.log.entries import Entry
from hearth.log.reading import Pruned
from hearth.models.errors import Unavailable
from hearth.runtime.tasks import Doorbell

PAGES_KEPT = 64
KEPT_SECONDS = 60
TIMEOUT_SECONDS = 5
RETRY_SECONDS = 1

logger = structlog.get_logger()


def _key(follower: Follower) -> str:
    """The key holds the epoch, so that a restored database, or another Hearth on this Valkey, has its own stream."""
    return f"hearth:log:{follower.epoch}"


def client(url: str) -> Redis[bytes]:
    """By default coredis neither checks a certificate's host name nor decodes a percent-encoded password."""
    parts = urlsplit(url)
    given = parse_qs(parts.query)
    if parts.scheme == "rediss" and "ssl_check_hostname" not in given and given.get("ssl_cert_reqs") != ["none"]:
        url = parts._replace(query=f"{parts.query}&ssl_check_hostname=true").geturl()
    return Redis.from_url(url, decode_components=True, connect_timeout=TIMEOUT_SECONDS)


async def _keep_using(url: str, use: Callable[[Redis[bytes]], Awaitable[None]]) -> None:
    warned_at = -float("inf")
    while True:
        try:
            async with client(url) as valkey:
                await use(valkey)
        except* (RedisError, OSError, trio.TooSlowError) as errors:
            if trio.current_time() > warned_at + 60:
                warned_at = trio.current_time()
                logger.warning("lost the bus; gateways read Postgres", reason=type(errors.exceptions[0]).__name__)
        await trio.sleep(RETRY_SECONDS)


async def listen(url: str, follower: Follower) -> None:
    """Offer a follower all that comes over the bus."""

    async def read(valkey: Redis[bytes]) -> None:
        latest: bytes | str = "$"
        while True:
            key = _key(follower)
            with trio.fail_after(TIMEOUT_SECONDS):
                streams = await valkey.xread({key: latest}, block=1000)
            latest = "$"  # With nothing new, start again from the end, in case the stream was replaced.
            for page in (streams or {}).get(key.encode(), ()) if key == _key(follower) else ():
                latest = page.identifier
                entries = orjson.loads(page.field_values[b"entries"])
                follower.offer([(*head, payload.encode(), variants) for *head, payload, variants in entries])

    await _keep_using(url, read)


async def relay(url: str, dsn: str) -> None:
    """Every node runs this. The one that holds the lock relays, and another takes over when its connection ends."""
    await _keep_using(url, partial(_stand_for_election, dsn))


async def _stand_for_election(dsn: str, valkey: Redis[bytes]) -> None:
    with suppress(Unavailable, Pruned), closing(await DbConnection.open(dsn)) as db:
        await db.execute(f"set idle_session_timeout = '{2 * TIMEOUT_SECONDS}s'")  # This frees a frozen relay's lock.
        while not await db.value("select pg_try_advisory_lock(0, 3)"):  # noqa: ASYNC110 - the lock is in Postgres
            await trio.sleep(RETRY_SECONDS)
        await _relay(db, valkey)


class _Entries(list[Entry]):
    def take(self, entries: Sequence[Entry]) -> None:
        self[:] = entries

    def lose_position(self) -> None:
        pass


async def _relay(db: DbConnection, valkey: Redis[bytes]) -> None:
    page, doorbell = _Entries(), Doorbell()
    follower = Follower(page)
    await follower.attach(db, doorbell.ring)
    while True:
        with trio.move_on_after(RETRY_SECONDS) as quiet:
            await doorbell.wait()
        if quiet.cancelled_caught:
            await follower.check(db)
        while follower.position < follower.head:
            await follower.advance(db)
            entries = orjson.dumps([(*head, payload.decode(), variants) for *head, payload, variants in page])
            with trio.fail_after(TIMEOUT_SECONDS):
                async with valkey.pipeline(transaction=False) as pipe:
                    pipe.xadd(
                        _key(follower), {"entries": entries}, trim_strategy=PureToken.MAXLEN, threshold=PAGES_KEPT
                    )
                    pipe.expire(_key(follower), KEPT_SECONDS)
