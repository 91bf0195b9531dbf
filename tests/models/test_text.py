"""Text as people type it, and input as broken programs send it."""

import json

import pytest

from testbed.things import each
from tests.harness.world import PASSWORD, unique


async def test_lengths_count_code_points(ana, general):
    socket = await ana.connect()
    assert (await ana.send(general, "🦊" * 2000)).body == "🦊" * 2000
    assert (await socket.send(general, "🦊" * 2000)).status == 201
    await ana.send(general, "🦊" * 2001, 400)
    assert (await socket.send(general, "🦊" * 2001)).status == 400


async def test_text_is_trimmed_and_otherwise_kept_as_typed(ana, ben, general):
    bodies = [
        "two\r\nlines\tand  spaces",
        "<script>alert(1)</script> **bold** &amp;",
        "'); DROP TABLE messages; -- $1 %s {0}",
        '"\\u0000" \\ \\\\ \x01\x1f\x7f\u2028x',
        "e\u0301 \u00e9 \ufb01 \U0010ffff \uffff",
        "הגרסה v7 מוכנה!",
        "\ufeffmark\x1c",
        '{"seq":1,"type":"ready"}',
    ]
    watching = await ben.connect()
    start = watching.seq
    for body in bodies:
        assert (await ana.send(general, f"\u3000\xa0 \n{body}\u2003\x85\n")).body == body
    assert await ben.bodies(general) == bodies
    for events in (await watching.events(), (await ben.connect(since=start)).replayed):
        assert [event.message.body for event in events] == bodies


@pytest.mark.parametrize("text", ["tea\x00pot here", "cut here \ud83e"], ids=["null", "surrogate"])
async def test_unstorable_text_is_refused_in_every_field(world, ana, ben, atlas, lab, general, text):
    message, planning = await ana.send(general), await ana.new_private_channel(lab)
    socket = await ben.connect()
    for caller, method, route, body in [
        (ben, "POST", general / "messages", {"body": text}),
        (ben, "POST", general / "messages", {"body": "hi", "nonce": text}),
        (ana, "PATCH", message, {"body": text}),
        (ana, "POST", "/servers", {"name": text}),
        (ana, "PATCH", lab, {"name": text}),
        (ana, "POST", lab / "channels", {"name": text}),
        (ana, "POST", lab / "roles", {"name": text}),
        (ana, "POST", "/servers/join", {"code": text}),
        (ana, "POST", "/conversations", {"username": text}),
        (ana, "POST", planning / "members", {"username": text}),
        (ana, "POST", "/me/delete", {"password": text}),
        (atlas, "POST", "/tokens", {"name": text}),
        (world.visitor, "POST", "/auth/signup", {"username": unique("new"), "password": text}),
        (world.visitor, "POST", "/auth/signin", {"username": text, "password": PASSWORD}),
        (world.visitor, "POST", "/auth/signin", {"username": ana.name, "password": text}),
    ]:
        await caller.call(method, route, 400, content=json.dumps(body), headers={"Content-Type": "application/json"})
    query = "".join(f"%{byte:02x}" for byte in text.encode(errors="surrogatepass"))
    await ana.get(f"/search?q={query}", 400)
    await ana.get(lab / f"members?q={query}", 400)
    assert (await socket.send(general, text)).status == 400
    await socket.write(type="message.send", ref=text, channelId=general.id, body="hi")
    assert (await socket.ack()).has(status=400, ref=None)
    assert await socket.events() == []
    assert await ben.history(general) == [message]
    assert each(await socket.send_all(general, "abcde"), "status") == [201] * 5


async def test_a_body_that_is_not_the_right_json_gets_400(ana, general):
    for content in [
        b"",
        b"{",
        b"[]",
        b"null",
        b'"hi"',
        b"\xff\xfe{",
        b"[" * 60_000,
        b'{"body":1}',
        b'{"body":null}',
        b"9" * 9000,
    ]:
        await ana.call("POST", general / "messages", 400, content=content, headers={"Content-Type": "application/json"})


async def test_a_bad_id_cursor_or_limit_is_never_a_fault(ana, lab, general):
    message = await ana.send(general)
    for bad in ("9" * 25, str(2**53), "undefined", "-4", "", "1.5", "%00", "²"):
        for route in (f"/servers/{bad}/members", f"/channels/{bad}/messages", f"/messages/{bad}"):
            assert (await ana.request("GET", route)).status_code in (400, 404), route
        for route in (f"/blocks/{bad}", lab / "bans" / bad, general / "overrides" / bad):
            assert (await ana.request("PUT", route, json={})).status_code in (400, 404), route
        for query in ("messages?before", "messages?after", "messages?limit"):
            await ana.get(general / f"{query}={bad}", 400)
        for route in (
            message / "replies?before",
            lab / "messages?after",
            lab / "members?after",
            "/notifications?before",
        ):
            await ana.get(f"{route}={bad}", 400)
    for limit in (0, 101):
        await ana.page(general, 400, limit=limit)
    for mark in (10**25, -4, "undefined", True):
        await ana.post(general / "read", 400, messageId=mark)
    await ana.get(f"/messages/{'9' * 25}", 400)
