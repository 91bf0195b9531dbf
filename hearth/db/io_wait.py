"""Lets uvloop wait for trio's I/O.

Whenever trio has nothing to run, guest mode waits in a thread, and waking that thread costs about as much as a query.
Trio's poller is a descriptor like any other, so uvloop can watch it. To do so, this file replaces a private
function of trio's for the whole process, so no other guest run may start in it.
"""

import asyncio
import os
import threading
from collections.abc import Callable
from typing import Any, cast

import outcome
import trio
from trio._core import _run

_this_thread = threading.local()


class IoWait(trio.abc.Instrument):
    """An instrument for `start_guest_run`. With it, trio never calls the host loop from another thread."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._seconds = 0.0
        self._waiting: tuple[Callable[[object], None], asyncio.TimerHandle] | None = None

    def before_run(self) -> None:
        self._io = cast(Any, _run.GLOBAL_RUN_CONTEXT.runner.io_manager)
        poller = self._io._epoll if hasattr(self._io, "_epoll") else self._io._kqueue
        self._descriptor = os.dup(poller.fileno())  # Trio closes its own before `after_run`.
        self._loop.add_reader(self._descriptor, self._end)
        _this_thread.wait = self
        _run.start_thread_soon = _instead_of_a_thread  # type: ignore[attr-defined, assignment]

    def after_run(self) -> None:
        self._loop.remove_reader(self._descriptor)
        os.close(self._descriptor)

    def before_io_wait(self, timeout: float) -> None:
        self._seconds = timeout

    def begin(self, deliver: Callable[[object], None]) -> None:
        # uvloop's timers count whole milliseconds, and one that rounded to none would spin.
        self._waiting = deliver, self._loop.call_later(max(self._seconds, 0.001), self._end)

    def _end(self) -> None:
        if self._waiting:
            (deliver, timer), self._waiting = self._waiting, None
            timer.cancel()
            deliver(outcome.capture(self._io.get_events, 0))


def _instead_of_a_thread(_blocking_wait: object, deliver: Callable[[object], None]) -> None:
    _this_thread.wait.begin(deliver)
