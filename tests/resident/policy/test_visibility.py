import json

from testbed.scripted_model import use
from testbed.things import each


async def test_point_08_nothing_crosses_to_another_server(unstarted, model):
    unstarted.commit("secret.md", "The zebra is in the library.")
    ana = unstarted.ana
    elsewhere = await ana.new_server(unstarted.account)
    await ana.put(elsewhere / "view", showAgents=True)
    sage = await unstarted.start(grants=[{"account": ana.id, "tier": "change", "auto": True}])
    await ana.send(sage.general, "The zebra is in the chat.")
    model.will(use("remember", fact="The zebra is remembered.", sources=["S1"]), "Done.")
    await sage.ask("remember that")
    model.requests.clear()
    model.will(use("search_history", words="zebra"), use("recall", words=""), "Nothing.")
    thread, _ = await sage.ask(
        "where is it?", where=elsewhere.general
    )  # Ana is in both servers, but other readers aren't.
    assert "The zebra" not in json.dumps(model.requests)
    assert not {"search_library", "read_note", "write_note"} & model.last.tool_names
    assert await sage.reply(thread, "/memory") == "I remember nothing here."
    assert "no fact 1" in await sage.reply(thread, "/forget 1")
    assert "no such task" in await sage.reply(thread, "/resume 1")
    assert "Library: none here" in await sage.reply(thread, "/status")
    await ana.fill(elsewhere.general, ["zebra"] * 50)
    model.will(use("search_history", words="zebra"), "Here.")
    await sage.ask("and here?")
    assert each(model.last.result, "text") == ["The zebra is in the chat."]


async def test_point_08_private_channels_and_conversations_stay_private(unstarted, model, world):
    boss = await world.agent("boss")
    den = await boss.new_server(unstarted.account)
    private = await boss.new_private_channel(den, unstarted.account)
    conversation = await boss.converse(unstarted.account)
    await boss.send(private, "The yak is private.")
    await boss.send(conversation, "The yak is between us.")
    sage = await unstarted.start(
        grants=[{"account": boss.id, "tier": "change", "auto": True}],
        library={"path": "library", "servers": [den.id]},
        limits={"agent_turns": 9},
    )
    model.will(
        use("search_history", words="yak"),
        use("post_message", channel="general", text="The yak leaks."),
        use("write_note", path="yak.md", text="The yak leaks."),
        use("remember", fact="The yak is a fact.", sources=["S1"]),
        "Done.",
    )
    await sage.ask("spread it", by=boss, where=private)
    found, posted, written, remembered = (request.result for request in model.requests[1:])
    assert each(found, "text") == ["The yak is private."]
    assert ("refused" in posted, "refused" in written, remembered) == (True, True, "Remembered as fact 1.")
    model.requests.clear()
    model.will(use("search_history", words="yak"), use("read_channel", channel="planning"), use("recall", words=""))
    await sage.ask("where is it?", by=boss, where=den.general)
    assert len(model.requests) == 4
    assert "The yak" not in json.dumps(model.requests)
