import asyncio
import json
import sqlite3
import subprocess
import threading
from contextlib import ExitStack, closing, suppress

import pytest
import trio
from click.testing import CliRunner

from hearth.cli import main
from hearth.client import Client
from hearth.resident import process
from testbed.launcher import PATIENCE
from testbed.postgres import sql
from testbed.scripted_model import Gate, ScriptedModel
from testbed.things import Thing
from tests.client.conftest import token_of, until


def _toml(settings):
    def table(header, fields):
        return "\n".join([header, *(f"{name} = {json.dumps(value)}" for name, value in fields.items())])

    return "\n".join(
        table(f"[[{name}]]" if isinstance(section, list) else f"[{name}]", fields)
        for name, section in settings.items()
        for fields in (section if isinstance(section, list) else [section])
    )


class ResidentHarness:
    """Runs a resident agent in a thread. It is in ana's server; she may ask for changes, and ben may read."""

    def __init__(self, world, folder, model, account, ana, ben, server):
        self.world, self.folder, self.model, self.account = world, folder, model, account
        self.ana, self.ben, self.server, self.general = ana, ben, server, server.general
        self.library = folder / "library"
        self.environment = {"HEARTH_URL": world.hearth.url, "HEARTH_TOKEN": token_of(account)}
        self._thread, self._heard, self._settings = None, set(), {}
        self.library.mkdir(parents=True)
        self.git("init", "-q", "-b", "main")
        (folder / "persona.md").write_text("You are terse.")
        self.configure(
            models=[self.model_named("scripted")],
            grants=[{"account": ana.id, "tier": "change"}, {"account": ben.id}],
            library={"path": "library", "servers": [server.id]},
        )

    def model_named(self, name):
        return {"name": name, "url": f"{self.model.url}/v1", "dollars_per_million": [10, 100]}

    def configure(self, **settings):
        self._settings |= settings
        (self.folder / "draft").write_text(_toml(self._settings))
        (self.folder / "draft").replace(self.folder / "profile.toml")

    async def start(self, url=None, **settings):
        self.configure(**settings)
        started = threading.Event()

        async def serve():
            task, loop = asyncio.current_task(), asyncio.get_running_loop()
            self._cancel = lambda: loop.call_soon_threadsafe(task.cancel)
            with suppress(asyncio.CancelledError):
                client = Client(url or self.world.hearth.url, token_of(self.account))
                await process.serve(self.folder, client, started.set)

        self._thread = threading.Thread(target=lambda: asyncio.run(serve()), daemon=True)
        self._thread.start()
        await until(lambda: started.is_set() or not self._thread.is_alive())
        assert started.is_set()
        return self

    def stop(self):
        if self._thread:
            self._cancel()
            self._thread.join(PATIENCE)
            assert not self._thread.is_alive()
            self._thread = None

    async def call(self, text, by=None, where=None):
        return await (by or self.ana).send(where or self.general, f"@{self.account.name} {text}")

    async def said(self, where, by=None):
        """All that the agent has said in a thread or channel."""
        history = await (by or self.account).history(where, limit=100)
        return [each for each in history if each.author and each.author.id == self.account.id]

    async def next_in(self, where):
        """The text of the agent's next message there. It also resets the sending limit, so that tests needn't wait."""
        with trio.fail_after(PATIENCE / 3):
            while not (new := [each for each in await self.said(where) if each.id not in self._heard]):  # noqa: ASYNC110
                await trio.sleep(0.02)
        self._heard.add(new[0].id)
        if len(self._heard) % 3 == 0:
            sql(self.world.hearth.database_url, "delete from allowances")
        return new[0].body

    async def ask(self, text, by=None, where=None):
        """Mention the agent, and return the new thread and the first answer in it."""
        thread = await self.call(text, by, where)
        return thread, await self.next_in(thread)

    async def reply(self, thread, text, by=None):
        await (by or self.ana).send(thread, text)
        return await self.next_in(thread)

    async def caught_up(self):
        """Return once the agent has handled every message sent so far."""
        assert "Usage" in (await self.ask("/help me"))[1]

    def rows(self, query):
        with closing(sqlite3.connect(self.folder / "state.sqlite")) as db, db:
            db.row_factory = sqlite3.Row
            return [Thing(row) for row in db.execute(query)]

    def git(self, *arguments, cwd=None):
        person = ["-c", "user.name=Ana", "-c", "user.email=ana@example.org"]
        return subprocess.check_output(["git", *person, *arguments], cwd=cwd or self.library, text=True).strip()

    def commit(self, path, text):
        (self.library / path).write_text(text)
        self.git("add", path)
        self.git("commit", "-qm", f"Write {path}")
        return self.git("rev-parse", "HEAD")

    async def command(self, name, *arguments, folder=None, **environment):
        """Run `hearth agent NAME FOLDER ...`, and return its exit status and output."""
        line = ["agent", name, str(folder or self.folder), *map(str, arguments)]
        invoke = CliRunner(env=self.environment | environment, catch_exceptions=False).invoke
        result = await trio.to_thread.run_sync(invoke, main, line)
        return result.exit_code, result.output


async def busy(sage, text="work on it", **options):
    """Start a task, and return its thread and the gate at which its model is held."""
    sage.model.will(gate := Gate())
    thread = await sage.call(text, **options)
    await until(lambda: gate.reached)
    return thread, gate


@pytest.fixture
def model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture
async def house(world, model, tmp_path, monkeypatch):
    """A function that makes resident agents, all in one server."""
    monkeypatch.setattr(process, "TICK_SECONDS", 0.05)
    ana, ben = await world.person("ana"), await world.person("ben")
    server = await ana.new_server(ben)
    await ana.patch(server, allowAgents=True)
    for person in (ana, ben):
        await person.put(server / "view", showAgents=True)
    with ExitStack() as running:

        async def move_in(name):
            account = await world.agent(name)
            await account.join(server)
            resident = ResidentHarness(world, tmp_path / name, model, account, ana, ben, server)
            running.callback(resident.stop)
            return resident

        yield move_in


@pytest.fixture
async def unstarted(house):
    return await house("sage")


@pytest.fixture
async def sage(unstarted):
    return await unstarted.start()
