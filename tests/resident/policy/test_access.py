from testbed.scripted_model import Gate, use
from tests.client.conftest import until


async def test_point_09_without_a_grant_nobody_starts_model_work(unstarted, model):
    ana, ben = unstarted.ana, unstarted.ben
    sage = await unstarted.start(grants=[{"account": ana.id, "until": "2020-01-01"}])
    assert f"add account {ben.id} " in (await sage.ask("hi", by=ben))[1]
    assert "ended on 2020-01-01" in (await sage.ask("help me"))[1]
    assert model.requests == []
    sage.configure(grants=[{"account": ben.id, "until": "2999-01-01"}])
    await sage.ask("help me", by=ben)
    assert not {"write_note", "remember", "post_message"} & model.last.tool_names
    sage.configure(grants=[{"account": ben.id, "untill": "2020-01-01"}])
    assert "profile has a mistake" in (await sage.ask("help me", by=ben))[1]


async def test_point_09_a_grant_that_ends_stops_the_next_tool_call(sage, model):
    model.will(gate := Gate(use("read_channel", channel="general")))
    await sage.ana.send(sage.general, "unread")
    sage.configure(limits={"recent_messages": 0})
    thread = await sage.call("read it")
    await until(lambda: gate.reached)
    sage.configure(grants=[])
    gate.set()
    assert "You have no grant" in await sage.next_in(thread)
    assert (len(model.requests), sage.rows("select * from sources")) == (1, [])
