"""One test's view of one Hearth: it makes the accounts, and owns their connections."""

import itertools
from contextlib import asynccontextmanager

import httpx
import trio

from testbed.launcher import OPERATOR_KEY, PATIENCE
from testbed.things import read
from tests.harness.callers import Caller

PASSWORD = "correct horse"
_serial = itertools.count(1)


def unique(name):
    """A username that no other test has, and that sorts as `name` does."""
    return f"{name}_{next(_serial):05}"


class World:
    def __init__(self, hearth, transport, nursery):
        self.hearth = hearth
        self.transport = transport
        self.nursery = nursery
        self.sockets = []
        self.visitor = Caller(self, {})
        self.operator = Caller(self, {"X-Operator-Key": OPERATOR_KEY})

    async def person(self, name="someone"):
        return await self.sign_up(unique(name))

    async def agent(self, name="agent"):
        return await self.create_agent(unique(name))

    async def sign_up(self, username, password=PASSWORD, **fields):
        return await self._enter("/auth/signup", 201, {"username": username, "password": password, **fields})

    async def sign_in(self, username, password=PASSWORD, markers=None):
        return await self._enter("/auth/signin", 200, {"username": username, "password": password}, markers)

    async def create_agent(self, username):
        created = await self.operator.post("/agents", 201, username=username)
        return self.bearer(created.token, created.agent)

    def bearer(self, token, account=None, markers=None):
        return Caller(self, {"Authorization": f"Bearer {token}"}, account, markers)

    async def stranger(self, kind):
        """The id of an account that belongs nowhere."""
        if kind not in self.hearth.strangers:
            made = await (self.person if kind == "human" else self.agent)("marker")
            self.hearth.strangers.setdefault(kind, made.id)
        return self.hearth.strangers[kind]

    async def _enter(self, route, status, body, markers=None):
        response = await self.visitor.request("POST", route, json=body)
        assert response.status_code == status, response.text
        cookie = response.headers["Set-Cookie"].partition(";")[0]
        return Caller(self, {"Cookie": cookie}, read(response.content), markers)


@asynccontextmanager
async def open_world(hearth):
    # No TLS is spoken, and loading the certificates would cost more than most tests.
    async with httpx.AsyncHTTPTransport(verify=False) as transport, trio.open_nursery() as nursery:
        world = World(hearth, transport, nursery)
        try:
            yield world
        finally:
            for socket in world.sockets:
                await socket.close()
            nursery.cancel_scope.cancel()


async def together(*awaitables):
    """Run them at once, and return their results in order."""
    results = [None] * len(awaitables)

    async def run(index, awaitable):
        results[index] = await awaitable

    async with trio.open_nursery() as nursery:
        for pair in enumerate(awaitables):
            nursery.start_soon(run, *pair)
    return results


async def eventually(attempt):
    """Repeat `attempt` until it gives something true, and return that."""
    with trio.fail_after(PATIENCE):
        while True:
            if result := await attempt():
                return result
            await trio.sleep(0.05)
