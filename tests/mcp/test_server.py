import sys
from contextlib import asynccontextmanager

import mcp
import trio

from hearth.mcp import backlog
from testbed.things import each, read
from tests.client.conftest import environment, run_python, token_of
from tests.harness.world import together


class Host:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        return read(result.content[0].text)

    async def refusal(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error
        return result.content[0].text


@asynccontextmanager
async def hosting(url, agent):
    variables = environment(HEARTH_URL=url, HEARTH_TOKEN=token_of(agent))
    command = mcp.StdioServerParameters(command=sys.executable, args=["-m", "hearth", "mcp"], env=variables)
    async with mcp.Client(command) as client:
        yield Host(client)


async def test_the_sdks_client_lists_reads_searches_and_writes(scene, world):
    ids = await scene.ana.fill(scene.general, ["one", "two", "three"])
    peer = await world.agent("peer")
    async with hosting(scene.url, scene.agent) as host:
        assert (await host.call("list_servers")).servers == [{"id": scene.server.id, "name": "Lab"}]
        [general] = (await host.call("list_channels")).channels
        members = await host.call("list_members", server_id=scene.server.id, limit=1)
        rest = await host.call("list_members", server_id=scene.server.id, after=members.next_after)
        assert each(members.members + rest.members, "id") == [scene.ana.id, scene.agent.id]

        latest = await host.call("read_messages", channel_id=general.id, limit=2)
        earlier = await host.call("read_messages", channel_id=general.id, before=latest.next_before)
        assert each(earlier.messages + latest.messages, "id") == ids and "next_before" not in earlier
        assert set(latest.messages[0]) == {"id", "author", "at", "text"}
        assert each((await host.call("search_messages", text="TWO")).messages, "channel") == ["general"]

        sent = [await host.call("send_message", channel_id=general.id, text='["json"]', nonce="n") for _ in range(2)]
        assert sent[0] == sent[1] and (await scene.agent.bodies(scene.general))[3:] == ['["json"]']
        reply = await host.call("reply", message_id=ids[0], text="null")
        await host.call("reply", message_id=reply.id, text="and more")
        assert each((await host.call("read_messages", thread=ids[0])).messages, "text") == ["null", "and more"]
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


async def test_a_read_only_token_cannot_write_and_waiting_loses_nothing(scene):
    reader = await scene.agent.new_token(scope="read")
    async with hosting(scene.url, reader) as host:
        tools = (await host.client.list_tools()).tools
        assert {tool.annotations.read_only_hint for tool in tools} == {True}
        assert "Unknown tool" in await host.refusal("send_message", channel_id=scene.general.id, text="hi")

        assert (await host.call("wait_for_messages", seconds=0)).messages == []
        first, _ = await together(host.call("wait_for_messages"), scene.ana.send(scene.general, "during"))
        assert each(first.messages, "text") == ["during"]

        await scene.agent.send(scene.general, "its own")
        ids, got = await scene.ana.fill(scene.general, ["between"] * 5), []
        while len(got) < len(ids):
            got += (await host.call("wait_for_messages", limit=2)).messages
        assert each(got, "id") == ids
        assert (await host.call("wait_for_messages", cursor=first.cursor)).messages == got

        await scene.agent.delete(f"/tokens/{reader.token.id}")
        assert "revoked" in await host.refusal("wait_for_messages")


async def test_messages_that_are_no_longer_kept_are_reported_as_missed(monkeypatch):
    monkeypatch.setattr(backlog, "MAX_KEPT", 2)
    kept = backlog.Backlog()
    for message in "abc":
        kept.add(message)
    assert await kept.take(None, 1, 0) == (["b"], 2, True, True)
    assert await kept.take(None, 5, 0) == (["c"], 3, False, False)
    kept.add(None)
    with trio.fail_after(5):
        assert await kept.take(None, 5, 60) == ([], 4, False, True)


def test_a_wrong_token_is_one_sentence(hearth):
    ran = run_python("-m", "hearth", "mcp", "--url", hearth.url, HEARTH_TOKEN="wrong")
    assert (ran.returncode, ran.stdout, ran.stderr.count("\n")) == (1, "", 1) and "HEARTH_TOKEN" in ran.stderr
