"""Finding, freezing and killing the processes that a test started."""

import os
from contextlib import contextmanager, suppress
from signal import SIGCONT, SIGKILL, SIGSTOP

import psutil

from testbed.launcher import wait_until


def environment(**settings):
    """For a new Hearth process: these settings, and none from the shell that runs the tests."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("HEARTH_", "DATABASE_"))}
    return inherited | {"PORT": "0"} | {name: str(value) for name, value in settings.items()}


def children_of_kind(supervisor, kind):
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


def process_tree(pid):
    return [root := psutil.Process(pid), *root.children(recursive=True)]


def wait_gone(processes):
    wait_until(lambda: all(map(is_gone, processes)), "processes to end")


def kill(processes):
    """All are stopped first, so that none of them can react to another's death."""
    _signal(processes, SIGSTOP)
    _signal(processes, SIGKILL)
    wait_gone(processes)


@contextmanager
def frozen(processes):
    _signal(processes, SIGSTOP)
    try:
        yield
    finally:
        _signal(processes, SIGCONT)


def _signal(processes, signal):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(signal)
