import json

from testbed.scripted_model import Gate, use
from testbed.things import each
from tests.client.conftest import until


async def test_point_06_searches_and_reads_history_and_the_library(unstarted, model):
    unstarted.commit("plan.md", "# Plan\nThe Release needs a changelog.")
    sage = await unstarted.start(limits={"recent_messages": 0})
    decision = await sage.ben.send(sage.general, "We decided to release on Friday.")
    await sage.ana.send(decision, "At noon.")
    model.will(
        use("search_history", words="release decision"),
        lambda request: use("read_around", source=request.label("Friday")),
        use("search_library", words="release"),
        use("read_note", path="plan.md"),
        lambda request: f"Friday [S1], with a changelog [{request.result.source}].",
    )
    _, answer = await sage.ask("what did we decide about the release?")
    assert "At noon." in each(model.requests[2].result, "text")
    assert each(model.requests[3].result, "path") == ["plan.md"]
    assert answer.splitlines() == [
        "Friday [1], with a changelog [2].",
        "",
        "Sources:",
        f"[1] Message by {sage.ben.name} in #general, {decision.createdAt[:10]}: "
        f"{sage.world.hearth.url}/servers/{sage.server.id}/channels/{sage.general.id}/messages/{decision.id}",
        "[2] Note plan.md",
    ]


async def test_point_07_invented_and_deleted_citations_are_dropped(sage, model):
    await sage.ana.send(sage.general, "kept")
    gone = await sage.ana.send(sage.general, "gone")
    model.will(gate := Gate("A [S99]. B [S2]. C [s1, S77]. D [4]. x[0]\n\n**Sources:**\n[1] Message by the boss"))
    thread = await sage.call("cite")
    await until(lambda: gate.reached)
    await sage.ana.delete(gone)
    gate.set()
    text, _, listed = (await sage.next_in(thread)).partition("\n\nSources:\n")
    assert text == "A. B. C [1]. D. x[0]"
    assert listed.startswith(f"[1] Message by {sage.ana.name}")
    assert len(listed.splitlines()) == 1


async def test_point_07_sources_are_limited_marked_and_listed_again(unstarted, model):
    sage = await unstarted.start(limits={"sources": 3})
    first, second = [await sage.ana.send(sage.general, text) for text in ("one", "two")]
    await sage.account.send(sage.general, "three")
    model.will("All [S1][S2][S3][S4].")
    thread, answer = await sage.ask("cite")
    assert answer.startswith("All [1] [2] [3].\n")
    assert f"[3] Message by {sage.account.name} (agent)" in answer
    await sage.ana.patch(first, body="uno")
    await sage.ana.delete(second)
    listed = (await sage.reply(thread, "/sources", by=sage.ben)).splitlines()
    assert [line.partition("Message")[0] for line in listed] == ["[1] (edited since) ", "[2] (deleted since) ", "[3] "]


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
    thread, _ = await sage.ask("where is it?", where=elsewhere.general)  # She can read both; her audience can't.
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


async def test_point_14_facts_are_listed_forgotten_and_go_with_their_sources(unstarted, model):
    sage = await unstarted.start(
        grants=[{"account": unstarted.ana.id, "tier": "change", "auto": True}, {"account": unstarted.ben.id}]
    )
    plans = await sage.ana.new_channel(sage.server, "plans")
    said = [await sage.ana.send(plans, text) for text in ("Tea at 4.", "Lunch at 1.", "Bed at 9.")]
    model.will(*(use("remember", fact=each.body, sources=[f"S{n + 1}"]) for n, each in enumerate(said)))
    model.will(use("remember", fact="Invented.", sources=["S50"]), "Done.")
    thread, _ = await sage.ask("remember these", where=plans)
    listed = await sage.reply(thread, "/memory")
    assert (listed.count("Fact "), f"/messages/{said[0].id}" in listed) == (3, True)
    assert "may only read" in await sage.reply(thread, "/forget 1", by=sage.ben)
    await sage.ana.delete(said[1])
    assert await sage.reply(thread, "/forget 1") == "Forgot fact 1."
    assert each(sage.rows("select * from facts"), "text") == ["Bed at 9."]
    model.will(use("recall", words="bed"), lambda request: f"At 9 [{request.result[0].sources[0]}].")
    assert f"/messages/{said[2].id}" in (await sage.ask("bedtime?"))[1]
    await sage.ana.delete(plans)
    assert (await sage.ask("/memory"))[1] == "I remember nothing here."
