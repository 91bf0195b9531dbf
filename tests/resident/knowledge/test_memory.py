from testbed.scripted_model import use
from testbed.things import each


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
