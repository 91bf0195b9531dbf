"""Paths to Unix sockets."""

import os
import sys
from pathlib import Path

_SOCKET_PATH_BYTES = 107

# By device and inode, so that a folder that was deleted and made again is opened again.
_open_folders: dict[tuple[int, int], int] = {}


def short_path(path: Path) -> str:
    """A path to the same socket that `bind` and `connect` accept, however deep its folder is.

    It works in this user's other processes too, as long as this process lives.
    It has no comma, which a Postgres address would take for a list of hosts.
    """
    plain = str(path.absolute())
    if sys.platform != "linux" or (len(os.fsencode(plain)) <= _SOCKET_PATH_BYTES and "," not in plain):
        return plain
    folder = path.parent.stat()
    key = folder.st_dev, folder.st_ino
    if key not in _open_folders:
        _open_folders[key] = os.open(path.parent, os.O_RDONLY | os.O_DIRECTORY)
    return f"/proc/{os.getpid()}/fd/{_open_folders[key]}/{path.name}"


def shipped_folder(name: str) -> Path:
    """A top-level folder of the checkout, which a wheel has inside the package."""
    package = Path(__file__).parents[1]
    return package / name if (package / name).is_dir() else package.parent / name
