"""Taking webhooks' posts in, so that neither wrong secrets nor one server's senders keep anyone else waiting.

All the servers of one owner share their turns, since an account can make many servers.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from time import thread_time

import trio
from cachetools import TTLCache
from lru import LRU

from hearth.core.access import rules
from hearth.core.access.viewer import digest_of
from hearth.core.servers import webhooks
from hearth.core.servers.webhooks import Poster
from hearth.core.writes import posting
from hearth.core.writes.batcher import Batcher
from hearth.core.writes.jobs import Outcome
from hearth.db.pool import Pool
from hearth.ingress.lines import Lines
from hearth.models.errors import Invalid, NotFound, Refusal, TooLarge, TooMany

SLOW_SECONDS = 0.002
REST = 4  # After a payload that was slow to read, the next in its line waits this many times as long.


class Intake:
    def __init__(self, pool: Pool, batcher: Batcher) -> None:
        self._pool, self._batcher = pool, batcher
        self._known: LRU[bytes, Poster] = LRU(10_000)
        self._flooding: TTLCache[int, TooMany] = TTLCache(10_000, ttl=1)
        """By webhook: its latest 429, which answers the next second's posts unread."""
        self._looking_up = Lines(at_once=1, from_both_ends=True)
        self._receiving = Lines(at_once=1)
        self._reading = Lines(at_once=1)

    async def check(self, secret: str) -> Poster:
        """The webhook with this secret, if it may post now. These look-ups share one connection."""
        digest = digest_of("webhook", secret)
        try:
            with await self._looking_up.enter(None):
                async with self._pool.connection() as db:
                    poster = self._known[digest] = await webhooks.poster_with(db, digest)
        except NotFound:
            self._known.pop(digest, None)
            raise
        rules.require_can_post(poster.channel)
        return poster

    async def room_for_large_body(self, secret: str) -> AbstractContextManager[None]:
        """A turn to hold one in memory. Each owner has one, and a wrong or revoked secret has none."""
        return await self._receiving.enter((await self.check(secret)).owner_id)

    async def post(self, secret: str, read: Callable[[], list[str]]) -> bytes | None:
        """Post the bodies that `read` makes. Returns the first message's JSON, if there is one."""
        poster = await self._remembered(secret)
        # Where no batch follows to check the webhook again, that is done here.
        try:
            bodies = await self._read_in_turn(poster, read)
        except (Invalid, TooLarge):
            await self.check(secret)
            raise
        if not bodies:
            await self.check(secret)
            return None
        answer, answered = trio.open_memory_channel[Outcome](1)
        self._batcher.submit(posting.job_for(poster, bodies, answer.send_nowait))
        outcome = await answered.receive()
        if isinstance(outcome, TooMany):
            self._flooding[poster.viewer.id] = outcome
        elif isinstance(outcome, NotFound):
            self._known.pop(digest_of("webhook", secret), None)
        if isinstance(outcome, Refusal):
            raise outcome
        return outcome.json

    async def _remembered(self, secret: str) -> Poster:
        """It may be out of date, which is enough: a batch checks the webhook again under its lock."""
        return self._known.get(digest_of("webhook", secret)) or await self.check(secret)

    async def _read_in_turn(self, poster: Poster, read: Callable[[], list[str]]) -> list[str]:
        if refusal := self._flooding.get(poster.viewer.id):
            raise TooMany(str(refusal), refusal.code, refusal.retry_after)
        with await self._reading.enter(poster.owner_id):
            start = thread_time()
            try:
                return read()
            finally:
                if (spent := thread_time() - start) > SLOW_SECONDS:
                    await trio.sleep(REST * spent)
