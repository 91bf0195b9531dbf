"""A Chromium for the browser tests."""

import os
import platform
import shutil

from tooling.packages import PYTHON
from tooling.steps import run, say

_SHELL = "chromium-headless-shell"


def provide_chromium() -> None:
    """The headless shell is much the quickest. Where Debian's can't be installed, use `chromium` or Playwright's."""
    if shutil.which(_SHELL):
        return
    if os.geteuid() == 0 and _is_debian():
        say("Installing Chromium's headless shell")
        run("apt-get", "update")
        run("env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "--yes", _SHELL)
    elif not shutil.which("chromium"):
        say("Installing Playwright's Chromium")
        run(PYTHON, "-m", "playwright", "install", "--only-shell", "chromium")


def _is_debian() -> bool:
    """Ubuntu doesn't count, because its Chromium package only installs a snap."""
    return bool(shutil.which("apt-get")) and platform.freedesktop_os_release()["ID"] == "debian"
