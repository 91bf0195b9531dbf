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
from hearth.resident.dispatcher import Dispatcher
from hearth.resident.resident import Resident, open_resident
from hearth.resident.schedules import Schedules
from hearth.resident.tasks import Tasks

TICK_SECONDS = 0.5
SYNC_SECONDS = 60

logger = logging.getLogger("hearth.resident")


async def serve(folder: Path, client: Client, started: Callable[[], object] = lambda: None) -> None:
    """Run the agent until cancelled. Raises `Unauthorized` if the token is revoked."""
    async with open_resident(folder, client) as resident:
        with _alone_in(folder):
            store, tasks = resident.store, Tasks(resident)
            store.set_mark("account", resident.me.id)
            store.set_mark("first start", store.mark("first start") or time.time())
            await tasks.runner.changes.recover()
            tasks.pause_interrupted()
            saved = store.mark("position")
            try:
                async with client.events(saved and Position(*saved)) as stream, asyncio.TaskGroup() as jobs:
                    store.set_mark("position", stream.position)
                    store.commit()
                    jobs.create_task(resident.outbox.keep_sending())
                    jobs.create_task(_keep_time(resident, tasks, jobs))
                    jobs.create_task(_keep_syncing(resident))
                    jobs.create_task(Dispatcher(resident, tasks).follow(stream))
                    logger.info(
                        "Listening as @%s. People see it once they turn on Show agent activity.", resident.me.username
                    )
                    started()
            except ExceptionGroup as failures:
                raise failures.exceptions[0] from None
            finally:
                await tasks.close()


async def _keep_time(resident: Resident, tasks: Tasks, jobs: asyncio.TaskGroup) -> None:
    schedules, problem = Schedules(resident, tasks), None
    while True:
        tasks.expire_requests()
        schedules.start_due(jobs)
        if resident.profile.problem != problem and (problem := resident.profile.problem):
            logger.warning("%s Until it is mended, nobody has a grant.", problem)
        await asyncio.sleep(TICK_SECONDS)


async def _keep_syncing(resident: Resident) -> None:
    while resident.library:
        try:
            await to_thread.run_sync(resident.library.sync, abandon_on_cancel=True)
        except Exception as error:  # Each git transport has its own errors, whose text may hold a password.
            resident.problems["library"] = f"The library can't be synced with its remote ({type(error).__name__})."
            logger.warning("%s", resident.problems["library"])
        else:
            resident.problems.pop("library", None)
            resident.store.set_mark("synced", time.time())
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
