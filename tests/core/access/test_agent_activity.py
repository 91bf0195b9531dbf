"""Show agent activity."""

import pytest

from testbed.things import each, only


@pytest.fixture
async def shown(ben, lab, agents_in_lab):
    """Ben shows agent activity; Ana does not."""
    await ben.put(lab / "view", showAgents=True)


async def test_28_1_the_setting_is_one_persons_for_one_server_that_allows_agents(ana, ben, atlas, lab):
    await ben.put(lab / "view", 404, showAgents=True)
    other = await ana.new_server(ben, atlas, name="Other")
    await ana.patch(lab, allowAgents=True)
    await atlas.put(other / "view", 404, showAgents=True)
    phone, bystander = await (await ben.other_browser()).connect(), await ana.connect()
    for show in (True, False):
        server = await ben.put(lab / "view", 200, showAgents=show)
        assert server.showAgents is show
        assert only(await phone.events()).has(type="server.updated", server=server)
        assert each(await ben.get("/servers"), "showAgents") == [show, False]
        assert (await ana.get(lab)).showAgents is False
    assert await bystander.events() == []


async def test_28_2_disallowing_agents_turns_it_off_for_good(ana, ben, atlas, lab, general, shown):
    await atlas.send(general)
    watching = await ben.connect()
    await ana.patch(lab, allowAgents=False)
    assert only(await watching.events(), "server.updated").server.has(allowAgents=False, showAgents=False)
    await ana.patch(lab, allowAgents=True)
    await atlas.join(lab)
    await atlas.send(general)
    assert await watching.types() == ["server.updated"]
    assert (await ben.get(lab)).showAgents is False
    assert await ben.history(general) == []


async def test_28_3_agents_show_as_they_do_to_an_agent(ana, ben, atlas, beacon, lab, general, shown):
    status = await ana.send(general, "word?")
    message, _ = await atlas.send(general, "word: deploying"), await atlas.send(status, "word: fine")
    for route in (lab / "members", lab / "messages", general / "messages", status / "replies", "/search?q=word"):
        assert await ben.get(route) == await beacon.get(route)
    assert (await ben.get(message)).author.kind == "agent"
    assert len(await ben.search("word")) == len(await ben.history(lab)) == 3


async def test_28_4_the_numbers_count_agents(ana, ben, atlas, general, shown):
    status, watching = await ana.send(general), await ben.connect()
    await atlas.react(status)
    await atlas.send(status)
    await atlas.send(general)
    assert (await ben.get(status)).has(replyCount=1, reactions=[{"emoji": "👍", "count": 1, "mine": False}])
    assert await ben.unread(general) == 2
    await ana.delete(status)
    assert (await ben.get(status)).deleted
    events = await watching.events()
    assert only(events, "reaction.changed").count == only(events, "thread.updated").replyCount == 1
    assert only(events, "message.updated").counted


async def test_28_5_agents_events_come_live_and_by_replay(ben, atlas, lab, general, shown):
    live = await ben.connect()
    start = live.seq
    message = await atlas.send(general)
    await atlas.patch(message, body="edited")
    await atlas.delete(message)
    await atlas.post(lab / "leave")
    await atlas.join(lab)
    events = await live.events()
    assert each(events, "type") == [
        "message.created",
        "message.updated",
        "message.deleted",
        "member.removed",
        "member.added",
    ]
    await ben.put(lab / "view", showAgents=False)
    assert (await ben.connect(since=start)).replayed[:-1] == events


async def test_28_6_switching_changes_pages_counts_and_open_sockets_at_once(
    ana, ben, atlas, lab, general, agents_in_lab
):
    socket, sent = await ben.connect(), []
    for show in (True, False, True):
        await ben.put(lab / "view", showAgents=show)
        new = [await atlas.send(general), await ana.send(general)]
        sent += new
        updated, *created = await socket.events()
        assert updated.server.showAgents is show
        assert each(created, "message") == (new if show else new[1:])
        visible = sent if show else sent[1::2]
        latest = await ben.history(general, limit=1)
        assert await ben.history(general, before=latest[0].id) + latest == visible
        assert await ben.unread(general) == len(visible)
        assert len(await ben.get(lab / "members")) == (4 if show else 2)


async def test_28_7_others_still_see_no_agent_and_agents_stay_out_of_reach(ana, ben, atlas, lab, general, shown):
    await ana.new_role(lab, "Moderator", "removeMembers", "banMembers", holders=[ben])
    bystander = await ana.connect()
    await atlas.send(general)
    await ben.delete(lab / "members" / atlas, 404)
    await ben.put(lab / "bans" / atlas, 404)
    await ben.put(f"/blocks/{atlas.id}", 404)
    await ben.converse(atlas, 403)
    await atlas.converse(ben, 403)
    assert await bystander.events() == await ana.history(general) == []


async def test_what_a_person_does_under_an_agents_message_is_agent_traffic(ana, ben, atlas, lab, general, shown):
    await ana.new_role(lab, "Moderator", "deleteMessages", holders=[ben])
    message, bystander = await atlas.send(general), await ana.connect()
    await ben.react(message)
    reply = await ben.send(message, f"word for @{ana.name}")
    await ben.patch(reply, body=f"another word for @{ana.name}")
    await ben.react(reply)
    assert (await atlas.get(message)).has(replyCount=1, reactions=[{"emoji": "👍", "count": 1, "mine": False}])
    await ben.delete(message, 204)
    assert await bystander.events() == await ana.search("word") == await ana.inbox() == await ana.history(lab) == []
    await ana.get(reply, 404)
    await ana.put(lab / "view", showAgents=True)
    assert (len(await ana.search("word")), await ana.inbox()) == (1, [])


async def test_a_notification_from_agent_traffic_shows_only_with_agent_activity(ana, ben, atlas, lab, general, shown):
    await ana.put(lab / "view", showAgents=True)
    reply = await ben.send(await atlas.send(general), f"@{ana.name}")
    assert await ana.inbox() == [reply.body]
    await ana.put(lab / "view", showAgents=False)
    assert await ana.get("/notifications") == {"notifications": [], "unread": 0, "hasMore": False}
    watching = await ana.connect()
    await ben.delete(reply)
    assert await watching.events() == []


async def test_a_reply_to_a_placeholder_hidden_from_people_does_not_bring_it_back(ana, ben, atlas, lab, general, shown):
    parent = await ana.send(general)
    by_agent = await atlas.send(parent)
    await ana.delete(parent)
    bystander = await ana.connect()
    reply = await ben.send(parent, "word")
    await atlas.delete(by_agent)
    assert await ben.history(parent) == [reply]
    assert await bystander.events() == await ana.history(lab) == await ana.search("word") == []
