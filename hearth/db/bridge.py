"""asyncpg needs asyncio, so trio runs as a guest of uvloop. No code outside this package touches asyncio."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar, cast

import outcome
import trio
import uvloop

from hearth.db.io_wait import IoWait

T = TypeVar("T")


def run(main: Callable[..., Awaitable[T]], *args: object, **options: Any) -> T:
    """Like `trio.run`. Take signals with `trio.open_signal_receiver`, or Ctrl-C may skip `finally` blocks."""

    async def host() -> T:
        loop = asyncio.get_running_loop()
        done: asyncio.Future[outcome.Outcome[T]] = loop.create_future()
        trio.lowlevel.start_guest_run(
            main,
            *args,
            run_sync_soon_threadsafe=loop.call_soon,
            instruments=[IoWait(loop), *options.pop("instruments", ())],
            done_callback=done.set_result,
            host_uses_signal_set_wakeup_fd=True,
            **options,
        )
        return (await done).unwrap()

    loop = uvloop.new_event_loop()
    try:
        return loop.run_until_complete(host())
    finally:
        loop.close()


async def call(awaitable: Awaitable[T]) -> T:
    """Await something of asyncio's, which must have a time limit of its own.

    It runs in the calling trio task, so a query costs no asyncio task. Wrap anything that needs one in `in_task`.
    Cancellation waits for it to finish, so that no statement, and above all no commit, is left half done.
    """
    waiter, steps = trio.lowlevel.current_task(), awaitable.__await__()
    while True:
        try:
            future = steps.send(None)
        except StopIteration as stop:
            return cast(T, stop.value)
        future.add_done_callback(lambda _: trio.lowlevel.reschedule(waiter))
        await trio.lowlevel.wait_task_rescheduled(lambda _: trio.lowlevel.Abort.FAILED)


async def in_task(work: Awaitable[T], on_loss: Callable[[Callable[[Any], None]], None] | None = None) -> T:
    """Run `work` as an asyncio task, but raise an `OSError` as soon as `on_loss` calls back. Pass this to `call`."""
    task = asyncio.ensure_future(work)

    def give_up(_: object) -> None:
        task.cancel()

    if on_loss:
        on_loss(give_up)
    try:
        return await task
    except asyncio.CancelledError:
        raise ConnectionResetError("the connection was lost") from None
