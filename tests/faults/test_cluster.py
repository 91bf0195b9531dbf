"""Three nodes on one Postgres, behind nginx, with Valkey."""

from contextlib import AsyncExitStack

import pytest
import trio

from testbed.launcher import PATIENCE
from testbed.postgres import sql
from testbed.things import each
from tests.faults.checker import check
from tests.faults.machines import Deployment
from tests.faults.run import SETTINGS, Plan, moves, run, summary
from tests.harness.callers import Caller
from tests.harness.processes import frozen
from tests.harness.world import open_world, together


@pytest.fixture(scope="module")
def cluster():
    with Deployment(cluster=True, **SETTINGS) as deployment:
        yield deployment


@pytest.fixture
async def worlds(cluster):
    """One for each node, to reach it directly."""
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
    """An owner with a socket on every node."""

    async def open(self, cluster, worlds):
        self.cluster, self.owner = cluster, await worlds[0].person()
        self.channel = (await self.owner.new_server()).general
        self.sockets = [await at(world, self.owner).connect() for world in worlds]
        return self

    async def count_readers(self, messages=10):
        """Talks. A gateway's session shows its last statement, which is a read of the log unless the bus served."""
        reading = "select count(*) from pg_stat_activity where query like '%from log where position > $1 and%'"
        readers = 0
        for n in range(messages):
            sent = await self.sockets[n % 3].send(self.channel, "hello")
            assert [(await socket.event()).message.id for socket in self.sockets] == [sent.messageId] * 3
            readers += sql(self.cluster.database_url, f"{reading} and pid <> pg_backend_pid()")[0][0]
        return readers / messages

    async def until_readers(self, wanted):
        with trio.fail_after(PATIENCE):
            while not wanted(await self.count_readers()):
                pass


async def test_the_bus_leaves_postgres_one_reader_and_comes_back_after_each_loss(cluster, worlds):
    chat, valkey = await Chat().open(cluster, worlds), cluster.valkey
    only_the_relay, every_gateway = (lambda readers: readers <= 1), (lambda readers: readers >= 3)
    await chat.until_readers(only_the_relay)

    valkey.crash()
    await chat.until_readers(every_gateway)
    valkey.start()
    await chat.until_readers(only_the_relay)

    valkey.flush()
    await chat.until_readers(only_the_relay)

    with frozen([process for node in cluster.nodes for process in node.workers("fanout")]):
        await chat.until_readers(every_gateway)
    await chat.until_readers(only_the_relay)


def test_three_nodes_keep_their_promises_under_faults(cluster):
    faults = ("rolling restart", "lose a node", "lose Valkey", "flush Valkey")
    plan = Plan(seed=2, operations=1500, machine_faults=len(faults), link_faults=4, accounts=9, only=faults)
    history = run(cluster, plan)
    verdict = check(history)
    assert not verdict.breaches, f"{summary(history)}\n{verdict}"
    assert moves(history)
