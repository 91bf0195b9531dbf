"""Installs a program from conda-forge: `python -P conda.py SPEC FOLDER`.

It is a script, importing nothing of Hearth, because the wheel's build hook runs it too, and because rattler
needs asyncio.
"""

import asyncio
import fcntl
import os
import shutil
import sys
from pathlib import Path

# Written last: a folder without it holds an interrupted install. Programs have their folder's path built in,
# so installing elsewhere and renaming would not do.
COMPLETE = ".complete"


def install(spec: str, folder: Path) -> None:
    os.umask(0o022)  # root's Postgres runs as another user
    folder.parent.mkdir(parents=True, exist_ok=True)
    fcntl.flock(os.open(folder.parent, os.O_RDONLY), fcntl.LOCK_EX)
    if (folder / COMPLETE).exists():
        return
    shutil.rmtree(folder, ignore_errors=True)
    asyncio.run(_download(spec, folder))
    os.sync()
    (folder / COMPLETE).touch()


async def _download(spec: str, folder: Path) -> None:
    import rattler

    cache = folder / ".downloads"
    gateway = rattler.Gateway(cache_dir=cache / "index", show_progress=True)
    records = await rattler.solve(["conda-forge"], [spec], gateway, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, folder, cache_dir=cache / "packages")
    shutil.rmtree(cache)


if __name__ == "__main__":
    try:
        install(sys.argv[1], Path(sys.argv[2]))
    except Exception as error:  # rattler's errors share no base class
        print(" ".join(str(error).split()))
        sys.exit(1)
