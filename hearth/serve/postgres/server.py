"""Setting up, starting and stopping the private Postgres."""

import os
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

import structlog

from hearth.runtime.paths import short_path
from hearth.serve.child import Child
from hearth.serve.folders import opened
from hearth.serve.postgres import sizing
from hearth.serve.postgres.leftovers import PID_FILE, SOCKET, clear_leftovers
from hearth.serve.postgres.programs import find_programs
from hearth.serve.postgres.user import PostgresUser
from hearth.settings import CannotStart

logger = structlog.get_logger()

# The C locale sorts alike on every machine, so a moved folder or a new libc can't corrupt an index.
_INITDB_OPTIONS = ("--username=hearth", "--auth=trust", "--encoding=UTF8", "--locale=C", "--data-checksums")
_SETTINGS = {
    # No password is needed, because the only way in is a socket in Postgres's own 0700 folder.
    "listen_addresses": "",
    "unix_socket_directories": ".",
    "unix_socket_permissions": "0700",
    "port": "5432",
    # Compiling takes longer than any of Hearth's queries.
    "jit": "off",
    # Statements and their errors quote users' text. Hearth reports the errors that matter itself.
    "log_min_messages": "log",
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
    "checkpoint_warning": "0",
    "log_line_prefix": "",
}


class PrivatePostgres:
    """Only the process that has claimed the data folder may start or stop it."""

    def __init__(self, data_dir: Path, processes: int = 1) -> None:
        """`processes` is how many API and gateway processes will connect."""
        self._processes = processes
        self.folder = data_dir.expanduser().absolute() / "postgres"
        self._child: Child | None = None

    @property
    def dsn(self) -> str:
        host = os.fsencode(Path(short_path(self.folder / SOCKET)).parent)
        return f"postgresql:///postgres?user=hearth&port=5432&host={quote(host)}"

    @property
    def exists(self) -> bool:
        return self.folder.exists() and any(self.folder.iterdir())

    @cached_property
    def sizes(self) -> sizing.Sizes:
        """Fixed at the first start, so that the reserve that Hearth's processes were given goes on fitting."""
        return sizing.for_this_host(self.folder, self._processes)

    def start(self) -> Child:
        """Start it unless it is running, and wait until it accepts connections."""
        if self._child and self._child.process.poll() is None:
            return self._child
        self.stop()
        try:
            user = PostgresUser(self.folder)
            major = self._major()
            programs = find_programs(user, major)
            if major is None:
                self._initialise(user, programs)
            self._child = self._launch(user, programs)
        except OSError as error:
            reason = str(error.strerror).lower()
            raise CannotStart(f"Postgres could not start: {reason} at {error.filename or self.folder}.") from None
        self._wait_until_ready(self._child)
        return self._child

    def stop(self) -> None:
        if self._child:
            self._child.stop()
            self._child = None

    def _major(self) -> int | None:
        """The version that made the folder, or None if it has yet to be made."""
        if not self.exists:
            return None
        try:
            return int((self.folder / "PG_VERSION").read_text())
        except (FileNotFoundError, ValueError):
            raise CannotStart(
                f"{self.folder} is not a Postgres data folder: move it, or set HEARTH_DATA_DIR."
            ) from None

    def _initialise(self, user: PostgresUser, programs: Path) -> None:
        """The folder gets its name only once it is complete, so an interrupted set-up is simply done again."""
        for abandoned in self.folder.parent.glob("postgres.unfinished-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        draft = Path(tempfile.mkdtemp(prefix="postgres.unfinished-", dir=self.folder.parent))
        user.take(draft)
        with opened(draft) as descriptor:
            command = [str(programs / "initdb"), "-D", user.way_into(draft, descriptor), *_INITDB_OPTIONS]
            options: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, **user.process_options}
            with Child(command, pass_fds=[descriptor], **options) as initdb:
                complaints = initdb.process.communicate()[1]
        if initdb.process.returncode:
            raise CannotStart(f"Postgres could not be set up in {self.folder}: {_reason(complaints.splitlines())}.")
        draft.rename(self.folder)
        with opened(self.folder.parent) as descriptor:
            os.fsync(descriptor)

    def _launch(self, user: PostgresUser, programs: Path) -> Child:
        user.take(self.folder)
        with opened(self.folder) as descriptor:
            clear_leftovers(self.folder, descriptor)
            settings = [f"--{name}={value}" for name, value in (_SETTINGS | self.sizes.settings).items()]
            return Child(
                [programs / "postgres", "-D", user.way_into(self.folder, descriptor), *settings],
                stop_signal=signal.SIGINT,  # SIGTERM would wait for every client to leave
                stop_seconds=60,
                pass_fds=[descriptor],
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                **user.process_options,
            )

    def _wait_until_ready(self, child: Child) -> None:
        """There is no deadline: recovery after a crash takes as long as it takes."""
        start_up: list[str] = []
        reader = threading.Thread(target=self._read_log, args=(child, start_up), daemon=True)
        reader.start()
        while not self._is_ready(child):
            if child.process.poll() is not None:
                reader.join(1)
                raise CannotStart(f"Postgres could not start in {self.folder}: {_reason(start_up)}.")
            time.sleep(0.01)

    def _is_ready(self, child: Child) -> bool:
        """Read the status as pg_ctl does, from the eighth line of the pid file."""
        try:
            lines = (self.folder / PID_FILE).read_text(errors="replace").splitlines()
        except OSError:
            return False
        return len(lines) >= 8 and lines[0] == str(child.process.pid) and lines[7].strip() == "ready"

    def _read_log(self, child: Child, start_up: list[str]) -> None:
        """Keep Postgres's output while it starts, to explain a failure. Log it from then until it shuts down."""
        assert child.process.stdout
        with child.process.stdout as lines:
            for line in lines:
                if "ready to accept connections" in line:
                    break
                start_up.append(line)
            for line in lines:
                if "shutdown request" in line:
                    break
                logger.warning(line.strip(), process="postgres")
            lines.read()


def _reason(lines: list[str]) -> str:
    """The first error among a Postgres program's lines of output."""
    for line in lines:
        for level in ("FATAL:", "PANIC:", "error:"):
            if level in line and "the database system is" not in line:  # That error is about a client, not the start.
                return line.partition(level)[2].strip().rstrip(".")
    return lines[0].strip().rstrip(".") if lines else "it gave no reason"
