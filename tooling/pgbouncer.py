"""A PgBouncer for the test of a pooler in session mode."""

import os
import shutil
import tempfile
from pathlib import Path

from tooling.steps import ROOT, run, say

_OWN = ROOT / ".tools" / "pgbouncer"
_PACKAGES = ("pgbouncer", "libevent-2.1-7", "libc-ares2")


def provide_pgbouncer() -> list[str] | None:
    """The command for the machine's, or else for Debian's. Elsewhere there is none, since conda-forge has none.

    The package is only unpacked, because installing it would also start a service.
    """
    if found := shutil.which("pgbouncer", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"])):
        return [found]
    if not _OWN.exists():
        if not (os.geteuid() == 0 and shutil.which("apt-get")):
            return None
        _unpack()
    libraries = os.pathsep.join(map(str, _OWN.glob("usr/lib/*-linux-*")))
    return ["env", f"LD_LIBRARY_PATH={libraries}", str(_OWN / "usr/sbin/pgbouncer")]


def _unpack() -> None:
    say("Unpacking PgBouncer from Debian's packages")
    _OWN.parent.mkdir(exist_ok=True)
    run("apt-get", "update")
    with tempfile.TemporaryDirectory(dir=_OWN.parent) as folder:
        run("env", f"--chdir={folder}", "apt-get", "download", *_PACKAGES)
        for package in Path(folder).glob("*.deb"):
            run("dpkg", "--extract", package, Path(folder, "unpacked"))
        Path(folder, "unpacked").rename(_OWN)
