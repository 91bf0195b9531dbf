import os
import subprocess
import sys
from contextlib import asynccontextmanager
from dataclasses import dataclass

import anyio
import pytest

from hearth.client import Client
from testbed.launcher import PATIENCE, Hearth
from testbed.things import Thing
from tests.harness.callers import Caller


@pytest.fixture(scope="module")
def shared_hearth(postgres):
    """A Hearth with quick heartbeats, so that the client soon notices a dead connection."""
    with Hearth(postgres.new_database(), HEARTH_HEARTBEAT_SECONDS=0.5) as hearth:
        yield hearth


def token_of(agent):
    return agent.headers["Authorization"].removeprefix("Bearer ")


@dataclass
class BotScene:
    """A person's server with an agent in it. As its owner, she has no sending limit."""

    url: str
    ana: Caller
    agent: Caller
    server: Thing

    @property
    def token(self):
        return token_of(self.agent)

    @property
    def general(self):
        return self.server.general

    def client(self, url=None, **options):
        return Client(url or self.url, self.token, **options)


@pytest.fixture
async def scene(world):
    ana, agent = await world.person("ana"), await world.agent("helper")
    return BotScene(world.hearth.url, ana, agent, await ana.new_server(agent))


async def until(condition):
    with anyio.fail_after(PATIENCE):
        while not condition():  # noqa: ASYNC110 - the conditions are arbitrary
            await anyio.sleep(0.01)


async def next_of(stream, kind):
    with anyio.fail_after(PATIENCE):
        async for event in stream:
            if isinstance(event, kind):
                return event
    pytest.fail("The stream ended.")


@asynccontextmanager
async def serving(bot):
    async with anyio.create_task_group() as tasks:
        await tasks.start(bot.serve)
        yield
        bot.stop()


def environment(**variables):
    return {name: value for name, value in os.environ.items() if not name.startswith("HEARTH_")} | variables


def run_python(*arguments, cwd=None, **variables):
    return subprocess.run(
        [sys.executable, *arguments],
        env=environment(**variables),
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
