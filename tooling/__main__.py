"""The commands in `bin/`, run by `.venv`'s Python."""

import os
import sys

from tooling.checks import check_everything
from tooling.packages import PYTHON, install_packages, write_lock
from tooling.reloading import develop
from tooling.steps import say
from tooling.webui import build_webui


def run_hearth(arguments: list[str]) -> None:
    install_packages(dev=False)
    build_webui()
    if not arguments:
        say("Starting Hearth")
    os.execv(PYTHON, [PYTHON, "-P", "-m", "hearth", *(arguments or ["serve"])])


os.environ["PATH"] = os.pathsep.join([str(PYTHON.parent), *os.get_exec_path()])
commands = {"run": run_hearth, "test": check_everything, "dev": lambda _: develop(), "lock": write_lock}
try:
    commands[sys.argv[1]](sys.argv[2:])
except KeyboardInterrupt:
    sys.exit(130)
