"""Finding Postgres's programs on this machine, or else installing them."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import structlog
from platformdirs import site_cache_path, user_cache_path

from hearth.serve import conda
from hearth.serve.child import Child
from hearth.serve.postgres.user import PostgresUser
from hearth.settings import CannotStart

logger = structlog.get_logger()

OLDEST_MAJOR = 15
_MAJOR_TO_INSTALL = 18
# Debian, Red Hat and Homebrew keep the server's programs off PATH.
_USUAL_PLACES = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)


def find_programs(user: PostgresUser, major: int | None) -> Path:
    """The folder with `postgres` and `initdb`, of this major version if one is given: only that opens its data."""
    for folder in _candidates():
        found = _major_of(folder, user)
        if found and (found == major if major else found >= OLDEST_MAJOR):
            return folder
    return _install(major or _MAJOR_TO_INSTALL)


def _candidates() -> Iterator[Path]:
    for folder in os.get_exec_path():
        yield Path(os.path.realpath(Path(folder, "postgres"))).parent
    for pattern in _USUAL_PLACES:
        yield from sorted(Path("/").glob(pattern), reverse=True)


def _major_of(folder: Path, user: PostgresUser) -> int | None:
    """The major version of the programs in a folder, or None if this user can't run them."""
    if not all(os.access(folder / program, os.X_OK) for program in ("postgres", "initdb")):
        return None
    try:
        answer = subprocess.run([folder / "postgres", "--version"], capture_output=True, **user.process_options)
    except OSError:
        return None
    version = re.search(r"\(PostgreSQL\) (\d+)", answer.stdout)
    return int(version[1]) if version else None


def _install(major: int) -> Path:
    # Root's own cache is in a folder that Postgres's user may not enter.
    cache = site_cache_path("hearth") if os.geteuid() == 0 else user_cache_path("hearth")
    folder = cache / f"postgresql-{major}"
    if not (folder / conda.COMPLETE).exists():
        logger.info(f"installing Postgres {major} from conda-forge", folder=str(folder))
        command = [sys.executable, "-P", conda.__file__, f"postgresql {major}.*", str(folder)]
        with Child(command, stdout=subprocess.PIPE, text=True) as installer:
            reason = installer.process.communicate()[0].strip().rstrip(".")
        if installer.process.returncode:
            raise CannotStart(f"Postgres {major} could not be downloaded ({reason}): install it, or set DATABASE_URL.")
    return folder / "bin"
