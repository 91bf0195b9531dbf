"""Keeping a process running."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import structlog
import trio

from hearth.runtime.tasks import shielded_nursery
from hearth.serve.child import Child
from hearth.settings import CannotStart

logger = structlog.get_logger()

# Each time that a process dies within this long of starting, the pause before its restart doubles.
_YOUNG_SECONDS = 5
_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 3


class Supervisor:
    def __init__(self) -> None:
        # Until Hearth has been up once, a death means that it can't run here, and trying again would hide that.
        self.has_been_up = False

    @asynccontextmanager
    async def keeping(self, *processes: tuple[str, Callable[[], Child]]) -> AsyncIterator[None]:
        """Keep each (name, way to start it) running during the block. They stop together, after its clean-up."""
        async with shielded_nursery() as nursery:
            for name, start in processes:
                nursery.start_soon(self._keep, name, start, name=f"keep {name}")
            yield

    async def _keep(self, name: str, start: Callable[[], Child]) -> None:
        pause = 0.0
        while True:
            started = trio.current_time()
            outcome = await _run_once(start)
            if not self.has_been_up:
                raise CannotStart(f"The {name} process stopped while Hearth was starting: {outcome}.")
            logger.warning("process died, restarting it", name=name, reason=outcome)
            if trio.current_time() - started > _YOUNG_SECONDS:
                pause = 0
            await trio.sleep(pause)
            pause = min(max(2 * pause, _FIRST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS)


async def _run_once(start: Callable[[], Child]) -> str:
    """Run a process to its end and say how that came. Cancellation stops it and waits for it."""
    try:
        child = await trio.to_thread.run_sync(start)
    except (OSError, CannotStart) as error:
        return str(error).rstrip(".")
    try:
        status = await trio.to_thread.run_sync(child.process.wait, abandon_on_cancel=True)
    finally:
        with trio.CancelScope(shield=True):
            await trio.to_thread.run_sync(child.stop)
    return f"signal {-status}" if status < 0 else f"exit status {status}"
