"""`bin/test`: every check, then the tests."""

import subprocess
import sys

from tooling.chromium import provide_chromium
from tooling.nginx import provide_nginx
from tooling.packages import install_packages
from tooling.steps import ROOT, say
from tooling.valkey import provide_valkey
from tooling.webui import build_webui

_CHECKS = (
    ["ruff", "check", "."],
    ["ruff", "format", "--check", "."],
    ["mypy"],
    ["lint-imports"],
    ["npm", "--prefix", "webui", "run", "check"],
)


def check_everything(pytest_arguments: list[str]) -> None:
    """A failure doesn't stop the rest, so that one run shows all that is wrong."""
    install_packages(dev=True)
    build_webui()
    provide_chromium()
    provide_nginx()
    provide_valkey()
    failed = [command[0] for command in (*_CHECKS, ["pytest", *pytest_arguments]) if _status(command)]
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}.")


def _status(command: list[str]) -> int:
    say(" ".join(command))
    return subprocess.run(command, cwd=ROOT).returncode
