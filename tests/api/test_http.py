"""What holds for every route: precedence, repeats, snapshots, origins and limits."""

import json

import httpx

from testbed.postgres import sql
from testbed.things import each
from tests.harness.world import PASSWORD, together

FOREIGN = {"Origin": "https://elsewhere.example"}


async def test_health_and_about_need_no_sign_in(world):
    assert await world.visitor.get("/health", 200) == {"ok": True}
    assert await world.visitor.get("/about", 200) == {"signup": "open", "publicUrl": None}


async def test_an_unknown_route_or_method_gets_a_json_error(ana):
    assert (await ana.get("/no-such-route", 404)).keys() == {"error", "code"}
    response = await ana.request("PUT", "/servers")
    assert response.status_code in (404, 405)
    assert response.json().keys() == {"error", "code"}


async def test_the_first_of_several_refusals_wins(world, ana, ben, cyd, atlas, lab):
    watcher = await atlas.new_token(scope="read")
    for caller, headers, status in [
        (world.visitor, FOREIGN, 401),
        (cyd, FOREIGN, 403),
        (watcher, {}, 403),
        (cyd, {}, 404),
        (ben, {}, 403),
        (ana, {}, 400),
    ]:
        for content in ('{"name": "general", "private": 7}', "{"):
            await caller.call("POST", lab / "channels", status, headers=headers, content=content)
    await ana.post(lab / "channels", 409, name="general")
    await ben.delete(lab / "members" / cyd, 404)
    await ben.put(lab / "bans" / cyd, 404)
    await ben.put(lab / "members" / ben / "roles" / 1, 404)
    await ben.put(lab.general / "overrides" / 1, 404, send="maybe")
    await cyd.page(lab.general, 404, limit=0)
    message = await ana.send(lab.general)
    await cyd.react(message, "🦊", 404)
    await ben.patch(message, 403, body="")


async def test_repeating_a_put_or_a_delete_answers_alike_and_sends_no_event(ana, ben, cyd, lab, general):
    await cyd.join(lab)
    await ana.patch(lab, allowAgents=True)
    planning, role = await ana.new_private_channel(lab, ben), await ana.new_role(lab, "Crew", "deleteMessages")
    reaction = await ana.send(general) / "reactions" / "👍"
    toggles = [
        reaction,
        f"/blocks/{ben.id}",
        lab / "bans" / cyd,
        lab / "members" / ben / "roles" / role,
        planning / "roles" / role,
    ]
    for method, route, body in [
        *((method, route, None) for route in toggles for method in ("PUT", "DELETE")),
        ("DELETE", planning / "members" / ben, None),
        ("PUT", general / "overrides" / "everyone", {"send": "deny"}),
        ("PUT", lab / "view", {"showAgents": True}),
    ]:
        before = await ana.seq()
        first = await ana.request(method, route, json=body)
        seqs = [await ana.seq(), await ben.seq()]
        again = await ana.request(method, route, json=body)
        assert first.is_success and seqs[0] > before, route
        assert (again.status_code, again.content) == (first.status_code, first.content), route
        assert [await ana.seq(), await ben.seq()] == seqs, route


async def test_hearth_seq_is_on_everything_that_events_change(ana, ben, atlas, lab, general):
    planning, conversation = await ana.new_private_channel(lab), await ana.converse(ben)
    message = await ana.send(general)
    seq = (await ana.connect()).ready.lastSeq
    for route in [
        "/servers",
        "/channels",
        "/conversations",
        "/notifications",
        "/blocks",
        "/search?q=hello",
        lab,
        message,
        *(lab / part for part in ("members", "bans", "roles", "channels", "messages", "invite")),
        *(planning / part for part in ("access", "overrides", "messages")),
        conversation / "messages",
        message / "replies",
    ]:
        assert (await ana.request("GET", route)).headers.get("Hearth-Seq") == str(seq), route
    await atlas.new_token()
    assert (await atlas.request("GET", "/tokens")).headers["Hearth-Seq"] == str((await atlas.connect()).seq)


async def test_hearth_seq_is_of_the_same_snapshot_as_the_body(ana, ben, lab, general):
    start, socket, counts = await ben.seq(), await ana.connect(), []

    async def send():
        for _ in range(100):
            await socket.send(general, "hi")

    async def fetch():
        while not counts or counts[-1] < 100:
            page = await ben.request("GET", general / "messages?limit=100")
            assert len(page.json()["messages"]) == int(page.headers["Hearth-Seq"]) - start
            channels = await ben.request("GET", lab / "channels")
            counts.extend(each(channels.json(), "unread"))
            assert counts[-1] == int(channels.headers["Hearth-Seq"]) - start

    await together(send(), fetch())


async def test_a_foreign_origin_cannot_write_or_connect_with_the_cookie(world, ana, atlas):
    own = world.hearth.url
    for origin in ("https://elsewhere.example", "null", "http://127.0.0.1:1", f"{own}.example", "http://["):
        await ana.call("POST", "/servers", 403, json={"name": "Forged"}, headers={"Origin": origin})
        await ana.call("POST", "/auth/signout", 403, headers={"Origin": origin})
        assert await ana.refused_socket(headers={"Origin": origin}) == 403
    response = await ana.request("GET", "/servers", FOREIGN)
    assert response.json() == []
    assert "Access-Control-Allow-Origin" not in response.headers
    assert await world.visitor.refused_socket(headers=FOREIGN) == 401
    for caller, headers in [(ana, {"Origin": own}), (atlas, FOREIGN)]:
        await caller.call("POST", "/servers", 201, json={"name": "Real"}, headers=headers)
        await caller.connect(headers=headers)


async def test_pages_have_a_strict_content_security_policy(world):
    for path in ("/", "/invite/abc", "/api/about"):
        response = await world.transport.handle_async_request(httpx.Request("GET", world.hearth.url + path))
        await response.aread()
        policy = {
            name: rest
            for name, *rest in map(str.split, response.headers["Content-Security-Policy"].strip("; ").split(";"))
        }
        assert policy.get("script-src", policy["default-src"]) in (["'self'"], ["'none'"])
        assert policy["frame-ancestors"] == ["'none'"]
        assert response.headers["X-Content-Type-Options"] == "nosniff"


async def test_a_request_body_over_64_kib_gets_413(ana, general):
    body, route = json.dumps({"body": "hi"}).encode(), general / "messages"
    await ana.call("POST", route, 201, content=body.ljust(65536))
    await ana.call("POST", route, 413, content=body.ljust(65537))

    async def unannounced():
        yield body.ljust(40_000)
        yield b" " * 40_000

    await ana.call("POST", route, 413, content=unannounced())
    await ana.call("POST", route, 413, content=body.ljust(5_000_000))
    assert await ana.bodies(general) == ["hi"]


async def test_secrets_stay_out_of_the_database_and_the_log(hearth, ana, atlas):
    second = await atlas.new_token()
    await second.connect()
    dump = "SELECT query_to_xml('TABLE ' || relid::regclass, true, false, '')::text FROM pg_stat_user_tables"
    stored = str([row[0] for row in sql(hearth.database_url, dump)])
    assert ana.name in stored and "$argon2id$" in stored
    for secret in (PASSWORD, ana.headers["Cookie"][-20:], atlas.headers["Authorization"][-20:], second.token.token):
        assert secret not in stored + hearth.log
