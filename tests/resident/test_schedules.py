from datetime import UTC, datetime

from hearth.client import Client
from hearth.resident.policy.profile import Schedule
from hearth.resident.schedules import can_read
from testbed.things import each
from tests.client.conftest import until
from tests.harness.world import PASSWORD


def schedule(sage, **fields):
    about = {"name": "watch", "owner": sage.ben.id, "channel": sage.general.id, "prompt": "Report the news."}
    return about | {"cron": "* * * * * *", "timezone": "UTC"} | fields


def rss(*titles):
    items = "".join(f"<item><title>{each}</title><link>https://example.org/{each}</link></item>" for each in titles)
    return f'<rss version="2.0"><channel><title>News</title>{items}</channel></rss>'


async def outcome(sage, words):
    await until(lambda: any(words in run.outcome for run in sage.rows("select * from runs order by id desc limit 1")))


async def test_point_15_a_feed_costs_a_model_call_only_for_new_items(unstarted, model):
    model.pages["/feed"] = rss()
    sage = await unstarted.start(schedules=[schedule(unstarted, feed=f"{model.url}/feed")])
    await until(lambda: model.fetches["/feed"] >= 2)
    assert (model.requests, await sage.said(sage.general)) == ([], [])
    model.will("Out now [S1].")
    model.pages["/feed"] = rss("v2")
    assert await sage.next_in(sage.general) == "Out now [1].\n\nSources:\n[1] Feed item v2: https://example.org/v2"
    assert (list(model.last.material), model.last.asked) == (["new_feed_items"], ["Report the news."])
    await outcome(sage, "nothing new")
    [post] = await sage.said(sage.general)
    assert "Feed item v2" in await sage.reply(post, "/sources")
    model.pages["/feed"] = rss("v3" * 1_000_000)
    await outcome(sage, "over 2,000,000 bytes")
    assert "Schedule watch was skipped" in await sage.reply(post, "/status")
    assert len(model.requests) == 1


async def test_point_15_a_schedule_rechecks_its_condition_and_its_owner(unstarted, model):
    sage = await unstarted.start(schedules=[schedule(unstarted, when="new_messages")])
    await outcome(sage, "nothing new")
    await sage.ana.send(sage.general, "News!")
    await sage.next_in(sage.general)
    await sage.ben.post(sage.server / "leave")
    await outcome(sage, "owner can't read")
    sage.configure(grants=[])
    await outcome(sage, "no grant")
    assert len(model.requests) == 1


async def test_an_owner_can_read_exactly_the_channels_that_hearth_shows_them(world):
    ana, ben, cat, dan = people = [await world.person(name) for name in ("ana", "ben", "cat", "dan")]
    server = await ana.new_server(ben, cat, dan)
    private = await ana.new_private_channel(server, ben)
    await ana.put(private / "roles" / await ana.new_role(server, "in", holders=[cat]), 204)
    await ana.new_role(server, "out", holders=[dan])
    shown = {person.id: set(each(await person.get(server / "channels"), "id")) for person in people}
    assert [private.id in ids for ids in shown.values()] == [True, True, True, False]
    async with Client.without_token(world.hearth.url) as client:
        await client.sign_in(ana.name, PASSWORD)
        channels, members = await client.channels(), await client.members(server.id)
        assert {m.id: {c.id for c in channels if await can_read(client, m, c)} for m in members} == shown


def test_point_15_a_schedule_keeps_its_local_time_across_daylight_saving():
    daily = Schedule(name="a", owner=1, channel=1, cron="0 9 * * *", timezone="europe/paris", prompt="a")
    noons = [datetime(2027, 3, day, 12, tzinfo=UTC).timestamp() for day in (26, 27)]
    assert [daily.next_after(noon).astimezone(UTC).hour for noon in noons] == [8, 7]


async def test_point_17_models_fall_back_unless_a_schedule_demands_the_first(unstarted, model):
    model.failing["best"] = 401
    sage = await unstarted.start(models=[unstarted.model_named("best"), unstarted.model_named("spare")])
    assert (await sage.ask("go"))[1] == "Unscripted."
    sage.configure(schedules=[schedule(sage, first_model_only=True)])
    assert "The model best failed" in await sage.next_in(sage.general)
    assert each(model.requests, "model")[:3] == ["best", "spare", "best"]
    assert each(model.requests, "model").count("spare") == 1
