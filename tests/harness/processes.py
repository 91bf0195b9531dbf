import os
import subprocess
import sys
from contextlib import suppress

import psutil

from hearth.db import bridge
from hearth.db.connection import DbConnection
from testbed.launcher import PATIENCE


def environment(**settings):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("HEARTH_", "DATABASE_"))}
    return inherited | {"PORT": "0"} | {name: str(value) for name, value in settings.items()}


def refusal(command="serve", **settings):
    """The one sentence with which the command refuses to start."""
    result = subprocess.run(
        [sys.executable, "-m", "hearth", command],
        env=environment(**settings),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert (result.returncode, result.stdout) == (1, "")
    [sentence] = result.stderr.splitlines()
    assert sentence.endswith(".")
    return sentence


def query(dsn, statement):
    async def ask():
        db = await DbConnection.open(dsn)
        try:
            return await db.value(statement)
        finally:
            db.close()

    return bridge.run(ask)


def supervisor_of(hearth):
    return hearth.gateway().parent()


def processes(supervisor, kind):
    """Its live children of one kind: api, gateway, fanout or postgres."""
    found = []
    for child in supervisor.children():
        with suppress(psutil.NoSuchProcess):
            if any(argument == kind or argument.endswith(f"bin/{kind}") for argument in child.cmdline()):
                found.append(child)
    return found


def is_gone(process):
    """A container's first process may never reap an orphan, so a zombie counts."""
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
