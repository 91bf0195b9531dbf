"""Three nodes on one Postgres, behind nginx, with Valkey."""

from contextlib import AsyncExitStack

import pytest
from coredis import Redis

from testbed.things import each
from tests.faults.machines import Deployment
from tests.harness.callers import Caller
from tests.harness.clock import StoppedClock
from tests.harness.processes import frozen
from tests.harness.world import eventually, open_world, together, unique


@pytest.fixture(scope="module")
def cluster():
    with Deployment(cluster=True) as deployment:
        StoppedClock(deployment.database_url)
        yield deployment


@pytest.fixture
async def worlds(cluster):
    """A world for each node, which reaches that node directly."""
    async with AsyncExitStack() as stack:
        yield [await stack.enter_async_context(open_world(node)) for node in cluster.nodes]


def at(world, caller):
    return Caller(world, caller.headers, caller.account, caller.markers)


async def test_revoking_and_signing_out_on_one_node_close_the_sockets_of_all(worlds):
    agent, person = await worlds[0].agent(), await worlds[0].person()
    spare = await agent.new_token()
    sockets = [await at(world, caller).connect() for world in worlds for caller in (spare, person)]
    survivor = await at(worlds[1], agent).connect()
    await agent.delete(f"/tokens/{spare.token.id}")
    await person.post("/auth/signout")
    for world in worlds:
        for caller in (spare, person):
            await at(world, caller).get("/me", 401)
    assert [await socket.closed() for socket in sockets] == [4401] * 6
    assert await survivor.types() == ["token.revoked"]


async def test_the_sending_limit_counts_all_nodes_together(worlds):
    owner, member = await worlds[0].person(), await worlds[0].person()
    server = await owner.new_server(member)
    sockets = [await at(world, member).connect() for world in worlds]
    acks = await together(*(socket.send_all(server.general, ["hello"] * 4) for socket in sockets))
    assert sorted(ack.status for own in acks for ack in own) == [201] * 5 + [429] * 7


async def test_the_dashboard_of_one_node_lists_and_disconnects_the_sockets_of_all(worlds):
    agent = await worlds[0].agent("watched")
    sockets = [await at(world, agent).connect() for world in worlds]
    listed = await worlds[0].operator.get("/operator/connections", q=agent.name)
    assert (listed.total, listed.silentGateways) == (3, 0)
    processes = (await worlds[1].operator.get("/operator/overview")).processes
    assert each(processes, "type").count("gateway") == 3
    for left, connection in zip((2, 1, 0), listed.connections, strict=True):
        await worlds[1].operator.delete(f"/operator/connections/{connection.id}", 204)
        assert (await worlds[2].operator.get("/operator/connections", q=agent.name)).total == left
    assert [await socket.closed() for socket in sockets] == [4409] * 3


class Chat:
    """An owner with a socket on every node of a cluster."""

    async def open(self, cluster, worlds):
        self.cluster, self.owner = cluster, await worlds[0].person()
        self.channel = (await self.owner.new_server()).general
        self.sockets = [await at(world, self.owner).connect() for world in worlds]
        return self

    async def say(self):
        """Send a message through each node, check that every node delivers each one, and return their texts."""
        bodies = [unique("hello") for _ in self.sockets]
        for sender, body in zip(self.sockets, bodies, strict=True):
            await sender.send(self.channel, body)
            assert [(await socket.event()).message.body for socket in self.sockets] == [body] * 3
        return bodies

    async def copies_on_the_bus(self, bodies):
        async with Redis.from_url(self.cluster.valkey.url) as valkey:
            pages = [page for key in await valkey.keys("*") for page in await valkey.xrange(key)]
        return [sum(body.encode() in page.field_values[b"entries"] for page in pages) for body in bodies]

    async def wait_for_the_bus(self):
        """Return once a relay is at work and every gateway listens. What was said until then may miss the bus."""
        said = []

        async def is_up():
            said.extend(await self.say())
            async with Redis.from_url(self.cluster.valkey.url) as valkey:
                listeners = [client for client in await valkey.client_list() if client["cmd"] == "xread"]
            return len(listeners) == 3 and any(await self.copies_on_the_bus(said))

        await eventually(is_up)

    async def assert_relayed_once(self):
        """A slow relay may be replaced, and the next skips what was said in between, so this may take a few tries."""
        said = []

        async def three_in_a_row_are_relayed():
            said.extend(await self.say())
            copies = await self.copies_on_the_bus(said)
            assert max(copies) <= 1
            return len(copies) > 6 and copies[-9:-6] == [1, 1, 1] and any(copies[-6:])

        await eventually(three_in_a_row_are_relayed)


async def test_one_relay_feeds_the_bus_and_delivery_outlasts_each_loss_of_it(cluster, worlds):
    chat, valkey = await Chat().open(cluster, worlds), cluster.valkey
    await chat.wait_for_the_bus()
    await chat.assert_relayed_once()

    valkey.crash()
    await chat.say()
    valkey.start()
    await chat.wait_for_the_bus()
    await chat.assert_relayed_once()

    valkey.flush()
    await chat.assert_relayed_once()

    with frozen([process for node in cluster.nodes for process in node.workers("fanout")]):
        assert await chat.copies_on_the_bus(await chat.say()) == [0, 0, 0]
    await chat.wait_for_the_bus()
    await chat.assert_relayed_once()
