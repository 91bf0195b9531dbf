"""What a killed Hearth or Postgres leaves in Postgres's folder."""

import signal
import time
from contextlib import suppress
from pathlib import Path

import psutil

from hearth.serve.folders import try_lock
from hearth.settings import CannotStart

PID_FILE = "postmaster.pid"
SOCKET = ".s.PGSQL.5432"
_TIMEOUT_SECONDS = 60


def clear_leftovers(folder: Path, descriptor: int) -> None:
    """Lock the folder, stopping an orphaned Postgres first, and remove stale lock files.

    Every process of a Postgres that Hearth started inherits this lock, so getting it proves that all are gone.
    """
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    while not try_lock(descriptor):
        if time.monotonic() > deadline:
            raise CannotStart(f"An earlier Postgres is still using {folder} and does not stop.")
        if orphan := _postmaster(folder):
            with suppress(psutil.Error):
                orphan.send_signal(signal.SIGINT)
        time.sleep(0.05)
    # Postgres would take any process with the recorded id for a rival, even a zombie or one from after a reboot.
    # If a Postgres really is running here, someone started it by hand, so its files stay and ours refuses to start.
    if not _postmaster(folder):
        for name in (PID_FILE, f"{SOCKET}.lock"):
            (folder / name).unlink(missing_ok=True)


def _postmaster(folder: Path) -> psutil.Process | None:
    with suppress(OSError, ValueError, psutil.Error):
        pid, _, started, *_ = (folder / PID_FILE).read_text(errors="replace").splitlines()
        process = psutil.Process(abs(int(pid)))  # negative in single-user mode
        alive = process.status() != psutil.STATUS_ZOMBIE
        if alive and process.name() in ("postgres", "postmaster") and process.create_time() < int(started) + 5:
            return process
    return None
