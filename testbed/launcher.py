"""Starts and stops `hearth serve`. It is synchronous, so that browser tests can use it too."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import psutil

from testbed.ports import reserve_port

OPERATOR_KEY = "the-operator-key-of-the-tests"
PATIENCE = 60
"""The maximum wait for anything, in seconds. A longer one counts as a hang."""


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.02)
    return result


class Hearth:
    """One `hearth serve`, running inside a `with` block. `settings` are environment variables; None unsets one."""

    def __init__(self, database_url, wrapper=(), **settings):
        """`wrapper` is a command that becomes `hearth serve`, such as `nsenter`."""
        self.database_url = database_url
        self._wrapper = wrapper
        self.settings = {"HEARTH_OPERATOR_KEY": OPERATOR_KEY, "HEARTH_API_WORKERS": 1, **settings}
        self.port = reserve_port()
        self.strangers = {}
        """By kind, the id of an account that belongs nowhere. The tests block it to cause a marker event."""
        self._folder = tempfile.TemporaryDirectory(prefix="hearth-")
        self._stdout = Path(self._folder.name, "stdout")
        self._stderr = Path(self._folder.name, "stderr")
        self._checked = {self._stdout: 0, self._stderr: 0}
        self._process = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        with self._folder:
            self.stop()
            self.check_log()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def log(self):
        return self._stdout.read_text() + self._stderr.read_text()

    def start(self):
        """Return once it is healthy."""
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("HEARTH_")}
        own = {"PORT": self.port, "DATABASE_URL": self.database_url, "HEARTH_DATA_DIR": f"{self._folder.name}/data"}
        environment = {
            name: str(value) for name, value in (inherited | own | self.settings).items() if value is not None
        }
        with self._stdout.open("a") as stdout, self._stderr.open("a") as stderr:
            printed = stdout.tell()
            command = [*self._wrapper, sys.executable, "-m", "hearth", "serve"]
            self._process = subprocess.Popen(command, env=environment, stdout=stdout, stderr=stderr)

        def has_printed_its_url():
            assert self._process.poll() is None, f"Hearth did not start:\n{self.log}"
            return self.url.encode() in self._stdout.read_bytes()[printed:]

        wait_until(has_printed_its_url, "Hearth's URL")

    def stop(self):
        if self._process is None or self._process.poll() is not None:
            return
        processes = [self.supervisor(), *self._children()]
        self._process.terminate()
        _, survivors = psutil.wait_procs(processes, timeout=PATIENCE)
        for survivor in survivors:
            survivor.kill()
        self._process.wait()
        assert not survivors, f"SIGTERM left processes running:\n{self.log}"

    def restart(self, **settings):
        self.stop()
        self.settings |= settings
        self.start()

    def health(self):
        """The status of /api/health, or None when nothing listens."""
        try:
            return httpx.get(f"{self.url}/api/health", verify=False, trust_env=False, timeout=PATIENCE).status_code
        except httpx.TransportError:
            return None

    def wait_healthy(self):
        wait_until(lambda: self.health() == 200, "Hearth to be healthy")

    def supervisor(self):
        """The `psutil.Process` of `hearth serve` itself."""
        return psutil.Process(self._process.pid)

    def gateway(self):
        """The gateway's `psutil.Process`."""
        [gateway] = [child for child in self._children() if "gateway" in (child.as_dict(["cmdline"])["cmdline"] or [])]
        return gateway

    def kill_gateway(self):
        """`kill -9` it, and return once it is dead. `hearth serve` starts another."""
        gateway = self.gateway()
        gateway.kill()
        gateway.wait(PATIENCE)

    def check_log(self):
        """Fail if a traceback was logged since the last check."""
        for path, checked in self._checked.items():
            news = path.read_bytes()[checked:]
            self._checked[path] += len(news)
            assert b"Traceback" not in news, f"Hearth logged a traceback:\n{news.decode()[-6000:]}"

    def _children(self):
        return self.supervisor().children(recursive=True)
