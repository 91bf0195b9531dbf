"""The network between one node and Postgres. It is a process of its own, so that the crowd's work never delays it."""

import asyncio
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import uvloop

from tooling.steps import ROOT


class Cable(ExitStack):
    """Forwards a Unix socket of its own to the database's, inside a `with` block. A node connects to `url`."""

    def __init__(self, database_url):
        super().__init__()
        self._database_url = database_url

    def __enter__(self):
        address, _, query = self._database_url.partition("?")
        options, folder = dict(parse_qsl(query)), self.enter_context(tempfile.TemporaryDirectory(prefix="hearth-"))
        [target] = [path for path in Path(options["host"]).iterdir() if path.is_socket()]
        command = [sys.executable, "-m", __name__, Path(folder, target.name), target]
        self._process = self.enter_context(
            subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        )
        self.url = f"{address}?{urlencode(options | {'host': folder})}"
        self._set("whole")
        return self

    @contextmanager
    def broken(self, how):
        """While "cut", every link is closed at once. While "silent", all is swallowed, closes included.

        Afterwards the links that went silent are closed, as TCP resets those whose other end has given up.
        """
        self._set(how)
        try:
            yield
        finally:
            self._set("whole")

    def _set(self, state):
        print(state, file=self._process.stdin, flush=True)
        assert self._process.stdout.readline().strip() == state


class _Forwarder:
    def __init__(self, target):
        self._target, self._state, self._writers = target, "whole", set()

    async def run(self, path):
        """Take each new state from a line of standard input, until that ends."""
        await asyncio.start_unix_server(self._serve, path)
        while state := (await asyncio.to_thread(sys.stdin.readline)).strip():
            self._state = state
            while state != "silent" and self._writers:
                self._writers.pop().transport.abort()
            print(state, flush=True)

    async def _serve(self, from_node, to_node):
        self._writers.add(to_node)
        with suppress(OSError):
            if self._state == "whole":
                from_postgres, to_postgres = await asyncio.open_unix_connection(self._target)
                self._writers.add(to_postgres)
                await asyncio.gather(self._carry(from_node, to_postgres), self._carry(from_postgres, to_node))
        self._close(to_node)

    async def _carry(self, reader, writer):
        with suppress(OSError):
            while data := await reader.read(2**16):
                if self._state == "whole" and not writer.is_closing():
                    writer.write(data)
        self._close(writer)

    def _close(self, writer):
        if self._state != "silent":
            self._writers.discard(writer)
            writer.close()


if __name__ == "__main__":
    uvloop.run(_Forwarder(sys.argv[2]).run(sys.argv[1]))
