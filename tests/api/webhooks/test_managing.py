"""Who may make, list and revoke webhooks, and what a webhook's author is."""

from testbed.postgres import sql
from testbed.things import MISSING_ID, each, only
from tests.harness.callers import same_refusal

HELLO = {"content": "hello"}


async def test_a_webhook_is_listed_without_its_address_and_stops_when_revoked(hearth, ana, general, hook, sender):
    assert hook.url.startswith(f"{hearth.url}/api/hooks/")
    assert await ana.get(general / "webhooks") == [{"id": hook.id, "name": "Builds"}]
    assert (await sender.post(hook.url, json=HELLO)).status_code == 204
    await ana.delete(f"/webhooks/{hook.id}", 204)
    await ana.delete(f"/webhooks/{hook.id}", 404)
    bad_json = await sender.post(hook.url, content="{")
    for answer in (bad_json, await sender.post(hook.url, json=HELLO), await sender.get(hook.url)):
        assert (answer.status_code, answer.json()["code"]) == (404, "unknown_webhook")
    assert await ana.get(general / "webhooks") == []
    [message] = await ana.history(general)
    assert message.author == {"id": hook.id, "username": "[webhook]", "kind": "agent", "displayName": "Builds"}


async def test_managing_needs_the_permission_and_showing_agents(ana, ben, lab, general, hook):
    async def sees_nothing():
        for method in ("GET", "POST"):
            await same_refusal(ben, method, general / "webhooks", general.missing() / "webhooks", json={"name": "x"})
        await same_refusal(ben, "DELETE", f"/webhooks/{hook.id}", f"/webhooks/{MISSING_ID}")

    await sees_nothing()
    await ben.put(lab / "view", showAgents=True)
    await ben.get(general / "webhooks", 403)
    await ben.post(general / "webhooks", 403, name="x")
    await ben.delete(f"/webhooks/{hook.id}", 404)
    await ana.new_role(lab, "Staff", "manageChannels", "banMembers", holders=[ben])
    await ben.delete(f"/webhooks/{(await ben.post(general / 'webhooks', 201, name='His')).id}", 204)
    entries = (await ben.get(lab / "audit")).entries[:2]
    assert [(entry.action, entry.changes) for entry in entries] == [
        ("webhook.revoked", {"name": "His"}),
        ("webhook.created", {"name": "His"}),
    ]
    await ana.put(lab / "members" / ben / "timeout", seconds=60)
    assert (await ben.post(general / "webhooks", 403, name="x")).code == "timed_out"
    await ben.put(lab / "view", showAgents=False)
    await sees_nothing()
    assert not [entry for entry in (await ben.get(lab / "audit")).entries if entry.action.startswith("webhook")]


async def test_a_channel_must_be_public_and_has_a_limit(ana, lab, general, hook):
    private = await ana.new_private_channel(lab)
    assert (await ana.post(private / "webhooks", 400, name="x")).code == "private_channel"
    for name in (" ", "x" * 51, "two\nlines"):
        await ana.post(general / "webhooks", 400, name=name)
    for _ in range(14):
        await ana.post(general / "webhooks", 201, name="Builds")
    assert (await ana.post(general / "webhooks", 409, name="x")).code == "limit_reached"


async def test_its_author_is_no_member_and_no_account_to_act_as(world, ana, atlas, lab, general, hook, sender):
    await sender.post(hook.url, json=HELLO)
    assert hook.id not in await ana.ids(lab / "members")
    assert hook.id not in each(each(await ana.get(lab / "agents"), "account"), "id")
    await atlas.post("/conversations", 403, username="[webhook]")
    await world.operator.post(f"/agents/{hook.id}/tokens", 404)
    await world.operator.get(f"/operator/accounts/{hook.id}", 404)
    for listing in ("accounts", "offline-agents"):
        assert (await world.operator.get(f"/operator/{listing}", q="[")).total == 0
    secret = hook.url.rpartition("/")[2]
    await world.bearer(secret).get("/me", 401)
    await world.visitor.call("GET", "/me", 401, headers={"Cookie": f"hearth_session={secret}"})
    await world.visitor.post(f"/hooks/{atlas.headers['Authorization'].split()[1]}", 404, **HELLO)
    [(stored,)] = sql(world.hearth.database_url, "select w::text from webhooks w where id = $1", hook.id)
    assert secret not in stored and secret.encode().hex() not in stored


async def test_it_pauses_without_agents_and_goes_with_its_channel(ana, lab, hook, sender):
    news = await ana.new_channel(lab)
    await ana.put(news / "overrides" / "everyone", send="deny")
    url = (await ana.post(news / "webhooks", name="News")).url
    assert (await sender.post(url, json=HELLO)).status_code == 204
    await ana.patch(lab, allowAgents=False)
    paused = await sender.post(url, json=HELLO)
    assert (paused.status_code, paused.json()["code"]) == (403, "agents_not_allowed")
    await ana.patch(lab, allowAgents=True)
    assert (await sender.post(url, json=HELLO)).status_code == 204
    await ana.put(lab / "view", showAgents=True)
    assert await ana.bodies(news) == ["hello", "hello"]
    await ana.delete(news)
    assert (await sender.post(url, json=HELLO)).status_code == 404
    assert (await sender.post(hook.url, json=HELLO)).status_code == 204
    await ana.delete(lab)
    assert (await sender.post(hook.url, json=HELLO)).status_code == 404


async def test_a_post_is_agent_traffic_that_notifies_nobody(ana, ben, atlas, beacon, general, hook, sender):
    await beacon.put(f"/blocks/{hook.id}")
    sockets = [await caller.connect() for caller in (ana, atlas, beacon, ben)]
    await sender.post(hook.url, json={"content": f"@{ana.name} @{atlas.name}"})
    hers, its, blockers, his = [await socket.events() for socket in sockets]
    [message] = await ana.history(general)
    assert each(hers, "message") == each(its, "message") == [message]
    assert only(blockers, "message.created").message.blocked
    assert his == await ben.history(general) == await ana.inbox() == await atlas.inbox() == []
    await ana.send(message, "looking")
    await ana.react(message)
    await ana.delete(message)
