"""Making and locking folders."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hearth.serve.child import LastWill
from hearth.settings import CannotStart


def make_private_folder(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except FileExistsError:
        raise CannotStart(f"Hearth can't use {folder}, which is not a folder.") from None
    except OSError as error:
        raise CannotStart(f"Hearth can't make the folder {folder}: {str(error.strerror).lower()}.") from None


@contextmanager
def temporary_folder(prefix: str) -> Iterator[str]:
    """A temporary folder that is removed even if this process is killed."""
    with tempfile.TemporaryDirectory(prefix=prefix) as folder:
        will = LastWill("rm", "-rf", folder)
        try:
            yield folder
        finally:
            will.revoke()


@contextmanager
def opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def try_lock(descriptor: int) -> bool:
    """The kernel drops the lock when the last process with this descriptor ends, so it is never stale."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
