import pytest

from testbed.postgres import sql
from testbed.things import MISSING_ID, Route, each, only
from tests.harness.callers import Caller, same_refusal
from tests.harness.world import together

TOKENS = Route("/tokens")


@pytest.fixture
async def den(atlas, beacon, hive):
    """Beacon's server, with Atlas in it."""
    return await beacon.new_server(atlas, name="Den")


async def test_24_1_a_secret_is_shown_once_and_never_listed(atlas):
    watching = await atlas.connect()
    issued = await atlas.post(TOKENS, 201, name=f" {'🦊' * 32} ")
    for name in ("", " ", "x" * 33):
        await atlas.post(TOKENS, 400, name=name)
    initial, second = await atlas.get(TOKENS)
    assert initial == {
        "id": initial.id,
        "name": "initial",
        "createdAt": initial.createdAt,
        "scope": "write",
        "serverIds": None,
    }
    assert issued == second | {"name": "🦊" * 32, "token": issued.token}
    assert "token" not in second
    event = only(await watching.events())
    assert event == {"type": "token.created", "seq": event.seq, "tokenId": issued.id}


async def test_24_2_every_token_works(atlas, hive):
    for caller in (await atlas.new_token("ci"), await atlas.new_token("ci"), atlas):
        assert (await caller.send(hive.general)).author == (await caller.connect()).ready.account == atlas.account


async def test_24_3_revoking_stops_that_token_alone(atlas, hive):
    ci = await atlas.new_token("ci")
    revoked, kept = [await ci.connect(), await ci.connect()], await atlas.connect()
    await atlas.delete(TOKENS / ci.token, 204)
    await atlas.send(hive.general)
    await ci.get("/me", 401)
    await ci.send(hive.general, status=401)
    assert await ci.refused_socket() == 401
    for socket in revoked:
        assert await socket.closed() == 4401
        assert "message.created" not in each(socket.unread, "type")
    assert await kept.types() == ["token.revoked", "message.created"]
    assert each(await atlas.get(TOKENS), "name") == ["initial"]


async def test_24_4_the_last_token_and_other_agents_tokens_cannot_be_revoked(atlas, beacon):
    [own], others = await atlas.get(TOKENS), (await beacon.new_token()).token
    spare = await atlas.new_token()
    await atlas.delete(TOKENS / spare.token)
    assert (await atlas.delete(TOKENS / own, 409)).error == "You can't revoke your last token."
    for token in (others, spare.token):
        for method in ("DELETE", "PATCH"):
            await same_refusal(atlas, method, TOKENS / token, TOKENS / MISSING_ID, json={"scope": "read"})


async def test_two_tokens_revoking_each_other_leave_one(atlas):
    [initial], other = await atlas.get(TOKENS), await atlas.new_token()
    answers = await together(atlas.request("DELETE", TOKENS / other.token), other.request("DELETE", TOKENS / initial))
    assert sorted(answer.status_code for answer in answers) in ([204, 401], [204, 409])


async def test_24_5_the_operator_recovers_an_agent_that_locked_itself_out(world, ana, atlas):
    [initial] = await atlas.get(TOKENS)
    await atlas.patch(TOKENS / initial, 200, scope="read")
    await atlas.patch(TOKENS / initial, 403, scope="write")
    route = f"/agents/{atlas.id}/tokens"
    for caller in (world.visitor, atlas, Caller(world, {"X-Operator-Key": "not-the-operator-key"})):
        await caller.post(route, 401)
    await same_refusal(world.operator, "POST", f"/agents/{ana.id}/tokens", f"/agents/{MISSING_ID}/tokens")
    issued = await world.operator.post(route, 201)
    assert issued.has(name="recovery", scope="write", serverIds=None)
    recovered = world.bearer(issued.token)
    await recovered.delete(TOKENS / issued, 204)
    await recovered.get("/me", 401)


async def test_24_6_token_routes_do_not_exist_for_people(ana, atlas):
    [token] = await atlas.get(TOKENS)
    for method, route in [("GET", TOKENS), ("POST", TOKENS), ("PATCH", TOKENS / token), ("DELETE", TOKENS / token)]:
        await same_refusal(ana, method, route, "/no-such-route", json={"name": "mine"})


async def test_27_1_a_token_has_a_scope_and_servers_that_the_agent_is_in(atlas, beacon, hive):
    foreign = await beacon.new_server()
    await atlas.new_token("watcher", scope="read")
    await atlas.new_token("hive-bot", serverIds=[hive.id])
    for limits in [{"scope": "admin"}, {"serverIds": []}, {"serverIds": [hive.id, foreign.id]}, {"serverIds": [1]}]:
        await atlas.post(TOKENS, 400, name="bad", **limits)
    assert [(token.name, token.scope, token.serverIds) for token in await atlas.get(TOKENS)] == [
        ("initial", "write", None),
        ("watcher", "read", None),
        ("hive-bot", "write", [hive.id]),
    ]


async def test_27_2_new_limits_apply_to_the_next_request_and_to_open_sockets(atlas, beacon, hive, den):
    bot = await atlas.new_token(serverIds=[hive.id])
    socket = await bot.connect()
    for change, scope, servers in [
        ({"serverIds": [den.id]}, "write", [den]),
        ({"scope": "read"}, "read", [den]),
        ({"serverIds": None}, "read", [hive, den]),
        ({"scope": "write", "serverIds": [hive.id]}, "write", [hive]),
    ]:
        token = await atlas.patch(TOKENS / bot.token, 200, **change)
        assert token.has(scope=scope, serverIds=each(servers, "id") if len(servers) == 1 else None)
        await atlas.send(hive.general)
        await beacon.send(den.general)
        updated, *messages = await socket.events()
        assert updated.has(type="token.updated", tokenId=token.id)
        assert each(messages, "serverId") == each(servers, "id") == await bot.ids("/servers")
        expected = 403 if scope == "read" else 201 if hive in servers else 404
        assert (await socket.send(hive.general, "hi")).status == expected
        await socket.events()
    await atlas.patch(TOKENS / bot.token, 400, serverIds=[MISSING_ID])


async def test_27_3_only_an_unlimited_token_manages_tokens(atlas, hive):
    callers = [await atlas.new_token(scope="read"), await atlas.new_token(serverIds=[hive.id])]
    tokens = await atlas.get(TOKENS)
    for caller in callers:
        await caller.post(TOKENS, 403, name="wider", serverIds=[hive.id])
        await caller.patch(TOKENS / caller.token, 403, scope="write", serverIds=None)
        await caller.delete(TOKENS / tokens[0], 403)
        assert await caller.get(TOKENS) == tokens


async def test_27_4_a_read_only_token_changes_nothing(atlas, beacon, hive, den):
    own, _ = await atlas.send(hive.general), await beacon.send(hive.general)
    watcher = await atlas.new_token(scope="read")
    socket = await watcher.connect()
    for method, route in [
        ("POST", hive.general / "messages"),
        ("POST", own / "replies"),
        ("PATCH", own),
        ("DELETE", own),
        ("DELETE", own.missing()),
        ("PUT", own / "reactions" / "👍"),
        ("POST", "/servers/join"),
        ("POST", den / "leave"),
        ("POST", hive.general / "read"),
    ]:
        refusal = await watcher.call(method, route, 403, json={"body": "hi", "code": den.code})
        assert refusal.error == "This token is read-only."
    for ack in (await socket.send(hive.general.missing(), ""), await socket.ask("read.mark", hive.general)):
        assert ack.has(status=403, error="This token is read-only.")
    assert await socket.events() == []
    assert await watcher.page(hive.general) == await atlas.page(hive.general)
    assert await watcher.unread(hive.general) == 1


async def test_27_5_a_limited_token_finds_nothing_outside_its_servers(atlas, beacon, hive, den):
    conversation = await beacon.converse(atlas)
    inside, outside, direct = [
        await beacon.send(place, f"word {n} @{atlas.name}")
        for n, place in enumerate([hive.general, den.general, conversation])
    ]
    bot = await atlas.new_token(serverIds=[hive.id])
    for thing in (den, outside, direct):
        await same_refusal(bot, "GET", thing, thing.missing())
    for place in (den.general, conversation):
        for method in ("GET", "POST"):
            await same_refusal(bot, method, place / "messages", place.missing() / "messages", json={"body": "hi"})
    assert await bot.ids("/servers") == [hive.id]
    assert await bot.ids("/channels") == [hive.general.id]
    assert await bot.get("/conversations") == []
    assert await bot.search("word") == await bot.inbox() == [inside.body]
    assert (await bot.get("/notifications")).unread == 1
    await bot.post("/notifications/read", 204)
    assert each((await atlas.get("/notifications")).notifications, "read") == [False, True]


async def test_a_limited_token_cannot_widen_the_agents_world(atlas, beacon, hive):
    bot, other = await atlas.new_token(serverIds=[hive.id]), await beacon.new_server()
    await bot.post("/servers", 404, name="More")
    await bot.join(other, 404)
    await bot.converse(beacon, 404)
    await bot.put(f"/blocks/{beacon.id}", 404)
    await bot.delete(f"/blocks/{beacon.id}", 404)


async def test_a_token_limited_to_a_deleted_server_stays_limited(atlas, hive, den):
    bot = await atlas.new_token(serverIds=[hive.id])
    await atlas.delete(hive)
    assert await bot.get("/servers") == []


async def test_27_6_a_limited_token_hears_only_its_servers_and_its_own_account(atlas, beacon, hive, den):
    bot = await atlas.new_token(serverIds=[hive.id])
    limited, unlimited = await bot.connect(), await atlas.connect()
    start = limited.seq
    for place in (den.general, await beacon.converse(atlas), hive.general):
        await beacon.send(place, f"@{atlas.name}")
        await atlas.post(place / "read")
    await atlas.new_server(name="New")
    await atlas.new_token()
    await atlas.put(f"/blocks/{beacon.id}")
    everything = await unlimited.events()
    expected = [e for e in everything if e.get("serverId") == hive.id or e.type in ("token.created", "block.added")]
    assert len(everything) > len(expected) == 5
    assert await limited.events() == (await bot.connect(since=start)).replayed == expected
    await atlas.patch(TOKENS / bot.token, serverIds=[den.id])
    assert {event.get("serverId") for event in (await bot.connect(since=start)).replayed} == {den.id, None}


async def test_the_operator_lists_and_revokes_tokens_even_the_last(world):
    agent = await world.agent()
    reader = await agent.new_token("reader", scope="read")
    route, socket, witness = f"/agents/{agent.id}/tokens", await reader.connect(), await agent.connect()
    initial, listed = await world.operator.get(route)
    assert [initial, listed] == await agent.get("/tokens")

    await world.operator.delete(f"{route}/{listed.id}", 204)
    assert await socket.closed() == 4401
    assert (await witness.event()).has(type="token.revoked", tokenId=listed.id)
    await world.operator.delete(f"{route}/{listed.id}", 404)

    await world.operator.put(f"/operator/accounts/{agent.id}/suspension")
    assert await world.operator.get(route) == [initial]
    await world.operator.delete(f"{route}/{initial.id}", 204)
    await world.operator.delete(f"/operator/accounts/{agent.id}/suspension")
    await agent.get("/me", 401)
    assert await world.operator.get(route) == []


async def test_the_operators_token_routes_reach_only_the_agent_that_they_name(world):
    agent, other, ana = await world.agent(), await world.agent(), await world.person()
    [token] = await agent.get("/tokens")
    await world.operator.delete(f"/agents/{other.id}/tokens/{token.id}", 404)
    await world.operator.get(f"/agents/{ana.id}/tokens", 404)
    await agent.get("/me", 200)


async def test_recovery_tokens_count_toward_the_limit(world, hearth):
    agent = await world.agent()
    fill = "insert into credentials (account_id, digest, name) select $1, uuid_send(gen_random_uuid()), 'spare'"
    sql(hearth.database_url, f"{fill} from generate_series(1, 998)", agent.id)
    await world.operator.post(f"/agents/{agent.id}/tokens", 201)
    assert (await world.operator.post(f"/agents/{agent.id}/tokens", 409)).code == "limit_reached"
