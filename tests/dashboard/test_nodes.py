"""Two nodes that share only Postgres."""

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from testbed.launcher import OPERATOR_KEY, Hearth
from testbed.things import each, only
from tests.harness.world import eventually, open_world


@pytest.fixture(scope="module")
def nodes(postgres):
    database = postgres.new_database()
    with Hearth(database, HEARTH_API_WORKERS=2) as one, Hearth(database, HEARTH_HEARTBEAT_SECONDS=0.5) as other:
        yield one, other


@pytest.fixture
async def world(nodes):
    async with open_world(nodes[0]) as world:
        yield world


async def scrape(hearth, key=OPERATOR_KEY):
    async with httpx.AsyncClient(verify=False, trust_env=False) as client:
        return await client.get(f"{hearth.url}/metrics", headers={"Authorization": f"Bearer {key}"})


async def figures(hearth):
    families = text_string_to_metric_families((await scrape(hearth)).text)
    return {" ".join([each.name, *each.labels.values()]): each.value for family in families for each in family.samples}


async def reaches(hearth, expected):
    async def reached():
        return (await figures(hearth)).items() >= expected.items()

    await eventually(reached)


async def test_figures_are_summed_and_outlast_a_process(nodes, world, ana, ben, atlas, general):
    one, other = nodes
    assert (await scrape(one, "not-the-operator-key")).status_code == 401
    before = await figures(one)
    here, there = await ana.connect(), await ben.connect(through=other)
    await ana.connect(since=here.seq)
    await atlas.connect(through=other, since=10**6)
    for body in ("one", "two"):
        await here.send(general, body)
    await ben.send(general, "three")
    rises = {"messages": 3, "connects": 4, "replays": 1, "resyncs": 1}
    counted = {f"hearth_{name}_total": before[f"hearth_{name}_total"] + rise for name, rise in rises.items()}
    delivered = 2 * len(await here.events()) + len(await there.events()) + 6  # Each socket got 2 marker events.
    counted["hearth_deliveries_total"] = counted["hearth_delivery_delay_seconds_count"] = delivered
    await reaches(other, counted | {"hearth_sockets": 4, "hearth_connected_accounts human": 2})

    overview = await world.operator.get("/operator/overview")
    assert overview.now.has(people=2, agents=1, sockets=4, logLag=0)
    assert sorted(each(overview.processes, "type")) == ["api"] * 3 + ["fanout"] * 2 + ["gateway"] * 2
    assert sum(each(overview.history, "resyncs")) == 1 and any(each(overview.history, "messagesPerSecond"))
    assert all(0 < point.delayP50Ms <= point.delayP99Ms for point in overview.history if point.deliveriesPerSecond)

    other.kill_gateway()
    await reaches(one, counted | {"hearth_sockets": 2})
    other.wait_healthy()


async def test_connections_are_seen_and_disconnected_from_another_node(nodes, world, ana):
    here, there = await ana.connect(), await ana.connect(through=nodes[1])

    async def pinged():
        page = await world.operator.get("/operator/connections", q=ana.name)
        return page.connections[1].roundTripMs is not None and page.connections

    rows = await eventually(pinged)
    assert len((await world.operator.get(f"/operator/accounts/{ana.id}")).actors) == len(rows) == 2
    await world.operator.delete(f"/operator/connections/{rows[1].id}", 204)
    assert await there.closed() == 4409
    assert await here.events() == []


async def test_a_frozen_gateway_is_reported_and_holds_up_no_other(nodes, world, ana):
    await ana.connect(), await ana.connect(through=nodes[1])
    operator, gateway = world.operator, nodes[1].gateway()
    rows = (await operator.get("/operator/connections", q=ana.name)).connections

    async def silent():
        return [process for process in (await operator.get("/operator/overview")).processes if not process.responding]

    gateway.suspend()
    try:
        assert (await operator.get("/operator/connections", q=ana.name)).has(total=1, silentGateways=1)
        assert only(await eventually(silent)).pid == gateway.pid
        assert (await operator.get("/operator/offline-agents")).has(accounts=[], silentGateways=1)
        await operator.delete(f"/operator/connections/{rows[0].id}", 204)
        await operator.delete(f"/operator/connections/{rows[1].id}", 503)
    finally:
        gateway.resume()
