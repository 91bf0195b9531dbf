"""Runs a server that Hearth is deployed with, such as Valkey or nginx."""

import socket
import subprocess
import tempfile
from pathlib import Path

from hearth.serve.child import Child
from testbed.launcher import wait_until
from testbed.ports import reserve_port


class Daemon:
    """Runs inside a `with` block, with a loopback port and a temporary folder of its own."""

    def __init__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="hearth-")
        self.folder = Path(self._folder.name)
        self.port = reserve_port()
        self.child = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        with self._folder:
            self.child.stop()

    def command(self):
        raise NotImplementedError

    def start(self):
        self.child = Child(self.command(), cwd=self.folder, stdout=subprocess.DEVNULL)
        wait_until(self._listens, f"{type(self).__name__} to listen")

    def _listens(self):
        assert self.child.process.poll() is None, f"{type(self).__name__} did not start."
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
