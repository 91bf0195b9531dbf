"""Child processes that don't outlive this one, even if it is killed."""

import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self


class LastWill:
    """Runs a shell command if this process dies before revoking it: a shell waits for our end of a pipe to close."""

    def __init__(self, *command: str) -> None:
        self._shell = subprocess.Popen(
            ["/bin/sh", "-c", 'read _; "$@"', "last-will", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def revoke(self) -> None:
        self._shell.kill()
        self._shell.communicate()


class Child:
    """A process in a session of its own, so that Ctrl-C reaches only its parent, which stops things in order.

    Its owner must call `stop`, also after it has exited by itself.
    """

    def __init__(
        self,
        command: Sequence[str | Path],
        *,
        stop_signal: signal.Signals = signal.SIGTERM,
        stop_seconds: float = 15,
        **options: Any,
    ) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True, **options)
        self._stop_signal = stop_signal
        self._stop_seconds = stop_seconds
        self._will = LastWill("kill", "-s", stop_signal.name.removeprefix("SIG"), str(self.process.pid))

    def stop(self) -> None:
        """Ask it to stop and wait. After `stop_seconds` seconds, kill it."""
        self.process.send_signal(self._stop_signal)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(self._stop_seconds)
        self.process.kill()
        self.process.wait()
        self._will.revoke()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
