"""Whom Postgres runs as. It refuses to be root, which is what containers usually are."""

import os
import pwd
import sys
from pathlib import Path
from typing import Any

from hearth.settings import CannotStart

_STAND_INS = ("hearth", "postgres", "nobody")


class PostgresUser:
    """This user or, for root, an unprivileged one: the owner of the folder, or else a stand-in."""

    def __init__(self, folder: Path) -> None:
        self._ids = _unprivileged_ids(folder) if os.geteuid() == 0 else None

    def take(self, folder: Path) -> None:
        """Make the folder fit for Postgres, also after it was copied or mounted with another owner or mode."""
        if self._ids and folder.stat().st_uid != self._ids[0]:
            # The folder itself goes last, so that an interrupted change is made again.
            for path in (*folder.rglob("*"), folder.resolve()):
                os.chown(path, *self._ids, follow_symlinks=False)
        folder.chmod(0o700)

    def way_into(self, folder: Path, descriptor: int) -> str:
        """A path to the folder for a child that inherits the descriptor, even if it may not enter /root above it."""
        return f"/proc/self/fd/{descriptor}" if self._ids and sys.platform == "linux" else str(folder)

    @property
    def process_options(self) -> dict[str, Any]:
        """Arguments for `subprocess`. The environment is bare: PGPORT or PGDATA are meant for another Postgres."""
        environment = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}
        options = {"cwd": "/", "env": environment | {"LC_ALL": "C", "TZ": "UTC"}, "text": True, "errors": "replace"}
        if self._ids is None:
            return options
        return options | {"user": self._ids[0], "group": self._ids[1], "extra_groups": []}


def _unprivileged_ids(folder: Path) -> tuple[int, int]:
    if folder.exists() and (status := folder.stat()).st_uid != 0:
        return status.st_uid, status.st_gid
    for name in _STAND_INS:
        try:
            account = pwd.getpwnam(name)
        except KeyError:
            continue
        return account.pw_uid, account.pw_gid
    raise CannotStart("Postgres won't run as root: add a user named hearth for it, or set DATABASE_URL.")
