"""Small trio patterns that several processes use."""

import resource
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from time import perf_counter
from typing import TypeVar

import structlog
import trio

T = TypeVar("T")

ITEMS_PER_TURN = 200
TURN_SECONDS = 0.001

logger = structlog.get_logger()


class Doorbell:
    """Wakes one waiting task. Rings that come while it is busy count as one."""

    def __init__(self) -> None:
        self._rung = trio.Event()

    def ring(self) -> None:
        self._rung.set()

    async def wait(self) -> None:
        await self._rung.wait()
        self._rung = trio.Event()


@asynccontextmanager
async def shielded_nursery() -> AsyncIterator[trio.Nursery]:
    """A nursery whose tasks outlast a cancellation and end only with the block, so clean-up can still use them."""

    async def hold(task_status: trio.TaskStatus[trio.Nursery]) -> None:
        async with trio.open_nursery() as inner:
            inner.cancel_scope.shield = True
            task_status.started(inner)
            await trio.sleep_forever()

    async with trio.open_nursery() as outer:
        with trio.CancelScope(shield=True):
            inner = await outer.start(hold)
        assert isinstance(inner, trio.Nursery)
        try:
            yield inner
        finally:
            inner.cancel_scope.cancel()


async def wait_until(condition: Callable[[], object], seconds: float) -> None:
    """For shutting down: waits even when cancelled, and gives up after `seconds`."""
    with trio.move_on_after(seconds, shield=True):
        while not condition():  # noqa: ASYNC110 - an event for each of these would burden the paths that matter
            await trio.sleep(0.01)


async def in_portions(items: list[T], size: int = ITEMS_PER_TURN) -> AsyncIterator[list[T]]:
    """For work on a long list, so that other tasks get a turn after each portion."""
    for start in range(0, len(items), size):
        if start:
            await trio.lowlevel.checkpoint()
        yield items[start : start + size]


async def unhurried(items: Iterable[T]) -> AsyncIterator[T]:
    """For work whose cost varies widely from item to item, so that other tasks get a turn every so often."""
    due = perf_counter() + TURN_SECONDS
    for item in items:
        yield item
        if perf_counter() > due:
            await trio.lowlevel.checkpoint()
            due = perf_counter() + TURN_SECONDS


async def acquire_within(semaphore: trio.Semaphore, seconds: float) -> bool:
    """Returns False if the time ran out. It skips trio's checkpoint when the semaphore is free."""
    if semaphore.value:
        semaphore.acquire_nowait()
        return True
    with trio.move_on_after(seconds):
        await semaphore.acquire()
        return True
    return False


def spare_descriptors() -> int:
    """How many file descriptors a process may spend on clients, and still be able to reach the database."""
    allowed = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return allowed - min(256, allowed // 4)


async def accept_forever(
    listener: socket.socket, handle: Callable[[socket.socket], Awaitable[None]], nursery: trio.Nursery
) -> None:
    """`handle` owns each socket, which is non-blocking. A fault in one call touches no other."""

    async def guarded(sock: socket.socket) -> None:
        try:
            await handle(sock)
        except Exception:
            logger.exception("connection failed")

    listener.setblocking(False)
    while True:
        await trio.lowlevel.wait_readable(listener)
        try:
            sock, _address = listener.accept()  # One at a time, so that a burst is spread over the workers.
            sock.setblocking(False)
            nursery.start_soon(guarded, sock)
        except (BlockingIOError, ConnectionAbortedError):
            pass
        except OSError as error:  # Out of descriptors or memory, for now.
            logger.warning("can't accept connections", reason=error.strerror)
            await trio.sleep(0.5)
