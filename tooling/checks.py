"""`bin/test`: every check, then the tests."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tooling.chromium import provide_chromium
from tooling.nginx import provide_nginx
from tooling.packages import install_packages
from tooling.pgbouncer import provide_pgbouncer
from tooling.steps import ROOT, say
from tooling.valkey import provide_valkey
from tooling.webui import build_webui

# Each worker runs its own Postgres, Hearths and browser, so memory limits their number too.
_ON_EVERY_CORE = ["--numprocesses=logical", "--maxprocesses=4"]
_STATIC_CHECKS = (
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
    provide_pgbouncer()
    provide_valkey()
    failed = _run_static_checks()
    pytest = ["pytest", *_ON_EVERY_CORE, *pytest_arguments]
    say(" ".join(pytest))
    if subprocess.run(pytest, cwd=ROOT).returncode:
        failed.append("pytest")
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}.")


def _run_static_checks() -> list[str]:
    """Run them all at once, print each one's output in one piece, and return the names of those that failed."""
    run = partial(subprocess.run, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    failed = []
    with ThreadPoolExecutor(len(_STATIC_CHECKS)) as threads:
        for result in threads.map(run, _STATIC_CHECKS):
            say(" ".join(result.args))
            print(result.stdout, end="", flush=True)
            if result.returncode:
                failed.append(result.args[0])
    return failed
