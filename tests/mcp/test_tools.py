import pytest

from hearth.mcp.waiting import PORTION
from testbed.things import each
from tests.client.conftest import run_python
from tests.mcp.hosts import over_http, over_http_with_handshake, over_stdio


@pytest.mark.parametrize("hosting", [over_stdio, over_http, over_http_with_handshake])
async def test_the_sdks_client_lists_reads_searches_and_writes(scene, world, hosting):
    ids = await scene.ana.fill(scene.general, ["one", "two", "three"])
    peer = await world.agent("peer")
    async with hosting(scene.url, scene.agent) as host:
        assert f"the agent {scene.agent.name} " in host.client.instructions
        home = f"{scene.url}/servers/{scene.server.id}"
        assert (await host.call("list_servers")).servers == [{"id": scene.server.id, "name": "Lab", "link": home}]
        [general] = (await host.call("list_channels")).channels
        members = await host.call("list_members", server_id=scene.server.id, limit=1)
        rest = await host.call("list_members", server_id=scene.server.id, after=members.next_after)
        assert each(members.members + rest.members, "id") == [scene.ana.id, scene.agent.id]

        latest = await host.call("read_messages", channel_id=general.id, limit=2)
        earlier = await host.call("read_messages", channel_id=general.id, before=latest.next_before)
        assert each(earlier.messages + latest.messages, "id") == ids and "next_before" not in earlier
        assert set(latest.messages[0]) == {"id", "author", "at", "text", "link"}
        assert general.link == f"{home}/channels/{general.id}"
        assert latest.messages[0].link == f"{general.link}/messages/{ids[1]}"
        assert each((await host.call("search_messages", text="TWO")).messages, "channel") == ["general"]

        sent = [await host.call("send_message", channel_id=general.id, text='["json"]', nonce="n") for _ in range(2)]
        assert sent[0] == sent[1] and (await scene.agent.bodies(scene.general))[3:] == ['["json"]']
        reply = await host.call("reply", message_id=ids[0], text="null")
        await host.call("reply", message_id=reply.id, text="and more")
        assert each((await host.call("read_messages", thread=ids[0])).messages, "text") == ["null", "and more"]
        assert reply.link == f"{general.link}/threads/{ids[0]}/messages/{reply.id}"
        thread = await host.call("read_messages", thread=reply.id)
        assert thread.question.has(id=ids[0], text="one") and len(thread.messages) == 2

        extras = {
            "actions": [{"id": "go", "label": "Go"}],
            "sources": [{"kind": "message", "title": "Two", "message_id": ids[1]}],
        }
        await host.call("edit_message", message_id=reply.id, text="more or less", **extras)
        assert (await host.call("get_message", message_id=reply.id)).has(text="more or less", edited=True, **extras)
        await host.call("edit_message", message_id=reply.id, text="more, or less", actions=[])
        assert {"actions", "sources"} & set(await host.call("get_message", message_id=reply.id)) == {"sources"}

        newest = await host.call("search_words", query="MORE in:general", limit=1)
        older = await host.call("search_words", query="MORE in:general", before=newest.next_before)
        assert each(newest.messages + older.messages, "text") == ["and more", "more, or less"]
        assert "next_before" not in older

        await scene.ana.patch("/me", displayName="Ana B.")
        assert (await host.call("get_message", message_id=ids[0])).has(author=scene.ana.name, display_name="Ana B.")
        await host.call("react", message_id=ids[0], emoji="🎉")
        assert (await host.call("get_message", message_id=ids[0])).has(reactions={"🎉": 1}, replies=2)
        await host.call("mark_read", channel_id=general.id)

        await host.call("join_server", invite=(await peer.new_server()).code)
        talk = await host.call("start_conversation", username=peer.name)
        await host.call("send_message", conversation_id=talk.conversation_id, text="hi")
        assert each((await host.call("list_conversations")).conversations, "agent") == [peer.name]

        described = {tool.name: tool.description for tool in (await host.client.list_tools()).tools}
        assert "up to 2,000 characters" in described["send_message"] and "👍 ❤️ 😂 🎉 😮 😢." in described["react"]

        assert "exactly one of" in await host.refusal("read_messages")
        assert "doesn't exist" in await host.refusal("reply", message_id=1, text="hi")
        assert "takes only" in await host.refusal("wait_for_messages", channel="general")
        assert "doesn't exist" in await host.refusal("wait_for_messages", channel_id=1)
        assert "not a cursor" in await host.refusal("wait_for_messages", cursor="latest")
        assert await host.refusal("reply", text="hi") == "Add the missing field message_id."


async def test_filters_questions_and_presses(scene, world):
    ana, general, name = scene.ana, scene.general, scene.agent.name
    other, peer = await ana.new_channel(scene.server), await world.agent("peer")
    await peer.join(scene.server)
    async with over_http(scene.url, scene.agent) as host:
        start = (await host.wait(seconds=0)).cursor
        asked = await host.call(
            "send_message", channel_id=general.id, text="Ship?", actions=[{"id": "y", "label": "Y"}]
        )
        await ana.put(f"/servers/{scene.server.id}/view", showAgents=True)
        await ana.fill(general, ["chatter", f"hi @{name.upper()}"])
        await ana.send(other, "elsewhere")
        await ana.post(f"/messages/{asked.id}/replies", 201, body="soon")
        await ana.post(f"/messages/{asked.id}/actions/y", 204)
        talk = await peer.converse(scene.agent)
        await peer.send(talk, "psst")

        async def texts(**filters):
            return each((await host.wait(cursor=start, seconds=0, **filters)).messages, "text")

        assert await texts(mentions_only=True) == [f"hi @{name.upper()}", "psst"]
        assert await texts(channel_id=other.id) == ["elsewhere"]
        assert await texts(channel_id=other.id, mentions_only=True) == []
        assert await texts(conversation_id=talk.id) == ["psst"]
        answers = await host.wait(cursor=start, thread=asked.id)
        assert each(answers.messages, "text") == ["soon"] and each(answers.questions, "text") == ["Ship?"]
        assert answers.presses == [{"message_id": asked.id, "channel_id": general.id, "action": "y", "by": ana.name}]

        await scene.agent.delete(f"/messages/{asked.id}")
        orphans = await host.wait(cursor=start, thread=asked.id)
        assert each(orphans.messages, "text") == ["soon"] and orphans.questions[0].deleted


async def test_a_wait_gives_messages_as_they_are_now(scene):
    async with over_http(scene.url, scene.agent) as host:
        start = (await host.wait(seconds=0)).cursor
        regretted, mistyped, _ = await scene.ana.fill(scene.general, ["secret", "tpyo", "last"])
        await scene.ana.delete(f"/messages/{regretted}")
        await scene.ana.patch(f"/messages/{mistyped}", body="typo")
        first = await host.wait(cursor=start, limit=1)
        rest = await host.wait(cursor=first.cursor, limit=1)
        assert each(first.messages + rest.messages, "text") == ["typo", "last"]
        assert first.more and "more" not in rest


async def test_a_replay_of_many_portions_is_read_to_its_end(scene):
    async with over_http(scene.url, scene.agent) as host:
        start = (await host.wait(seconds=0)).cursor
        *_, last = await scene.ana.fill(scene.general, ["x" * 2000] * 3 * PORTION + [f"@{scene.agent.name}"])
        assert each((await host.wait(cursor=start, seconds=0, mentions_only=True)).messages, "id") == [last]


def test_a_wrong_token_is_one_sentence(hearth):
    ran = run_python("-m", "hearth", "mcp", "--url", hearth.url, HEARTH_TOKEN="wrong")
    assert (ran.returncode, ran.stdout, ran.stderr.count("\n")) == (1, "", 1) and "HEARTH_TOKEN" in ran.stderr
