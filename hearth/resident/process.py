"""The running agent: its few long-lived jobs, from start to stop."""

import asyncio
import fcntl
import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from anyio import to_thread

from hearth.client import Client, Misconfigured, Position
from hearth.resident.home import Home, open_home
from hearth.resident.listener import Listener
from hearth.resident.schedules import Schedules
from hearth.resident.tasks import Tasks

TICK_SECONDS = 0.5
SYNC_SECONDS = 60

log = logging.getLogger("hearth.resident")


async def serve(folder: Path, client: Client, started: Callable[[], object] = lambda: None) -> None:
    """Until cancelled. Raises `Unauthorized` if the token is revoked."""
    async with open_home(folder, client) as home:
        with _alone_in(folder):
            store, tasks = home.store, Tasks(home)
            store.set_mark("account", home.me.id)
            store.set_mark("first start", store.mark("first start") or time.time())
            await tasks.runner.changes.recover()
            tasks.pause_interrupted()
            saved = store.mark("position")
            try:
                async with client.events(saved and Position(*saved)) as stream, asyncio.TaskGroup() as jobs:
                    store.set_mark("position", stream.position)
                    store.commit()
                    jobs.create_task(home.outbox.keep_sending())
                    jobs.create_task(_keep_time(home, tasks, jobs))
                    jobs.create_task(_keep_syncing(home))
                    jobs.create_task(Listener(home, tasks).follow(stream))
                    log.info("Listening as @%s. People see it once they turn on Show agent activity.", home.me.username)
                    started()
            except ExceptionGroup as failures:
                raise failures.exceptions[0] from None
            finally:
                await tasks.close()


async def _keep_time(home: Home, tasks: Tasks, jobs: asyncio.TaskGroup) -> None:
    schedules, problem = Schedules(home, tasks), None
    while True:
        tasks.expire_requests()
        schedules.start_due(jobs)
        if home.profile.problem != problem and (problem := home.profile.problem):
            log.warning("%s Until it is mended, nobody has a grant.", problem)
        await asyncio.sleep(TICK_SECONDS)


async def _keep_syncing(home: Home) -> None:
    while home.library:
        try:
            await to_thread.run_sync(home.library.sync, abandon_on_cancel=True)
        except Exception as error:  # Each of git's transports has errors of its own, whose text may hold a password.
            home.problems["library"] = f"The library can't be synced with its remote ({type(error).__name__})."
            log.warning("%s", home.problems["library"])
        else:
            home.problems.pop("library", None)
            home.store.set_mark("synced", time.time())
        await asyncio.sleep(SYNC_SECONDS)


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Misconfigured(f"An agent is running from {folder} already.") from None
        yield
    finally:
        os.close(descriptor)
