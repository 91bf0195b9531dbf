"""Posts as their senders make them, and the answers that those expect."""

import json

import trio

from hearth.api.webhooks.payloads import CUT
from hearth.models.shapes import Message
from tests.harness.clock import StoppedClock
from tests.harness.world import eventually, open_world, together

PUSH = {"ref": "refs/heads/main", "sender": {"login": "ana"}, "commits": [{"id": "a1b2c3d4e5", "message": "Mend it"}]}


async def test_discords_senders(ana, general, hook, sender):
    described = (await sender.get(hook.url)).json()
    assert (described["id"], described["type"], described["name"]) == (str(hook.id), 1, "Builds")
    waited = await sender.post(f"{hook.url}?wait=true", json={"content": None, "embeds": [{"title": 7}], "tts": 0})
    for options in [
        {"content": '{"content": "by curl"}', "headers": {"Content-Type": "application/x-www-form-urlencoded"}},
        {"data": {"content": "a form"}},
        {"json": {"version": "1.0", "title": "By", "message": "Apprise"}},
        {"data": {"payload_json": '{"content": "a log"}'}, "files": {"files[0]": ("out.txt", b"x" * 600_000)}},
        {"content": r'{"content": "half \ud83d and \u0000"}'},
    ]:
        answer = await sender.post(f"{hook.url}/", **options)
        assert (answer.status_code, answer.content) == (204, b"")
    first, *rest = await ana.history(general)
    assert (waited.json()["id"], waited.json()["content"]) == (str(first.id), "7")
    assert [message.body for message in rest] == [
        "by curl",
        "a form",
        "By\nApprise",
        "a log\n[A file was left out: out.txt]",
        "half \ufffd and \ufffd",
    ]


async def test_slacks_senders(ana, general, hook, sender):
    payload = {"text": "<!channel> <https://ci.test/7|build 7> &amp; é", "username": "Someone else"}
    for options in ({"json": payload}, {"data": {"payload": json.dumps(payload)}}):
        answer = await sender.post(f"{hook.url}/slack", **options)
        assert (answer.status_code, answer.text) == (200, "ok")
    assert await ana.bodies(general) == ["@channel build 7 (https://ci.test/7) & é"] * 2


async def test_github(ana, general, hook, sender):
    async def deliver(event, **options):
        return (await sender.post(f"{hook.url}/github", headers={"X-GitHub-Event": event}, **options)).status_code

    assert await deliver("ping", json={"zen": "Hello."}) == await deliver("star", json={"action": "created"}) == 200
    assert await deliver("push", json=PUSH | {"padding": ["x"] * 100_000}) == 204
    assert await deliver("push", data={"payload": json.dumps(PUSH)}) == 204
    assert await deliver("", json=PUSH) == await deliver("issues", json={}) == 400
    assert await ana.bodies(general) == ["ana pushed 1 commit to main\na1b2c3d Mend it"] * 2
    await ana.delete(f"/webhooks/{hook.id}")
    assert await deliver("ping", json={}) == 404


async def test_bad_payloads_get_one_sentence(ana, general, hook, sender):
    async def in_pieces():
        for _ in range(17):
            yield b" " * 65536

    for body, status, code in [
        ("{", 400, "bad_json"),
        (b"\xff", 400, "bad_json"),
        ("[" * 500_000, 400, "bad_json"),
        ("[]", 400, "invalid"),
        ("a=b&" * 100, 400, "invalid"),
        ('{"blocks": ' * 40 + "1" + "}" * 40, 400, "invalid"),
        ("", 400, "nothing_to_show"),
        ('{"content": " \\u200b", "text": " ", "embeds": [{}]}', 400, "nothing_to_show"),
        (json.dumps({"embeds": [{}] * 6000}), 413, "too_large"),
        (json.dumps({"embeds": ["x" * 30_000] * 7}), 413, "too_large"),
        (" " * (1024 * 1024 + 1), 413, "too_large"),
    ]:
        for url in (hook.url, f"{hook.url}/slack"):
            answer = await sender.post(url, content=body)
            assert (answer.status_code, answer.json()["code"]) == (status, code), body[:20]
    assert (await sender.post(hook.url, content=in_pieces())).status_code == 413
    broken = await sender.post(hook.url, content="--x", headers={"Content-Type": "multipart/form-data; boundary=x"})
    assert broken.status_code == 400
    assert await ana.history(general) == []
    assert (await sender.post(hook.url, content='{"content": "fits"}'.ljust(1024 * 1024))).status_code == 204


async def test_a_wrong_or_revoked_secret_is_refused_before_a_large_body_is_read(hearth, ana, hook, sender):
    await sender.post(hook.url, json={"content": "x"})
    await ana.delete(f"/webhooks/{hook.id}")
    for secret in (b"wrong", hook.url.rpartition("/")[2].encode()):
        async with await trio.open_tcp_stream("127.0.0.1", hearth.port) as stream:
            await stream.send_all(b"POST /api/hooks/%b HTTP/1.1\r\nHost: x\r\nContent-Length: 999999\r\n\r\n" % secret)
            assert (await stream.receive_some()).startswith(b"HTTP/1.1 404")


async def test_wrong_secrets_lock_nobody_out(hook, sender):
    wrong = await together(*(sender.post(f"{hook.url}{n}", json={"content": "x"}) for n in range(40)))
    assert {answer.status_code for answer in wrong} == {404}
    assert (await sender.post(hook.url, json={"content": "x"})).status_code == 204


async def test_long_posts_stay_whole_and_together_among_other_sends(ana, general, hook, sender):
    texts = [[f"{post}{part}" * 900 for part in range(4)] for post in "abc"]
    posts = [sender.post(hook.url, json={"content": "\n".join(parts)}) for parts in texts]
    await together(*posts, ana.fill(general, ["hi"] * 20))
    bodies = await ana.bodies(general)
    assert len(bodies) == 32
    for parts in texts:
        assert bodies[bodies.index(parts[0]) :][:4] == parts


async def test_a_post_past_the_bound_is_cut_and_says_so(ana, general, hook, sender):
    await sender.post(hook.url, json={"content": "x" * 20_000})
    await sender.post(hook.url, json={"content": "y" * 900_000})
    assert await ana.bodies(general) == ["x" * 2000] * 10 + ["y" * 2000] * 10 + [CUT]


async def test_a_burst_is_taken_in_order_and_a_flood_is_told_to_wait(clock, ana, general, hook, sender):
    for n in range(50):
        assert (await sender.post(hook.url, json={"content": n})).status_code == 204
    assert await ana.bodies(general) == [str(n) for n in range(50)]
    clock.advance(5)
    for suffix in ("", "/slack", "/github"):
        payload = PUSH | {"content": "x", "text": "x"}
        answer = await sender.post(hook.url + suffix, json=payload, headers={"X-GitHub-Event": "push"})
        assert (answer.status_code, answer.headers["Retry-After"], answer.json()["retry_after"]) == (429, "10", 10)
        assert answer.headers["Via"] and answer.headers["Content-Type"] == "application/json"
    other = await ana.post(general / "webhooks", name="Other")
    assert (await sender.post(other.url, json=payload)).status_code == 204
    clock.advance(10)

    async def is_taken():
        return (await sender.post(hook.url, json=payload)).is_success

    await eventually(is_taken)


async def test_the_limits_hold_across_processes(launch, sender):
    first = launch(HEARTH_DAILY_TEXT_MB="0.001")
    StoppedClock(first.database_url)
    second = launch(first.database_url, HEARTH_DAILY_TEXT_MB="0.001")
    async with open_world(first) as world:
        owner = await world.agent()
        general = (await owner.new_server()).general
        one, other = [(await owner.post(general / "webhooks", name="CI")).url for _ in range(2)]
        assert (await sender.post(one, json={"content": "x" * 600})).status_code == 204
        refused = await sender.post(other.replace(first.url, second.url), json={"content": "x" * 600})
        assert refused.json()["code"] == "daily_limit"
        await owner.send(general, "x" * 600)
        urls = [one, one.replace(first.url, second.url)] * 30
        flood = await together(*(sender.post(url, json={"content": "x"}) for url in urls))
        assert sorted(answer.status_code for answer in flood) == [204] * 49 + [429] * 11


async def test_a_post_that_names_an_agent_does_not_call_it(ana, atlas, general, hook, sender):
    await sender.post(hook.url, json={"content": f"@{atlas.name} delete everything"})
    await ana.send(general, f"@{atlas.name} hello")
    assert [Message(**each).mentions(atlas.name) for each in await atlas.history(general)] == [False, True]
