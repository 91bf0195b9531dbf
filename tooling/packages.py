"""The Python packages in `.venv`, and their lock file."""

import compileall
import re
import sys
import tempfile
from pathlib import Path

from tooling.steps import ROOT, run, say, when_changed

VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
UV = VENV / "bin" / "uv"
LOCK = ROOT / "requirements.lock"


def install_packages(*, dev: bool) -> None:
    """Bring Hearth's packages to their locked versions, checking their hashes. Other packages stay."""

    def install() -> None:
        _install_uv()
        say("Installing Python packages")
        group = ["--group", "dev"] if dev else []
        wanted: list[str | Path] = ["--constraints", LOCK, "--editable", ".[agent]", *group]
        run(UV, "pip", "install", "--python", PYTHON, "--compile-bytecode", *wanted)

    when_changed([ROOT / "pyproject.toml", LOCK], VENV / ("dev.stamp" if dev else "run.stamp"), install)
    # Where Python may not write bytecode, as under the systemd unit, each process would compile everything anew.
    compileall.compile_dir(ROOT / "hearth", quiet=2)


def write_lock(options: list[str]) -> None:
    """Write the lock as a requirements file, which, unlike `uv.lock`, records no download addresses."""
    _install_uv()
    form = ["--universal", "--python-version", "3.11", "--generate-hashes", "--custom-compile-command", "bin/lock"]
    wanted = ["pyproject.toml", "--all-extras", "--group", "dev"]
    run(UV, "pip", "compile", *wanted, *form, "--quiet", "-o", LOCK.name, *options)


def _install_uv() -> None:
    if UV.exists():
        return
    say("Installing uv")
    [locked] = re.findall(r"^uv==.*(?:\n +--hash.*)+", LOCK.read_text(), re.MULTILINE)
    with tempfile.TemporaryDirectory() as folder:
        requirement = Path(folder, "uv.txt")
        requirement.write_text(locked)
        run(sys.executable, "-m", "pip", "install", "--disable-pip-version-check", "--requirement", requirement)
