"""The actor: one supervisor task for each connected person. It owns their mailbox and their connections' tasks."""

from bisect import bisect
from collections.abc import Awaitable, Callable
from itertools import accumulate
from math import inf
from typing import NamedTuple

import structlog
import trio

from hearth.core.access.viewer import Viewer
from hearth.core.actor.mailbox import REPLAY_BUFFER, Mailbox, Outlet, Receiver
from hearth.core.actor.runs import Run
from hearth.db.pool import Pool
from hearth.log import reading
from hearth.log.entries import Effect
from hearth.models.errors import TooMany, Unavailable
from hearth.models.frames import Close, Ready, ResyncRequired
from hearth.models.shapes import Account
from hearth.runtime.meters import counts

MAX_SOCKETS_PER_ACCOUNT = 100
MAX_UNANSWERED_PER_ACCOUNT = 1024
LINGER_SECONDS = 30
REPLAY_PAGE = 8 * REPLAY_BUFFER
REPLAY_PAGE_BYTES = 1024 * 1024

logger = structlog.get_logger()

Task = Callable[[], Awaitable[None]]


class Greeting(NamedTuple):
    """What a new connection is told first, and where its replay starts."""

    ready: Ready
    position: int
    """The log's position when the person's seq was `ready.last_seq`."""
    since: int | None
    """The last seq that the client has, or None if it is from another epoch."""
    resuming: bool = False


class Person:
    """A fault in one connection's work closes that connection with 1011, and touches nothing else."""

    __slots__ = ("_connections", "_life", "_nursery", "_pool", "_unanswered", "_unstarted", "account", "mailbox")

    def __init__(self, account: Account, seq: int, pool: Pool) -> None:
        self.account = account
        self.mailbox = Mailbox(seq)
        self._connections = 0  # Those that are still closing count too.
        self._unanswered = 0
        self._pool = pool
        self._life = trio.CancelScope()
        self._nursery: trio.Nursery | None = None
        self._unstarted: list[tuple[Receiver, Task]] = []

    @property
    def ended(self) -> bool:
        return self._life.cancel_called

    async def run(self) -> None:
        """Ends a while after the last connection has, so that a quick reconnect finds the replay buffer."""
        with self._life:
            async with trio.open_nursery() as self._nursery:
                while self._unstarted:
                    self.start(*self._unstarted.pop(0))
                await trio.sleep_forever()
        self._nursery = None  # The nursery refers to this task, and that cycle would wait for a full collection.

    def require_room(self) -> None:
        if self._connections >= MAX_SOCKETS_PER_ACCOUNT:
            raise TooMany("This account has too many open connections; close some first.", retry_after=5)

    def connect(self, outlet: Outlet, viewer: Viewer) -> Receiver:
        """The caller then starts `greet`, and later calls `stop_delivering` and `disconnect`."""
        receiver = Receiver(outlet, viewer, viewer.server_ids, self.mailbox.seq)
        self.mailbox.add(receiver)
        self._connections += 1
        self._life.deadline = inf
        return receiver

    def stop_delivering(self, receiver: Receiver) -> None:
        """Its socket is closing, which can take a minute."""
        self.mailbox.remove(receiver)

    def disconnect(self) -> None:
        self._connections -= 1
        if not self._connections:
            self._life.relative_deadline = LINGER_SECONDS

    @property
    def has_too_many_unanswered(self) -> bool:
        """Whether this person's connections together have too many frames waiting for an answer."""
        return self._unanswered >= MAX_UNANSWERED_PER_ACCOUNT

    def frame_received(self) -> None:
        self._unanswered += 1

    def frame_answered(self) -> None:
        self._unanswered -= 1

    def start(self, receiver: Receiver, work: Task) -> None:
        """Run some of a connection's work under this actor."""
        if self._nursery:
            self._nursery.start_soon(self._guarded, receiver, work, name=f"person {self.account.id}")
        else:
            self._unstarted.append((receiver, work))

    async def _guarded(self, receiver: Receiver, work: Task) -> None:
        try:
            await work()
        except trio.ClosedResourceError:
            pass
        except (Unavailable, reading.Pruned):
            receiver.outlet.close(Close.RESTARTING)
        except Exception:
            self.fail(receiver)

    def fail(self, receiver: Receiver) -> None:
        """Call this while handling an exception from a connection's work."""
        logger.exception("connection failed", account=self.account.id)
        receiver.outlet.close(Close.FAULT)

    async def greet(self, receiver: Receiver, greeting: Greeting, listen: Callable[[], object]) -> None:
        """Replay what the connection missed, or send `resync.required`. Then send `ready`, and go live.

        `listen` starts reading the client's frames: late, so that no ack can be sent ahead of `resync.required`.
        """
        ready, position, since, resuming = greeting
        try:
            start = None if since is None else await self._rewind(ready.last_seq, position, since)
        finally:
            listen()
        if since is None or start is None:
            receiver.outlet.send(ResyncRequired().to_json())
            since, start = ready.last_seq, position
            counts["resyncs"] += 1
        elif resuming:
            counts["replays"] += 1
        receiver.seq = since
        await self._catch_up(receiver, start, until=lambda: ready.last_seq)
        receiver.outlet.send(ready.to_json())
        await self._catch_up(receiver, position, until=lambda: self.mailbox.seq)
        receiver.live = True

    async def _rewind(self, seq: int, position: int, since: int) -> int | None:
        """The position from which to replay, or None if some of what was missed is no longer kept."""
        if since >= seq:
            return position if since == seq else None
        if buffered := self.mailbox.buffered_after(since, 1):
            return buffered[0].position - 1
        async with self._pool.connection() as db:
            return await reading.rewind(db, self.account.id, position, seq - since)

    async def _catch_up(self, receiver: Receiver, position: int, until: Callable[[], int]) -> None:
        """Send the effects up to `until()`, at the reader's pace, in portions that fit its queue.

        Nothing is awaited between the last check and returning, so the caller can go live without missing an effect.
        """
        while (missing := until() - receiver.seq) > 0:
            effects = self.mailbox.buffered_after(receiver.seq, missing)
            if effects is None:
                async with self._pool.connection() as db:
                    effects = await reading.effects_after(db, self.account.id, position, min(missing, REPLAY_PAGE))
                del effects[_fitting(effects) :]
            for start in range(0, len(effects), REPLAY_BUFFER):
                await receiver.outlet.drained()
                receiver.deliver(Run(effects[start : start + REPLAY_BUFFER]))
            position = effects[-1].position


def _fitting(effects: list[Effect]) -> int:
    """How many of these fit in one page's bytes. A stalled reader keeps its page in memory, so pages are capped."""
    return bisect(list(accumulate(len(effect.tail) for effect in effects)), REPLAY_PAGE_BYTES)
