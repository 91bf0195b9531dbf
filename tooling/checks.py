"""`bin/test`: every check, then the tests."""

import subprocess
import sys
from pathlib import Path

from tooling.chromium import provide_chromium
from tooling.packages import install_packages
from tooling.steps import ROOT, say
from tooling.webui import build_webui

_CHECKS = (
    ["ruff", "check", "."],
    ["ruff", "format", "--check", "."],
    ["mypy"],
    ["lint-imports"],
    ["npm", "--prefix", "webui", "run", "check"],
)
_NO_TESTS_SELECTED = 5


def check_everything(pytest_arguments: list[str]) -> None:
    """A failure doesn't stop the rest, so that one run shows all that is wrong."""
    install_packages(dev=True)
    build_webui()
    provide_chromium()
    failed = [command[0] for command in _CHECKS if _status(command)]
    statuses = {_status(["pytest", *suite, *pytest_arguments]) for suite in _suites(pytest_arguments)}
    if statuses - {_NO_TESTS_SELECTED} != {0}:
        failed.append("pytest")
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}.")


def _suites(arguments: list[str]) -> list[list[str]]:
    if any(Path(argument.partition("::")[0]).resolve().is_relative_to(ROOT / "tests") for argument in arguments):
        return [[]]
    # Playwright keeps an asyncio loop running in its thread, where the other tests need to start their own.
    return [["--ignore", "tests/browser"], ["tests/browser"]]


def _status(command: list[str]) -> int:
    say(" ".join(command))
    return subprocess.run(command, cwd=ROOT).returncode
