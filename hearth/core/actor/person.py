"""One supervisor task for each connected person. It owns their mailbox, and the tasks of all their connections."""

from bisect import bisect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import accumulate
from math import inf
from typing import NamedTuple

import structlog
import trio

from hearth.core.actor.mailbox import REPLAY_BUFFER, Link, Mailbox
from hearth.db.pool import Pool
from hearth.log import reading
from hearth.log.entries import Effect
from hearth.models.errors import Unavailable
from hearth.models.frames import Close, Ready, ResyncRequired
from hearth.models.shapes import Account
from hearth.runtime.meters import counts

LINGER_SECONDS = 30
REPLAY_PAGE = 8 * REPLAY_BUFFER
REPLAY_PAGE_BYTES = 1024 * 1024

logger = structlog.get_logger()

Work = Callable[[], Awaitable[None]]


class Greeting(NamedTuple):
    """How a link starts."""

    ready: Ready
    position: int
    """Of the log when it arrived, which is when the person's seq was `ready.last_seq`."""
    since: int | None
    """None if the client's place can't be trusted."""
    resuming: bool = False


@dataclass(frozen=True)
class PersonStatistics:
    seq: int
    links: int
    streams: int
    mailbox: int
    replay_buffer: int


class Person:
    """A fault in one connection's task closes that connection with 1011, and touches nothing else."""

    __slots__ = ("_life", "_nursery", "_pool", "_unstarted", "account", "mailbox", "sockets", "streams", "unanswered")

    def __init__(self, account: Account, seq: int, streams: list[int], pool: Pool) -> None:
        self.account = account
        self.mailbox = Mailbox(seq)
        self.sockets = 0
        """Its links that neither side has closed."""
        self.unanswered = 0
        """Frames, from all of its links."""
        self.streams = set(streams)
        self._pool = pool
        self._life = trio.CancelScope()
        self._nursery: trio.Nursery | None = None
        self._unstarted: list[tuple[Link, Work]] = []

    def statistics(self) -> PersonStatistics:
        box = self.mailbox
        return PersonStatistics(box.seq, len(box.links), len(self.streams), len(box.waiting), len(box.recent))

    @property
    def ended(self) -> bool:
        return self._life.cancel_called

    async def run(self) -> None:
        """Ends a while after the last link has: a quick reconnect then finds the replay buffer."""
        with self._life:
            async with trio.open_nursery() as self._nursery:
                while self._unstarted:
                    self.start(*self._unstarted.pop(0))
                await trio.sleep_forever()
        self._nursery = None  # It leads back to this task, and the cycle would wait for a full collection.

    def add(self, link: Link) -> None:
        self.mailbox.links.append(link)
        self._life.deadline = inf

    def remove(self, link: Link) -> None:
        self.mailbox.links.remove(link)
        if not self.mailbox.links:
            self._life.relative_deadline = LINGER_SECONDS

    def close_all(self, code: Close) -> None:
        for link in list(self.mailbox.links):
            link.outlet.close(code)

    def start(self, link: Link, work: Work) -> None:
        """Run some of a connection's work under this actor."""
        if self._nursery:
            self._nursery.start_soon(self._guarded, link, work, name=f"person {self.account.id}")
        else:
            self._unstarted.append((link, work))

    async def _guarded(self, link: Link, work: Work) -> None:
        try:
            await work()
        except trio.ClosedResourceError:
            pass
        except (Unavailable, reading.Pruned):
            link.outlet.close(Close.RESTARTING)
        except Exception:
            logger.exception("connection failed", account=self.account.id)
            link.outlet.close(Close.FAULT)

    async def greet(self, link: Link, greeting: Greeting, listen: Work) -> None:
        """Replay, or say that it can't be done; say `ready`; then go live.

        `listen` reads the connection. It starts only once no ack of its can come ahead of `resync.required`.
        """
        ready, position, since, resuming = greeting
        try:
            start = None if since is None else await self._rewind(ready.last_seq, position, since)
        finally:
            self.start(link, listen)
        if since is None or start is None:
            link.outlet.send([ResyncRequired().to_json()])
            since, start = ready.last_seq, position
            counts["resyncs"] += 1
        elif resuming:
            counts["replays"] += 1
        link.seq = since
        await self._catch_up(link, start, until=lambda: ready.last_seq)
        link.outlet.send([ready.to_json()])
        await self._catch_up(link, position, until=lambda: self.mailbox.seq)
        link.live = True

    async def _rewind(self, seq: int, position: int, since: int) -> int | None:
        """The position from which to replay, if all that was missed is kept."""
        if since >= seq:
            return position if since == seq else None
        if buffered := self.mailbox.buffered_after(since, 1):
            return buffered[0].position - 1
        async with self._pool.connection() as db:
            return await reading.rewind(db, self.account.id, position, seq - since)

    async def _catch_up(self, link: Link, position: int, until: Callable[[], int]) -> None:
        """Paced by the reader, in portions that fit its queue. It returns with no pause after seeing the end."""
        while (missing := until() - link.seq) > 0:
            effects = self.mailbox.buffered_after(link.seq, missing)
            if effects is None:
                async with self._pool.connection() as db:
                    effects = await reading.effects_after(db, self.account.id, position, min(missing, REPLAY_PAGE))
                del effects[_fitting(effects) :]
            for start in range(0, len(effects), REPLAY_BUFFER):
                await link.outlet.drained()
                link.deliver(effects[start : start + REPLAY_BUFFER])
            position = effects[-1].position


def _fitting(effects: list[Effect]) -> int:
    """How many of a page to keep: a reader that has stalled holds on to them."""
    return bisect(list(accumulate(len(effect.tail) for effect in effects)), REPLAY_PAGE_BYTES)
