"""A machine's gateways each listen on one of a fixed list of Unix sockets. A new gateway takes the first free one."""

import fcntl
import os
import socket
from pathlib import Path

import structlog
import trio

from hearth.runtime.paths import short_path

RETRY_SECONDS = 0.2

logger = structlog.get_logger()


async def listen(paths: list[Path]) -> socket.socket:
    """If all are taken, wait: the gateway that this one replaces may still be stopping."""
    if not (path := next(filter(_claim, paths), None)):
        logger.warning("waiting for another gateway to stop; to run more, raise HEARTH_GATEWAYS", running=len(paths))
    while not path:
        await trio.sleep(RETRY_SECONDS)
        path = next(filter(_claim, paths), None)
    path.unlink(missing_ok=True)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(short_path(path))
    path.chmod(0o600)
    listener.listen(socket.SOMAXCONN)
    return listener


def _claim(path: Path) -> bool:
    """The lock is kept until this process ends, however it ends."""
    descriptor = os.open(path.with_suffix(".lock"), os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return False
    return True
