from datetime import datetime

import pytest
import trio

from hearth.core.ids import id_at
from testbed.postgres import sql
from tests.core.search.examples import EXAMPLES
from tests.harness.world import open_world


async def find(caller, q, **query):
    return [found.message.body for found in (await caller.get("/search/words", q=q, **query)).results]


@pytest.mark.parametrize("encoding", ["UTF8", "SQL_ASCII"])
async def test_words_are_found_as_people_type_them_in_any_database(postgres, launch, encoding):
    url = postgres.new_database(f"TEMPLATE template0 ENCODING '{encoding}' LOCALE_PROVIDER libc LOCALE 'C'")

    async def check(ana):
        for body, (finding, missing) in EXAMPLES.items():
            for q in finding + missing:
                assert (body in await find(ana, q)) == (q in finding), q

    async with open_world(launch(url)) as world:
        ana = await world.person("ana")
        await ana.fill((await ana.new_server()).general, list(EXAMPLES))
        await check(ana)
        launch(url)  # A node that starts indexes all that is waiting.
        indexed = "select from word_segments having max(last_id) = (select max(id) from messages)"
        while not sql(url, indexed):  # noqa: ASYNC110 - another process does the work
            await trio.sleep(0.05)
        await check(ana)


async def test_pages_hold_50_and_hidden_messages_never_make_more(ana, ben, lab, general):
    await ana.send(await ana.new_private_channel(lab), "note hidden")
    bodies = [f"note {n}" for n in range(50)]
    await ana.fill(general, bodies)
    page = await ben.get("/search/words", q="note")
    assert ([found.message.body for found in page.results], page.hasMore) == (bodies[::-1], False)
    assert page.results == await ben.get("/search", q="note")
    assert (await ana.get("/search/words", q="note")).hasMore
    assert await find(ana, "note", before=page.results[-1].message.id) == ["note hidden"]


async def test_filters_choose_authors_and_places(ana, ben, lab, general):
    await ana.send(general, "plan a")
    await ben.send(await ben.send(general, "plan b"), "a reply")
    await ben.send(await ana.new_private_channel(lab, ben), "plan c")
    await ben.send(await ben.converse(ana), "plan d")
    assert await find(ana, f"plan FROM:@{ben.name.upper()}") == ["plan d", "plan c", "plan b"]
    assert await find(ana, f"from: {ana.name}") == await find(ana, "from:me") == ["plan a"]
    assert await find(ana, f"in:#General from:{ben.name}") == ["a reply", "plan b"]
    assert await find(ana, f"in:@{ben.name}") == ["plan d"]
    assert await find(ana, f"plan in:general in:@{ben.name} from:me from:{ben.name}") == ["plan d", "plan b", "plan a"]
    assert await find(ana, "plan", serverId=lab.id) == ["plan c", "plan b", "plan a"]


async def test_what_is_hidden_is_answered_as_what_is_missing(world, ana, ben, cyd, lab, general):
    agent = await world.agent()
    await ana.patch(lab, allowAgents=True)
    await agent.join(lab)
    await cyd.join(lab)
    await agent.send(general, "secret of an agent")
    private = await ana.new_private_channel(lab)
    await ana.send(private, "secret of a channel")
    await ana.send(await ana.converse(cyd), "secret of two")
    await cyd.send(general, "secret of the blocked")
    await ben.put(f"/blocks/{cyd.id}")
    for q in ["secret", f"from:{agent.name}", "from:nobody", f"in:{private.name}", "in:nowhere", f"in:@{cyd.name}"]:
        assert await ben.get("/search/words", q=q) == {"results": [], "hasMore": False}, q
    await ben.put(lab / "view", showAgents=True)
    assert await find(ben, f"from:{agent.name}") == ["secret of an agent"]
    elsewhere = await agent.new_token(serverIds=[(await agent.new_server()).id])
    assert await find(elsewhere, "secret") == await find(elsewhere, "secret", serverId=lab.id) == []


async def test_dates_leave_their_own_day_out_in_the_zone_given(postgres, launch):
    url = postgres.new_database()
    async with open_world(launch(url)) as world:
        ana = await world.person("ana")
        server = await ana.new_server()
        first, second, third = times = ["2020-03-07T23:59:59.999999Z", "2020-03-08T00:00Z", "2020-03-09T04:00Z"]
        for time in times:  # As a bulk import would.
            values = id_at(datetime.fromisoformat(time)), server.id, server.general.id, ana.id, False, time
            sql(
                url, f"insert into messages (id, server_id, channel_id, author_id, agent_traffic, body) values {values}"
            )
        assert await find(ana, "before:2020-03-08") == [first]
        assert await find(ana, "after:2020-03-07") == [third, second]
        assert await find(ana, "after:2020/3/7 before:2020-03-09") == [second]
        # That day had 23 hours there.
        assert await find(ana, "after:2020-03-08", tz="America/New_York") == [third]
        assert await find(ana, "before:2020-03-08", tz="America/New_York") == [second, first]
        assert await find(ana, "before:0001-01-01", tz="Asia/Calcutta") == await find(ana, "after:9999-01-01") == []


async def test_a_bad_search_gets_one_sentence(ana):
    async def error(**query):
        return (await ana.get("/search/words", 400, **query)).error

    for q in ["", "  ", "\u200b", "a" * 201, "\ufdfa" * 200]:
        assert await error(q=q) == "Search for 1 to 200 characters."
    for date in ["soon", "2026-02-30", "01/02/2026", "9999-12-31"]:
        assert await error(q=f"after:{date}") == "Write a real date as year-month-day, as in after:2026-01-31."
    for tz in ["Mars/Olympus", "America", "", "a" * 300]:
        assert await error(q="after:2026-01-01", tz=tz) == "Give tz as the name of a time zone, such as Europe/Paris."
    assert await error(q="plan from:") == "Finish the “from:” filter, as in from:ana."
