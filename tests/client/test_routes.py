import re
from types import SimpleNamespace

import anyio
import httpx
import pytest

from hearth.api.routes import ROUTES
from hearth.client import (
    Button,
    Client,
    Command,
    Conflict,
    Forbidden,
    Invalid,
    Misconfigured,
    NotFound,
    Unauthorized,
    Unreachable,
)
from hearth.client.http import HttpPool
from testbed.exports import discord_user
from testbed.launcher import OPERATOR_KEY
from tests.client.conftest import run_python
from tests.harness.proxy import Proxy
from tests.harness.world import PASSWORD, unique
from tests.importing.operator import Operator


async def as_people(url):
    async with Client.without_token(url) as ana, Client.without_token(url) as ben:
        assert await ana.healthy() and (await ana.about()).signup == "open"
        her, him = await ana.sign_up(unique("ana"), PASSWORD), await ben.sign_up(unique("ben"), PASSWORD)
        assert await ana.me() == her
        lab = await ana.create_server("Lab")
        code = await ana.replace_invite_code(lab)
        assert await ana.invite_code(lab) == code
        assert (await ben.invitation(code)).server_name == "Lab"
        assert [(await ben.join(code)).id] == [server.id for server in await ben.servers()]
        await ana.update_server(lab, name="Shed", allow_agents=True)
        assert (await ben.show_agents(lab)).show_agents and (await ben.server(lab.id)).name == "Shed"

        role = await ana.update_role(lab, await ana.create_role(lab, "mods"), permissions=["banMembers"])
        assert await ana.roles(lab) == [role] and role.name == "mods"
        await ana.give_role(lab, him, role)
        assert [member.role_ids for member in await ana.members(lab, prefix="ben", limit=5)] == [[role.id]]
        await ana.take_role(lab, him, role)

        room = await ana.rename_channel(await ana.create_channel(lab, "room", private=True), "den")
        await ana.add_channel_member(room, him.username)
        await ana.add_channel_role(room, role)
        assert (await ben.channel_access(room)).role_ids == [role.id]
        assert [await ana.set_override(room, "everyone", send="deny")] == await ana.overrides(room)
        await ana.remove_channel_role(room, role)
        await ana.remove_channel_member(room, him)
        [general] = await ben.channels(lab)
        await ana.delete_channel(room)
        await ana.delete_role(lab, role)
        assert len(await ana.channels()) == 1

        first = await ana.edit(await ana.post(general, "helo"), f"hello @{him.username}")
        reply = await ben.post(first, "hi")
        await ben.react(first, "❤")
        assert (await ana.message(first)).reactions[0].count == 1
        await ben.unreact(first, "❤️")
        assert (await ana.page(first)).messages == [reply] == (await ana.server_page(lab, after=first)).messages
        assert [found.message.id for found in await ben.search("HELLO @")] == [first.id]
        await ben.mark_inbox_read()
        assert [each.read async for each in ben.notifications()] == [True]
        await ben.mark_read(general)
        assert (await ben.page(general)).first_unread_id is None
        await follow_find_and_moderate(ana, ben, lab, general, first, reply)
        await ben.delete(reply)

        talk = await ana.start_conversation(him.username)
        assert [await ana.post(talk, "psst")] == (await ben.page(talk)).messages
        await ben.mark_read(talk)
        assert await ben.pins(talk) == []
        assert [each.unread for each in await ben.conversations()] == [0]
        await ben.block(her)
        assert await ben.blocks() == [her]
        await ben.unblock(her)

        await ana.ban(lab, him, reason="Spam", delete_seconds=60, former=True)
        assert [(ban.id, ban.reason) for ban in await ana.bans(lab)] == [(him.id, "Spam")]
        await ana.unban(lab, him)
        await ben.leave(await ben.join(code))
        await ana.remove_member(await ben.join(code), him)
        await ana.delete_server(lab)
        await ana.delete_account(PASSWORD)
        await ben.change_password(PASSWORD, "another one")
        await ben.sign_out()
    async with Client.without_token(url) as ben:
        assert await ben.sign_in(him.username, "another one") == him
        await ben.end_other_sign_ins()
        await ben.end_sign_in((await ben.sign_ins())[0])
    async with Client.without_token(url) as ben, httpx.AsyncClient(trust_env=False) as operator:
        route = f"{url}/api/operator/accounts/{him.id}/password-link"
        link = (await operator.post(route, headers={"X-Operator-Key": OPERATOR_KEY})).json()["url"]
        assert await ben.password_link_holder(link) == await ben.reset_password(link, PASSWORD) == await ben.me()


async def follow_find_and_moderate(ana, ben, lab, general, first, reply):
    [thread] = (await ana.threads()).threads
    assert (thread.unread, (await ana.threads(before=thread)).threads) == (1, [])
    await ana.mark_thread_read(first)
    await ana.unfollow(first)
    assert not (await ana.following(first)).following
    await ana.follow(first)
    await ben.mute(general)
    await ana.update_channel(general, topic="Anything")
    assert [(each.muted, each.topic) for each in await ben.channels(lab)] == [(True, "Anything")]
    await ben.unmute(general)
    await ana.pin(reply)
    assert [each.id for each in await ben.pins(general)] == [reply.id]
    await ana.unpin(reply)
    him = await ben.set_display_name("Benoît")
    assert [each.id for each in await ana.members(lab, search="benoit")] == [him.id]
    assert (await ben.set_display_name(None)).display_name is None
    assert [each.message.id for each in (await ana.search_words(f"from:{him.username} HI")).results] == [reply.id]

    await ben.report(first, "Rude")
    assert [each.reason for each in (await ana.reports(lab)).reports] == ["Rude"]
    await ana.dismiss_reports(first)
    await ana.time_out(lab, him, 60, reason="Heated")
    assert [each.reason for each in await ana.timeouts(lab)] == ["Heated"]
    await ana.lift_timeout(lab, him)
    assert (await ana.audit(lab)).entries[0].action == "member.timeout_lifted"


async def as_an_agent(url):
    async with Client.without_token(url) as operator:
        created = await operator.create_agent(unique("agent"), operator_key=OPERATOR_KEY)
        recovery = await operator.recover_agent(created.agent, operator_key=OPERATOR_KEY)
        spare = await operator.recover_agent(created.agent, operator_key=OPERATOR_KEY)
        await operator.revoke_agent_token(created.agent, spare, operator_key=OPERATOR_KEY)
        assert len(await operator.agent_tokens(created.agent, operator_key=OPERATOR_KEY)) == 2
    async with Client(url, recovery.token) as agent:
        lab = await agent.create_server("Lab")
        token = await agent.create_token("narrow", servers=[lab])
        assert (await agent.update_token(token, scope="read")).server_ids == [lab.id]
        assert (await agent.update_token(token, servers=None)).server_ids is None
        async with Client(url, token.token) as reader:
            assert await agent.can_write() and not await reader.can_write()
        await agent.revoke_token(token)
        assert [each.name for each in await agent.tokens()] == ["initial", "recovery"]
        [general] = await agent.channels()
        webhook = await agent.create_webhook(general, "CI")
        assert webhook.url.startswith(url) and [each.name for each in await agent.webhooks(general)] == ["CI"]
        await agent.revoke_webhook(webhook)
        await agent.declare_commands([Command(name="roll")])
        assert [each.commands for each in await agent.agents(lab)] == [[Command(name="roll")]]
        await agent.press(await agent.post(general, "Shall I?", actions=[Button(id="yes:1", label="Yes")]), "yes:1")
        async with agent.events() as stream:
            sent = await agent.send(general, "hello")
            event = await anext(stream)
            assert event.message.id == sent
            assert (await agent.snapshot(agent.channels()))[1] == stream.position.seq == event.seq


async def as_someone_who_moves_in(url, operator):
    async with Client.without_token(url) as ana, httpx.AsyncClient(trust_env=False) as http:
        owner = SimpleNamespace(name=(await ana.sign_up(unique("ana"), PASSWORD)).username)
        report = operator.discord(owner, operator.file(10, "general", [operator.said(discord_user("old"), "hi")]))
        [old] = await ana.members(report.server_id, prefix="old")
        route = f"{url}/api/operator/accounts/{old.id}/password-link"
        link = (await http.post(route, headers={"X-Operator-Key": OPERATOR_KEY})).json()["url"]
        assert await ana.attach_account(link) == await ana.servers()


def test_every_route_has_a_method_that_works_under_asyncio(hearth, monkeypatch, tmp_path):
    called, attempt = [], HttpPool.attempt

    async def noting(self, method, path, *rest):
        response = await attempt(self, method, path, *rest)
        called.append(f"{method} {path.partition('?')[0]}")
        return response

    monkeypatch.setattr(HttpPool, "attempt", noting)
    anyio.run(as_people, hearth.url)
    anyio.run(as_an_agent, hearth.url)
    anyio.run(as_someone_who_moves_in, hearth.url, Operator(hearth, tmp_path))
    routes = [f"{r.method} {r.path}" for group in ROUTES.values() for r in group if not r.path.startswith("/operator")]
    missing = [route for route in routes if not any(re.fullmatch(re.sub("<.*?>", "[^/]+", route), c) for c in called)]
    assert not missing


async def test_refusals_are_raised_by_kind_and_leave_the_block_bare(scene):
    async with scene.client() as client:
        [general] = await client.channels()
        await client.send(general, "one", nonce="n")
        for kind, code, call in [
            (NotFound, "not_found", client.server(1)),
            (Forbidden, "missing_permission", client.create_channel(scene.server.id, "mine")),
            (Invalid, "invalid", client.send(general, "x" * 100_000)),
            (Conflict, "nonce_used", client.send(general, "two", nonce="n")),
        ]:
            with pytest.raises(kind) as refused:
                await call
            assert refused.value.code == code
    with pytest.raises(NotFound):
        async with scene.client() as client, client.events():
            await client.message(1)


async def test_history_pages_in_both_directions(scene):
    ids = await scene.ana.fill(scene.general, [f"m{n}" for n in range(205)])
    async with scene.client() as client:
        [general] = await client.channels()
        assert [message.id async for message in client.history(general)] == ids[::-1]
        assert [message.id async for message in client.history(general, after=0)] == ids
        assert [message.id async for message in client.server_history(scene.server.id, after=ids[1])] == ids[2:]


async def test_a_missing_or_wrong_setting_is_named(scene, monkeypatch):
    monkeypatch.delenv("HEARTH_URL", raising=False)
    monkeypatch.delenv("HEARTH_TOKEN", raising=False)
    with Proxy(scene.ana.world.hearth.port) as down:
        down.cut()
        for url, token, kind, named in [
            (None, "t", Misconfigured, "HEARTH_URL"),
            ("127.0.0.1:3000", "t", Misconfigured, "HEARTH_URL"),
            (down.url, "t", Unreachable, "HEARTH_URL"),
            (scene.url, None, Misconfigured, "HEARTH_TOKEN"),
            (scene.url, "a\nb", Misconfigured, "HEARTH_TOKEN"),
            (scene.url, "wrong", Unauthorized, "HEARTH_TOKEN"),
        ]:
            with pytest.raises(kind, match=named):
                async with Client(url, token) as client, client.events():
                    pass
    async with Client(f" {scene.url}/servers/1\n", f" {scene.token}\r\n") as client:
        assert (await client.me()).id == scene.agent.id


def test_importing_it_loads_none_of_the_server():
    loaded = run_python("-c", "import sys, hearth.client; print(*sys.modules)").stdout.split()
    assert {name.split(".")[1] for name in loaded if name.startswith("hearth.")} == {"client", "models"}
