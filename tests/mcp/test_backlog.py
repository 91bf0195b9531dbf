"""Waiting on stdio, where the process keeps what it hasn't returned."""

from hearth.client import Position, Resync
from hearth.mcp import backlog
from hearth.mcp.news import Filter
from testbed.things import each
from tests.harness.world import together
from tests.mcp.hosts import over_http, over_stdio


async def test_a_read_only_token_cannot_write_and_waiting_loses_nothing(scene):
    reader, elsewhere = await scene.agent.new_token(scope="read"), await scene.ana.new_server(scene.agent)
    async with over_http(scene.url, reader) as host:
        from_another_process = (await host.wait(seconds=0)).cursor
    await scene.ana.send(scene.general, "before it started")

    async with over_stdio(scene.url, reader) as host:
        tools = (await host.client.list_tools()).tools
        assert {tool.annotations.read_only_hint for tool in tools} == {True}
        assert "read-only" in await host.refusal("send_message", channel_id=scene.general.id, text="hi")

        assert (await host.wait(seconds=0)).messages == []
        assert each((await host.wait(cursor=from_another_process)).messages, "text") == ["before it started"]
        first, _ = await together(host.wait(), scene.ana.send(scene.general, "during"))
        assert each(first.messages, "text") == ["during"]

        await scene.agent.send(scene.general, "its own")
        ids, got = await scene.ana.fill(scene.general, ["between"] * 5), []
        while len(got) < len(ids):
            got += (await host.wait(limit=2)).messages
        assert each(got, "id") == ids
        assert (await host.wait(cursor=first.cursor)).messages == got

        await scene.ana.send(elsewhere.general, "soon out of reach")
        _, mention = await scene.ana.fill(scene.general, ["passed over", f"@{scene.agent.name}"])
        assert each((await host.wait(mentions_only=True)).messages, "id") == [mention]
        await scene.agent.patch(f"/tokens/{reader.token.id}", serverIds=[scene.server.id])
        assert each((await host.wait()).messages, "text") == ["passed over"]

        await scene.agent.delete(f"/tokens/{reader.token.id}")
        assert "revoked" in await host.refusal("wait_for_messages")


async def test_what_is_no_longer_kept_is_reported_once(monkeypatch):
    monkeypatch.setattr(backlog, "MAX_KEPT", 2)
    monkeypatch.setattr(Filter, "takes", lambda *_: True)
    kept, everything = backlog.Backlog("me", Position(0, "e")), Filter("me")
    for seq, event in enumerate("abc", 1):
        kept.add(event, Position(seq, "e"))
    reader = kept.unreturned(everything)
    assert [await reader.poll() for _ in range(2)] == [Resync(seq=1), "b"]
    kept.note_returned(everything, [], reader.position)
    assert await kept.unreturned(everything).poll() == "c"
    assert await kept.after(Position(1, "e")).poll() == "b"
    assert [kept.after(Position(*outside)) for outside in [(0, "e"), (4, "e"), (2, "other")]] == [None] * 3
