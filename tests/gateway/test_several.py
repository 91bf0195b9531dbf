"""Two gateways on one machine."""

import psutil

from tests.harness.world import eventually, open_world


async def test_each_account_has_one_actor_and_hears_from_the_other_gateway(launch):
    hearth = launch(HEARTH_GATEWAYS=2)
    async with open_world(hearth) as world:
        by_gateway = {}
        while len(by_gateway) < 2:
            person = await world.person()
            by_gateway[person.id % 2] = person
        ana, ben = by_gateway.values()
        general = (await ana.new_server(ben)).general
        sockets = [await caller.connect() for caller in (ana, await ana.other_browser(), ben)]
        [hers], [his] = [(await world.operator.get(f"/operator/accounts/{each.id}")).actors for each in (ana, ben)]
        assert hers.gateway != his.gateway and len(hers.connections) == 2
        await sockets[0].send(general, "across")
        assert {(await socket.event()).message.body for socket in sockets} == {"across"}
        assert await world.visitor.refused_socket() == 401

        psutil.Process(int(his.gateway.split()[-1])).kill()
        await sockets[2].closed()
        assert (await sockets[0].send(general, "meanwhile")).status == 201

        async def is_healthy():
            return hearth.health() == 200

        await eventually(is_healthy)
        assert [event.message.body for event in (await ben.connect(since=sockets[2].seq)).replayed] == ["meanwhile"]
