"""`hearth serve`: the Procfile's processes behind one port, with a Postgres if none is given."""

import math
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import AsyncExitStack, ExitStack, suppress
from functools import partial

import structlog
import trio

from hearth.db import bridge
from hearth.db.migrate import connected, migrate
from hearth.serve import capacity
from hearth.serve.child import Child
from hearth.serve.folders import temporary_folder
from hearth.serve.port import is_healthy, listen, local_address
from hearth.serve.postgres import PrivatePostgres, claim
from hearth.serve.storage import Storage
from hearth.serve.supervisor import Supervisor
from hearth.serve.worker import require_disk_folder, until_signalled
from hearth.settings import Settings, variable_of

logger = structlog.get_logger()


def run_node(settings: Settings) -> None:
    """Run until SIGTERM or SIGINT."""
    # Until trio takes the signals over, both interrupt a download or a recovery and unwind.
    for stop_signal in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop_signal, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        processes = settings.api_workers + settings.gateways
        postgres = None if settings.database_url else stack.enter_context(claim(settings.data_dir, processes))
        Storage(settings).require_no_hold()
        listener = stack.enter_context(listen(settings.host, settings.port))
        if postgres:
            postgres.start()
        require_disk_folder(settings)
        environment = os.environ | {
            "DATABASE_URL": postgres.dsn if postgres else settings.dsn,
            "PORT": str(listener.getsockname()[1]),
            # A folder for this node's own sockets, so that several nodes can share a machine.
            "HEARTH_RUN_DIR": stack.enter_context(temporary_folder("hearth-")),
        }
        if postgres:
            environment |= _disk_to_watch(settings, postgres)
        bridge.run(until_signalled, partial(_supervise, settings, postgres, listener, environment))


def _disk_to_watch(settings: Settings, postgres: PrivatePostgres) -> dict[str, str]:
    """What the operator has set comes first."""
    defaults = {"disk_folder": postgres.folder, "disk_reserve_mb": postgres.sizes.reserve_mb}
    return {variable_of(name): str(value) for name, value in defaults.items() if name not in settings.model_fields_set}


async def _supervise(
    settings: Settings, postgres: PrivatePostgres | None, listener: socket.socket, environment: dict[str, str]
) -> None:
    def worker(name: str, *arguments: str, pass_fds: tuple[int, ...] = ()) -> tuple[str, Callable[[], Child]]:
        # -P keeps a folder named `hearth` in the working directory from standing in for the package.
        command = [sys.executable, "-P", "-m", "hearth", name, *arguments]
        return name, partial(Child, command, env=environment, pass_fds=pass_fds, stdout=sys.stderr)

    # Each worker migrates too. Doing it here first makes a bad database one refusal, not one from each.
    await migrate(environment["DATABASE_URL"], str(Storage(settings)))
    if not postgres:
        settings = await _fit_to_database(settings)
    environment["HEARTH_GATEWAYS"] = str(settings.gateways)
    # Every child is waited for in a thread, and stopped in another.
    trio.to_thread.current_default_thread_limiter().total_tokens = math.inf
    supervisor = Supervisor()
    api = worker("api", "--fd", str(listener.fileno()), pass_fds=(listener.fileno(),))
    # They stop in reverse: requests finish while events still flow, and the database goes last.
    async with AsyncExitStack() as stack:
        if postgres:
            await stack.enter_async_context(supervisor.keeping(("postgres", postgres.start)))
        await stack.enter_async_context(supervisor.keeping(*[worker("gateway")] * settings.gateways, worker("fanout")))
        await stack.enter_async_context(supervisor.keeping(*[api] * settings.api_workers))
        stack.callback(listener.close)
        await _announce(local_address(listener))
        supervisor.has_been_up = True
        await trio.sleep_forever()


async def _fit_to_database(settings: Settings) -> Settings:
    async with connected(settings.dsn, "read its limits") as db:
        room = await capacity.allowed(db)
    fitted = capacity.fitted(settings, room)
    if capacity.needed(fitted) > room:
        logger.warning(capacity.shortage(capacity.needed(fitted), room))
    elif capacity.needed(settings) > room:
        counts = {"api_workers": fitted.api_workers, "gateways": fitted.gateways}
        logger.info(f"running fewer processes, since Postgres has room for {room} connections", **counts)
    return fitted


async def _announce(address: str) -> None:
    while not await trio.to_thread.run_sync(is_healthy, address, abandon_on_cancel=True):  # noqa: ASYNC110
        await trio.sleep(0.03)
    logger.info("Hearth is running; Ctrl-C stops it")
    print(f"http://{address}", flush=True)
