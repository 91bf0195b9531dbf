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
