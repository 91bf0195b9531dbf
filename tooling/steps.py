"""Running a step, and skipping it when nothing that it depends on has changed."""

import hashlib
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def say(text: str) -> None:
    print(f"==> {text}", file=sys.stderr, flush=True)


def run(*command: str | Path, cwd: Path = ROOT) -> None:
    """Run a command, and exit if it fails. It prints to standard error, since standard output is for Hearth's URL."""
    if subprocess.run(command, cwd=cwd, stdout=sys.stderr).returncode:
        sys.exit(f"`{' '.join(map(str, command))}` failed; its own message is above.")


def when_changed(files: Iterable[Path], stamp: Path, action: Callable[[], None]) -> None:
    """Run `action` if `files` changed since it last ran. List its outputs too, to notice when they are removed."""
    files = sorted(files)
    if stamp.exists() and stamp.read_text() == _fingerprint(files):
        return
    stamp.unlink(missing_ok=True)
    action()
    stamp.write_text(_fingerprint(files))


def _fingerprint(files: list[Path]) -> str:
    digests = [(str(file), hashlib.sha256(file.read_bytes()).digest()) for file in files if file.is_file()]
    return hashlib.sha256(repr(digests).encode()).hexdigest()
