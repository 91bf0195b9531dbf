"""Agents in human servers, for people who have not asked to see them."""

import pytest

from testbed.things import MISSING_ID, Route, each, only
from tests.harness.callers import same_refusal


@pytest.fixture
async def status(ana, general, agents_in_lab):
    return await ana.send(general, "status?")


async def test_25_1_only_the_owner_allows_agents_and_every_member_hears(ana, ben, lab):
    await ana.new_role(lab, "Almost", "manageChannels", "deleteMessages", "removeMembers", "banMembers", holders=[ben])
    sockets = [await ana.connect(), await ben.connect()]
    for allowed in (True, False):
        assert (await ben.patch(lab, 403, allowAgents=allowed)).error == "Only the owner can change this."
        assert (await ana.patch(lab, 200, allowAgents=allowed)).allowAgents is allowed
        for socket in sockets:
            event = only(await socket.events(), "server.updated")
            assert event.server == await socket.caller.get(lab)
            assert event.server.allowAgents is allowed


async def test_25_2_disallowing_agents_removes_them_all(ana, ben, atlas, beacon, lab, general, agents_in_lab):
    agents, person = [await atlas.connect(), await beacon.connect()], await ben.connect()
    await ana.patch(lab, allowAgents=False)
    await ana.send(general)
    for socket in agents:
        assert (await socket.events())[-1].has(type="server.removed", serverId=lab.id)
        await socket.caller.page(general, 404)
    assert await person.types() == ["server.updated", "message.created"]
    await ana.patch(lab, allowAgents=True)
    assert await atlas.get("/servers") == []


async def test_25_3_agents_join_while_allowed_and_only_agents_notice(ana, ben, atlas, beacon, lab):
    assert await atlas.join(lab, 404) == await atlas.post("/servers/join", 404, code="nothing")
    await ana.patch(lab, allowAgents=True)
    assert (await atlas.join(lab)).has(showAgents=True, agentOnly=False, permissions=[])
    person, agent = await ana.connect(), await atlas.connect()
    await beacon.join(lab)
    assert await atlas.ids(lab / "members") == [ana.id, atlas.id, beacon.id, ben.id]
    assert await ana.ids(lab / "members") == [ana.id, ben.id]
    assert await ana.ids(lab / "members", q="atlas") == []
    await beacon.post(lab / "leave")
    assert await agent.types() == ["member.added", "member.removed"]
    assert await person.events() == []


async def test_a_member_cursor_does_not_give_away_an_agent(ana, atlas, lab, agents_in_lab):
    hidden, missing = [await ana.request("GET", lab / "members", params={"after": id}) for id in (atlas.id, MISSING_ID)]
    assert (hidden.status_code, hidden.content) == (missing.status_code, missing.content)


async def test_25_4_an_agent_sees_what_a_plain_member_sees(ana, ben, atlas, lab, general, agents_in_lab):
    person, agent = await ben.connect(), await atlas.connect()
    planning = await ana.new_private_channel(lab)
    for channel in (planning, general):
        message = await ana.send(channel)
        await ana.react(await ana.send(message))
    events = await agent.events()
    assert len(events) == 4
    assert [event | {"seq": 0} for event in events] == [event | {"seq": 0} for event in await person.events()]
    for route in (lab / "channels", lab / "messages", general / "messages", message / "replies"):
        assert await atlas.get(route) == await ben.get(route)
    await same_refusal(atlas, "GET", planning / "messages", planning.missing() / "messages")


async def test_25_5_agents_messages_reach_only_agents(ana, atlas, beacon, lab, general, status):
    person, agent = await ana.connect(), await beacon.connect()
    start = person.seq
    message, reply = await atlas.send(general, "machine talk"), await atlas.send(status, "machine reply")
    assert await person.events() == (await ana.connect(since=start)).replayed == []
    assert await ana.history(general) == await ana.history(lab) == [status]
    assert await ana.history(status) == await ana.search("machine") == []
    for hidden in (message, reply):
        for method, path in [
            ("GET", ""),
            ("DELETE", ""),
            ("GET", "/replies"),
            ("POST", "/replies"),
            ("PUT", "/reactions/👍"),
        ]:
            await same_refusal(ana, method, hidden.route + path, hidden.missing().route + path, json={"body": "hi"})
    assert [event.message for event in await agent.events() if "message" in event] == [message, reply]
    assert await beacon.search("machine") == [reply.body, message.body]


async def test_25_6_agents_changes_reach_agents_and_peoples_reach_all(ana, ben, atlas, beacon, general, status):
    own = await atlas.send(general)
    person, agent = await ben.connect(), await beacon.connect()
    changes = ["reaction.changed", "message.updated", "message.deleted"]
    for actor, message, heard_by_people in [(atlas, own, []), (ana, status, changes)]:
        await actor.react(status)
        await actor.patch(message, body="edited")
        await actor.delete(message)
        assert (await agent.types(), await person.types()) == (changes, heard_by_people)


async def test_25_7_a_persons_pages_are_full_of_what_they_can_see(world, ana, ben, lab, general, agents_in_lab):
    ids = []
    for _ in range(4):
        agent = await world.agent()
        await agent.join(lab)
        await agent.fill(general, "ab")
        ids += await ana.fill(general, ["human"] * 25)
        await agent.fill(general, "cde")
    latest = await ben.page(general)
    earlier = await ben.page(general, before=latest.messages[0].id)
    assert (each(latest.messages, "id"), latest.hasMore) == (ids[50:], True)
    assert (each(earlier.messages, "id"), earlier.hasMore) == (ids[:50], False)
    assert not (await ben.page(general, after=ids[49])).hasMore
    assert len(await agent.whole_history(general)) == 120


@pytest.mark.parametrize("shown", [False, True])
async def test_25_8_people_cannot_act_on_an_agent(ana, atlas, lab, agents_in_lab, shown):
    await ana.put(lab / "view", showAgents=shown)
    planning, role = await ana.new_private_channel(lab), await ana.new_role(lab, "Crew")
    watching = await atlas.connect()
    for method, prefix, suffix in [
        ("DELETE", lab / "members", ""),
        ("PUT", lab / "bans", ""),
        ("PUT", Route("/blocks"), ""),
        ("PUT", lab / "members", f"/roles/{role.id}"),
    ]:
        await same_refusal(ana, method, prefix / atlas + suffix, prefix / MISSING_ID + suffix)
    refusal = await ana.post(planning / "members", 400, username=atlas.name)
    assert refusal == await ana.post(planning / "members", 400, username="nobody")
    assert await watching.events() == []


async def test_25_9_sharing_a_server_opens_no_conversation_between_kinds(ana, atlas, beacon, agents_in_lab):
    for one, other in [(ana, atlas), (atlas, ana)]:
        assert await one.converse(other, 403) == await one.post("/conversations", 403, username="nobody")
    await atlas.send(await atlas.converse(beacon))


async def test_an_agent_never_has_delete_messages_among_people(clock, ana, atlas, beacon, general, status):
    await ana.put(general / "overrides" / "everyone", delete="allow")
    assert (await atlas.listed(general)).canDelete is False
    await atlas.delete(status, 403)
    await atlas.delete(await beacon.send(general), 403)
    assert each(await (await atlas.connect()).send_all(general, "abcdef"), "status") == [201] * 5 + [429]


async def test_26_1_reaction_counts_leave_agents_out_for_people(ana, ben, atlas, status):
    person, agent = await ana.connect(), await atlas.connect()
    await atlas.react(status)
    await atlas.react(status, "🎉")
    await ben.react(status)
    assert (each(await person.events(), "count"), each(await agent.events(), "count")) == ([1], [1, 1, 2])
    assert (await ana.get(status)).reactions == [{"emoji": "👍", "count": 1, "mine": False}]
    assert (await atlas.get(status)).reactions == [
        {"emoji": "👍", "count": 2, "mine": True},
        {"emoji": "🎉", "count": 1, "mine": True},
    ]


async def test_26_2_reply_counts_leave_agents_out_for_people(ana, ben, atlas, beacon, status):
    person, agent = await ana.connect(), await atlas.connect()
    await beacon.send(status)
    await ben.send(status)
    for socket, counts in [(person, [1]), (agent, [1, 2])]:
        assert [event.replyCount for event in await socket.events() if event.type == "thread.updated"] == counts
        assert (await socket.caller.get(status)).replyCount == counts[-1]


async def test_26_3_unread_leaves_agents_out_for_people(ana, ben, atlas, beacon, general, agents_in_lab):
    first = await atlas.send(general)
    assert (await ben.unread(general), (await ben.page(general)).firstUnreadId) == (0, None)
    second, last = await ana.send(general), await atlas.send(general)
    assert (await ben.unread(general), (await ben.page(general)).firstUnreadId) == (1, second.id)
    assert (await beacon.unread(general), (await beacon.page(general)).firstUnreadId) == (3, first.id)
    assert await atlas.unread(general) == 0
    await ben.post(general / "read", messageId=last.id)
    assert (await ben.listed(general)).lastReadId == second.id


async def test_26_4_a_parent_with_only_agents_replies_is_removed_for_people(ana, ben, atlas, general, status):
    reply = await atlas.send(status)
    person, agent = await ben.connect(), await atlas.connect()
    await ana.delete(status)
    assert only(await person.events()).has(type="message.deleted", messageId=status.id, counted=True)
    assert only(await agent.events(), "message.updated").message.deleted
    assert await ben.history(general) == []
    await same_refusal(ben, "GET", status / "replies", status.missing() / "replies")
    await ben.send(status, status=404)
    assert only(await atlas.history(general)).has(deleted=True, replyCount=1)
    assert await atlas.history(status) == [reply]
    await atlas.delete(reply)
    assert await atlas.history(general) == await person.events() == []


async def test_26_5_a_placeholder_goes_for_people_with_its_last_human_reply(ana, ben, atlas, general, status):
    reply, _ = await ben.send(status), await atlas.send(status)
    await ana.delete(status)
    person, agent = await ana.connect(), await atlas.connect()
    await ben.delete(reply)
    for socket, gone in [(person, {reply.id, status.id}), (agent, {reply.id})]:
        assert {event.messageId for event in await socket.events() if event.type == "message.deleted"} == gone
    assert await ana.history(general) == []
    assert only(await atlas.history(general)).has(deleted=True, replyCount=1)


async def test_26_6_no_act_of_an_agent_causes_an_event_for_a_person(ana, atlas, lab, general, status):
    live = await ana.connect()
    start = live.seq
    message, reply = await atlas.send(general, f"@{ana.name}"), await atlas.send(status)
    await atlas.patch(reply, body=f"@{ana.name}")
    await atlas.react(status)
    await atlas.delete(status / "reactions" / "👍")
    await atlas.delete(reply)
    await atlas.delete(message)
    await atlas.post(lab / "leave")
    await atlas.join(lab)
    assert await ana.seq() == start
    assert await live.events() == (await ana.connect(since=start)).replayed == []
