"""asyncpg needs asyncio, so trio runs as a guest of uvloop. No code outside this package touches asyncio."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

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


async def call(coroutine: Coroutine[Any, Any, T]) -> T:
    """Await an asyncio coroutine, which must have a time limit of its own.

    Cancellation waits for it to finish, so that no statement, and above all no commit, is left half done.
    """
    waiter = trio.lowlevel.current_task()
    task = asyncio.get_running_loop().create_task(coroutine)
    task.add_done_callback(lambda _: trio.lowlevel.reschedule(waiter))
    await trio.lowlevel.wait_task_rescheduled(lambda _: trio.lowlevel.Abort.FAILED)
    return task.result()


async def unless_lost(work: Callable[[], Awaitable[T]], on_loss: Callable[[Callable[[Any], None]], None]) -> T:
    """Run `work` in asyncio, but raise an `OSError` as soon as `on_loss` calls back. Pass this to `call`."""
    task = asyncio.ensure_future(work())

    def give_up(_: object) -> None:
        task.cancel()

    on_loss(give_up)
    try:
        return await task
    except asyncio.CancelledError:
        raise ConnectionResetError("the connection was lost") from None
