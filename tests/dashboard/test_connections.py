from itertools import product
from typing import get_args

import pytest

from hearth.gateway.pages import LISTINGS_PER_TURN
from hearth.models.operator import Sort
from testbed.things import MISSING_ID, each, only
from tests.harness.world import eventually, together, unique

CONNECTIONS = "/operator/connections"


async def test_a_socket_is_listed_at_once_and_can_be_disconnected(world, ana, atlas):
    operator = world.operator
    socket, _ = await ana.connect(headers={"X-Forwarded-For": "203.0.113.7"}), await atlas.connect()
    [row] = (await operator.get(CONNECTIONS, q=f" {ana.name.upper()} ")).connections
    assert row.has(account=ana.account, tokenName=None, lastSeq=socket.seq, queuedBytes=0, address="203.0.113.7")
    assert only((await operator.get(CONNECTIONS, q=atlas.name)).connections).has(tokenName="initial", scope="write")

    await operator.delete(f"{CONNECTIONS}/{row.id}", 204)
    assert (await operator.get(CONNECTIONS, q=ana.name)).total == 0
    assert await socket.closed() == 4409
    await operator.delete(f"{CONNECTIONS}/{row.id}", 404)

    async def noted():
        return (await operator.get(f"/operator/accounts/{ana.id}")).disconnects

    assert only(await eventually(noted)).has(connectionId=row.id, code=4409, reason="operator")


async def test_pages_in_every_order_hold_each_connection_once(world):
    prefix = unique("crew")
    agents = [await world.create_agent(f"{prefix}_{name}") for name in ("b", "C", "a")]
    for agent in agents * 3:
        await agent.connect()
    for sort, descending in product(get_args(Sort), (False, True)):
        rows, after = [], ""
        while after is not None:
            page = await world.operator.get(
                CONNECTIONS, q=prefix, sort=sort, descending=descending, limit=4, after=after
            )
            rows, after = rows + page.connections, page.next
            assert page.total == 9
        assert (
            rows[:: -1 if descending else 1] == (await world.operator.get(CONNECTIONS, q=prefix, sort=sort)).connections
        )
    names = [row.account.username[-1] for row in (await world.operator.get(CONNECTIONS, q=prefix)).connections]
    assert "".join(names) == "aaabbbCCC"
    assert (await world.operator.get(CONNECTIONS, q=prefix, kind="human")).total == 0


async def test_an_order_holds_over_more_sockets_than_a_gateway_looks_at_in_one_turn(world):
    prefix, ids = unique("fleet"), []
    for n in (2, 0, 1):
        agent = await world.create_agent(f"{prefix}_{n}")
        await together(*(agent.connect() for _ in range(LISTINGS_PER_TURN // 2)))
        ids += [agent.id] * (LISTINGS_PER_TURN // 2)
    page = await world.operator.get(CONNECTIONS, q=prefix, sort="connectedAt", limit=150)
    rest = await world.operator.get(CONNECTIONS, q=prefix, sort="connectedAt", limit=150, after=page.next)
    assert [row.account.id for row in page.connections + rest.connections] == ids and rest.next is None


@pytest.mark.parametrize(
    "query", [{"after": "x"}, {"after": "[1,2]"}, {"sort": "secret"}, {"limit": 0}, {"q": "x" * 101}, {"q": "\0"}]
)
async def test_a_bad_query_is_refused(world, query):
    await world.operator.get(CONNECTIONS, 400, **query)


async def test_an_actor_shows_its_buffer_without_the_text(world, ana, ben, general):
    socket = await ben.connect()
    await ana.send(general, "a private matter")
    event = await socket.event()
    detail = await world.operator.get(f"/operator/accounts/{ben.id}")
    [actor] = detail.actors
    assert only(actor.replayBuffer, event.type).seq == event.seq
    assert len(actor.connections) == 1 and "private matter" not in str(detail)
    await world.operator.get(f"/operator/accounts/{MISSING_ID}", 404)


async def test_offline_agents_say_when_they_were_last_seen(world, atlas):
    async def offline():
        return (await world.operator.get("/operator/offline-agents", q=atlas.name)).accounts

    async def seen():
        return [agent for agent in await offline() if agent.lastSeenAt]

    assert each(await offline(), "lastSeenAt") == [None]
    socket = await atlas.connect()
    assert await offline() == []
    await socket.close()
    assert only(await eventually(seen)).account == atlas.account


async def test_a_suspended_account_can_do_nothing_until_it_is_restored(world, ana, ben, general):
    suspension = f"/operator/accounts/{ben.id}/suspension"
    socket = await ben.connect()
    await ben.send(general, "before")
    await world.operator.put(suspension, 204)
    assert await socket.closed() == 4401
    await ben.send(general, "during", 401)
    await ben.get("/me", 401)
    assert only((await world.operator.get("/operator/accounts", q=ben.name, suspended=True)).accounts).suspended
    await ana.send(general, "meanwhile")

    await world.operator.delete(suspension, 204)
    resumed = await ben.connect(since=socket.seq)
    assert resumed.replayed[-1].message.body == "meanwhile"
    await ben.send(general, "after")
    assert (await world.operator.get("/operator/accounts", q=ben.name, suspended=True)).total == 0
    await world.operator.put(f"/operator/accounts/{MISSING_ID}/suspension", 404)


async def test_a_request_s_id_is_in_its_answer_and_in_the_log(world, ana):
    response = await world.operator.request("DELETE", f"/operator/accounts/{ana.id}/suspension")
    [line] = [line for line in world.hearth.log.splitlines() if response.headers["X-Request-Id"] in line]
    assert str(ana.id) in line
