"""A Chromium for the browser tests."""

import os
import platform
import shutil

from tooling.packages import PYTHON
from tooling.steps import run, say


def provide_chromium() -> None:
    """Use the one on PATH. Otherwise install Debian's package if we are root, or else Playwright's build."""
    if shutil.which("chromium"):
        return
    say("Installing Chromium")
    if os.geteuid() == 0 and _is_debian():
        run("apt-get", "update")
        run("env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "--yes", "chromium")
    else:
        run(PYTHON, "-m", "playwright", "install", "chromium")


def _is_debian() -> bool:
    """Ubuntu doesn't count, because its Chromium package only installs a snap."""
    return bool(shutil.which("apt-get")) and platform.freedesktop_os_release()["ID"] == "debian"
