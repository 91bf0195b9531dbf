from tests.resident.conftest import busy


async def test_point_13_people_take_turns_at_the_model(unstarted, model):
    sage = await unstarted.start(limits={"calls_at_once": 1, "recent_messages": 0})
    _, gate = await busy(sage)
    threads = [await sage.call("more", by=person) for person in (sage.ana, sage.ana, sage.ben)]
    await sage.caught_up()
    gate.set()
    for thread in threads:
        await sage.next_in(thread)
    assert [sage.ben.name in request.prompt for request in model.requests] == [False, True, False, False]


async def test_point_13_spending_is_capped_for_each_and_for_all(unstarted, model):
    sage = await unstarted.start(limits={"dollars_per_day": 0.003})  # A call costs 0.002.
    answers = [(await sage.ask("go", by=person))[1] for person in (sage.ana, sage.ana, sage.ben, sage.ben)]
    assert ("your share" in answers[1], "reached my spending cap" in answers[3]) == (True, True)
    assert len(model.requests) == 2
