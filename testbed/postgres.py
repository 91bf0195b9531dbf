"""A real Postgres for the tests: the same private one that `hearth serve` runs."""

import asyncio
import itertools
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import asyncpg

from hearth.serve.postgres import private_postgres
from hearth.serve.postgres.programs import find_programs
from hearth.serve.postgres.user import PostgresUser


def sql(database_url, statement, *arguments):
    """Run one statement, and return its rows."""

    async def run():
        connection = await asyncpg.connect(database_url)
        try:
            return await connection.fetch(statement, *arguments)
        finally:
            await connection.close()

    # In a thread, since the caller's may be running trio's or Playwright's loop.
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
        """Its URL. `options` are those of CREATE DATABASE."""
        name = f"test_{next(self._serial)}"
        sql(self.url, f"CREATE DATABASE {name} {options}")
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc}/{name}?{parts.query}"

    def restore(self, database_url):
        """Back that database up, restore it here, and return the copy's URL."""
        programs, copy = find_programs(PostgresUser(Path(self._folder.name, "postgres")), None), self.new_database()
        backup = subprocess.check_output([programs / "pg_dump", database_url])
        subprocess.check_output([programs / "psql", "-v", "ON_ERROR_STOP=1", copy], input=backup)
        return copy
