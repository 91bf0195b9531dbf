"""The life of one api, gateway or fanout process."""

import os
import resource
import signal
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib import import_module

import trio

from hearth import host
from hearth.db import bridge
from hearth.db.migrate import connected, migrate
from hearth.fanout import epochs
from hearth.runtime import disk
from hearth.serve.collector import collect_sparingly
from hearth.settings import CannotStart, Settings

_MACOS_OPEN_MAX = 10240


def run_worker(settings: Settings, body: Callable[[], Awaitable[object]]) -> None:
    """Migrate the database, then run `body` until SIGTERM or SIGINT cancels it."""
    dsn = settings.dsn
    require_disk_folder(settings)

    async def work() -> None:
        await migrate(dsn, "the database at DATABASE_URL")
        async with connected(dsn, "record its start") as db:
            await epochs.begin(db)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(collect_sparingly)
            await body()
            nursery.cancel_scope.cancel()

    # numpy would start a busy thread for each core, for linear algebra that Hearth never does.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if host.memory_bytes() >= host.GIB:  # Importing it for the first search or edit would stall the whole process.
        import_module("hearth.core.search.signatures")
    _allow_many_sockets()
    bridge.run(until_signalled, work)


def require_disk_folder(settings: Settings) -> None:
    try:
        disk.free_bytes(settings)
    except OSError as error:
        reason = str(error.strerror).lower()
        raise CannotStart(f"Hearth can't watch HEARTH_DISK_FOLDER, {settings.disk_folder}: {reason}.") from None


async def until_signalled(body: Callable[[], Awaitable[object]]) -> None:
    """Run `body`, and cancel it on SIGTERM or SIGINT. Further signals don't disturb its clean-up."""

    async def run_body() -> None:
        await body()
        nursery.cancel_scope.cancel()

    try:
        with trio.open_signal_receiver(signal.SIGTERM, signal.SIGINT) as signals:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(run_body)
                async for _ in signals:
                    nursery.cancel_scope.cancel()
    except* CannotStart as refusals:
        refusal: BaseException = refusals
        while isinstance(refusal, BaseExceptionGroup):
            refusal = refusal.exceptions[0]
        raise refusal from None


def _allow_many_sockets() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    # macOS reports no hard limit, yet refuses a soft one above its own maximum.
    for limit in (max(soft, _MACOS_OPEN_MAX), hard):
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
