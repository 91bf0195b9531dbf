"""The `fanout` process: prunes the log, relays it to the bus, and does the other work that no request should wait for.

Each chore takes small steps and is safe to run on several nodes at once.
"""

from collections.abc import Awaitable, Callable
from contextlib import closing
from functools import partial

import structlog
import trio

from hearth.core.accounts import attempts, sign_ins
from hearth.core.messages import purging
from hearth.core.search import chunks, segments
from hearth.core.servers import imports, timeouts
from hearth.core.writes import backlogs, nonces
from hearth.dashboard import records
from hearth.dashboard.reporter import reporting
from hearth.db import stalls, statistics
from hearth.db.connection import DbConnection
from hearth.db.pool import Pool
from hearth.fanout import pruning
from hearth.models.errors import Unavailable
from hearth.settings import Settings

Step = Callable[[DbConnection], Awaitable[bool | None]]
"""One step of a chore. It returns True to be called again at once."""

logger = structlog.get_logger()


async def serve(settings: Settings) -> None:
    chores: list[tuple[Step, float]] = [
        (partial(pruning.prune, keep_seconds=settings.replay_seconds), min(settings.replay_seconds / 4, 1)),
        (chunks.Indexer().step, 2),
        (segments.Indexer().step, 5),
        (purging.purge_some, 2),
        (imports.discard_abandoned, 2),
        (timeouts.end_due, 0.5),
        (stalls.end_stalled, 2),
        (statistics.refresh, 1),
        (nonces.forget_old, 60),
        (backlogs.forget_old, 60),
        (attempts.forget_old, 60),
        (sign_ins.end_expired, 60),
        (records.forget_old, 10),
    ]
    with closing(Pool(settings.dsn, 2)) as pool:
        async with reporting(settings, "fanout"), trio.open_nursery() as nursery:
            for step, seconds in chores:
                nursery.start_soon(_repeat, pool, step, seconds)
            if settings.bus_url:
                from hearth.fanout import bus  # Its client takes half a second to import.

                nursery.start_soon(bus.relay, settings.bus_url.get_secret_value(), settings.dsn)


async def _repeat(pool: Pool, step: Step, seconds: float) -> None:
    while True:
        more = None
        try:
            async with pool.connection() as db:
                more = await step(db)
        except Unavailable:
            pass
        except Exception:  # One chore's fault must not stop the others.
            logger.exception("chore failed")
        await trio.sleep(0 if more else seconds)
