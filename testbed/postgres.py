"""A real Postgres: the same private one that `hearth serve` runs."""

import asyncio
import itertools
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import asyncpg

from hearth.serve.postgres import private_postgres


def sql(database_url, statement, *arguments):
    """Run one statement, and return its rows."""

    async def run():
        connection = await asyncpg.connect(database_url)
        try:
            return await connection.fetch(statement, *arguments)
        finally:
            await connection.close()

    # It needs a thread, since the caller's thread may be running trio's or Playwright's loop.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, run()).result()


class Postgres:
    """Runs inside a `with` block, and can be stopped and started on the same data."""

    def __init__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="hearth-pg-")
        self._running = ExitStack()
        self._serial = itertools.count(1)
        self.url = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        with self._folder:
            self.stop()

    def start(self):
        self.url = self._running.enter_context(private_postgres(Path(self._folder.name)))

    def stop(self):
        self._running.close()

    def new_database(self, options=""):
        """Returns its URL. `options` are those of CREATE DATABASE."""
        name = f"test_{next(self._serial)}"
        sql(self.url, f"CREATE DATABASE {name} {options}")
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc}/{name}?{parts.query}"
