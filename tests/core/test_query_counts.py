"""The hot routes make a fixed number of statements, however much data there is."""

import json

import pytest

from hearth.api.call import Call, Services
from hearth.api.routes import ROUTES
from hearth.core.search.chunks import Indexer
from hearth.core.writes.batcher import Batcher
from hearth.db import bridge
from hearth.ingress.caller import Caller
from hearth.ingress.signature import Input
from hearth.runtime.tasks import shielded_nursery
from hearth.settings import Settings
from testbed.seeding import Plan
from testbed.text import RARE_WORD
from tests.harness.in_process import finish, on_postgres
from tests.harness.world import unique

# The counts include the statements that begin and commit a transaction.
EXPECTED = {
    "GET /servers": 4,
    "GET /channels": 4,
    "GET /servers/<server_id>/channels": 5,
    "GET /servers/<server_id>/members": 5,
    "GET /conversations": 4,
    "GET /channels/<channel_id>/messages": 1,
    "GET /messages/<message_id>/replies": 6,
    "POST /channels/<channel_id>/read": 4,
    "PUT /messages/<message_id>/reactions/<emoji>": 6,
    "GET /notifications": 6,
    "GET /search": 6,
    "GET /threads": 6,
    "GET /channels/<channel_id>/pins": 5,
    "POST /messages/<message_id>/read": 5,
}
TO_CHANNEL = "POST /channels/<channel_id>/messages"
TO_THREAD = "POST /messages/<message_id>/replies"
TO_CONVERSATION = "POST /conversations/<conversation_id>/messages"
# The sending limit counts a member's sends and all direct messages. Hearth's own clients always give a nonce.
EXPECTED_OF_SENDS = {
    (TO_CHANNEL, "owner", "plain"): 4,
    (TO_CHANNEL, "owner", "nonce"): 4,
    (TO_CHANNEL, "member", "plain"): 4,
    (TO_CHANNEL, "member", "nonce"): 4,
    (TO_CHANNEL, "member", "nonce and mention"): 9,
    (TO_THREAD, "owner", "plain"): 7,
    (TO_THREAD, "member", "nonce"): 7,
    (TO_CONVERSATION, "member", "nonce"): 7,
}
BY_NAME = {f"{route.method} {route.path}": route for routes in ROUTES.values() for route in routes}


@on_postgres
@pytest.mark.parametrize(("members", "channels", "messages"), [(10, 1, 10), (300, 20, 5000)])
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
        services = Services(Settings(), pool, Batcher(pool.dsn, Settings()))
        nursery.start_soon(services.batcher.run)

        async def call(name, user=users[0], body=None, **instead):
            headers = {"Cookie": [f"hearth_session={user.secret}"]}
            caller = Caller(lambda header: headers.get(header, []), "127.0.0.1", services.settings)
            input = Input(path | instead, f"q={RARE_WORD}".encode(), json.dumps(body or {}).encode())
            statements.clear()
            return await BY_NAME[name].run(Call(services, caller, 200), input)

        mention = await call(TO_CHANNEL, users[1], {"body": f"@{users[0].name}"})
        path["message_id"] = str(json.loads(mention)["id"])
        counts = {}
        # Each case has a member of its own, who stays under the sending limit.
        for member, (name, who, kind) in zip(users[2:], EXPECTED_OF_SENDS, strict=False):
            conversation = json.loads(await call("POST /conversations", member, {"username": users[0].name}))
            for _ in range(2):  # The first send fills the cache of access.
                body = {"body": f"@{users[1].name}" if "mention" in kind else "hello"}
                body |= {"nonce": unique("nonce")} if "nonce" in kind else {}
                await call(name, users[0] if who == "owner" else member, body, conversation_id=str(conversation["id"]))
            counts[name, who, kind] = len(statements)
        for name in EXPECTED:
            await call(name, emoji="🎉")  # The first call fills the cache of access.
            await call(name)
            counts[name] = len(statements)
        services.reader.close()
    assert counts == EXPECTED | EXPECTED_OF_SENDS
