"""The hot routes make a fixed number of statements, however much data there is."""

import json

import pytest

from hearth.api.call import Call, Services
from hearth.api.route import Input
from hearth.api.routes import ROUTES
from hearth.core.messages.search_index import Indexer
from hearth.core.writes.batcher import Batcher
from hearth.db import bridge
from hearth.ingress.caller import Caller
from hearth.runtime.tasks import shielded_nursery
from hearth.settings import Settings
from testbed.seeding import Plan
from testbed.text import RARE_WORD
from tests.harness.in_process import finish, on_postgres

# Beginning and committing count too.
EXPECTED = {
    "GET /servers": 4,
    "GET /channels": 4,
    "GET /servers/<server_id>/channels": 5,
    "GET /servers/<server_id>/members": 5,
    "GET /conversations": 4,
    "GET /channels/<channel_id>/messages": 5,
    "POST /channels/<channel_id>/messages": 4,
    "POST /messages/<message_id>/replies": 6,
    "GET /messages/<message_id>/replies": 6,
    "POST /channels/<channel_id>/read": 4,
    "PUT /messages/<message_id>/reactions/<emoji>": 12,
    "GET /notifications": 6,
    "GET /search": 6,
}
BY_NAME = {f"{route.method} {route.path}": route for routes in ROUTES.values() for route in routes}


@on_postgres
@pytest.mark.parametrize(("members", "channels", "messages"), [(3, 1, 10), (300, 20, 5000)])
async def test_hot_routes_pin_their_number_of_queries(seeded, monkeypatch, members, channels, messages):
    plan = Plan()
    users = plan.add_users(members)
    room = plan.add_room(users, channels=channels, messages=messages)
    for _ in range(channels):
        plan.add_room(users)
    path = {"server_id": str(room.id), "channel_id": str(room.general), "emoji": "👍"}
    statements = []
    cross = bridge.call
    monkeypatch.setattr(bridge, "call", lambda coroutine: statements.append(coroutine) or cross(coroutine))

    async with seeded(plan) as pool, shielded_nursery() as nursery:
        await finish(pool, Indexer().step)
        services = Services(Settings(), pool, Batcher(pool))
        nursery.start_soon(services.batcher.run)

        async def call(name, user=users[0], body="hello", **instead):
            headers = {"Cookie": [f"hearth_session={user.secret}"]}
            caller = Caller(lambda header: headers.get(header, []), "127.0.0.1", services.settings)
            input = Input(path | instead, f"q={RARE_WORD}".encode(), json.dumps({"body": body}).encode())
            statements.clear()
            return await BY_NAME[name].run(Call(services, caller, 200), input)

        mention = await call("POST /channels/<channel_id>/messages", users[1], f"@{users[0].name}")
        path["message_id"] = str(json.loads(mention)["id"])
        counts = {}
        for name in EXPECTED:
            await call(name, emoji="🎉")  # A sender's access is cached from here on.
            await call(name)
            counts[name] = len(statements)
    assert counts == EXPECTED
