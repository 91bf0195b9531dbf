"""Running `hearth` commands."""

import subprocess
import sys

from testbed.launcher import PATIENCE
from tests.harness.processes import environment

HEARTH = (sys.executable, "-m", "hearth")


def command(*arguments, status=0, stdin="", options=None, wrapper=(), **settings):
    """Run one `hearth` command to its end."""
    result = subprocess.run(
        [*wrapper, *HEARTH, *map(str, arguments)],
        env=environment(**settings),
        input=stdin,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        **options or {},
    )
    assert result.returncode == status, result.stdout + result.stderr
    assert "Traceback" not in result.stderr
    return result


def refusal(*arguments, **options):
    """The one sentence with which a command refuses. Only the progress lines of a restore may come before it."""
    result = command(*arguments, status=1, **options)
    *stages, sentence = result.stderr.splitlines()
    assert (result.stdout, sentence[-1]) == ("", ".")
    assert set(stages) <= {"Checking the file", "Copying"}
    return sentence
