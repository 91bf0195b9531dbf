from testbed.things import MISSING_ID, each, only
from tests.harness.callers import same_refusal
from tests.harness.world import together

ALL_PERMISSIONS = ["manageChannels", "deleteMessages", "removeMembers", "banMembers"]


async def test_06_1_whoever_creates_a_server_owns_it(ana):
    watching = await ana.connect()
    server = await ana.post("/servers", 201, name=f"  {'🦊' * 50}\n")
    assert server == {
        "id": server.id,
        "name": "🦊" * 50,
        "ownerId": ana.id,
        "agentOnly": False,
        "allowAgents": False,
        "showAgents": False,
        "permissions": ALL_PERMISSIONS,
    }
    assert await ana.get("/servers") == [server] == [await ana.get(server)]
    assert await ana.get(server / "members") == [{**ana.account, "owner": True, "roleIds": []}]
    assert only(await watching.events(), "server.added").has(serverId=server.id, server=server)


async def test_06_2_an_empty_or_long_name_is_refused(ana):
    for name in ["", " \u2003 ", "x" * 51]:
        await ana.post("/servers", 400, name=name)
    assert await ana.get("/servers") == []


async def test_06_3_every_member_sees_the_same_invite_code(ana, ben, lab):
    assert await ana.get(lab / "invite") == await ben.get(lab / "invite") == {"code": lab.code}
    assert (await ana.new_server()).code != lab.code


async def test_06_4_the_invite_code_joins_once(ana, cyd, lab):
    owner, newcomer = await ana.connect(), await cyd.connect()
    joined = await cyd.join(lab)
    assert joined.has(id=lab.id, permissions=[])
    assert await cyd.get("/servers") == [joined]
    assert only(await newcomer.events(), "server.added").server == joined
    assert await cyd.join(lab) == joined
    assert await newcomer.events() == []
    assert await owner.types() == ["member.added"]


async def test_06_5_an_unknown_code_joins_nothing(cyd, lab):
    for code in ["nothing", lab.code[:-1], f"{lab.code}a", "%"]:
        assert (await cyd.post("/servers/join", 404, code=code)).error == "That invite code doesn't work."
    assert await cyd.get("/servers") == []


async def test_06_6_servers_are_listed_in_the_order_joined(ana, ben):
    first, second, _ = [await ana.new_server(name=name) for name in "ABC"]
    await ben.join(second)
    own = await ben.new_server()
    await ben.join(first)
    assert await ben.ids("/servers") == [second.id, own.id, first.id]
    await ben.post(second / "leave")
    await ben.join(second)
    assert await ben.ids("/servers") == [own.id, first.id, second.id]


async def test_06_9_an_outsider_can_neither_read_nor_send(ana, cyd, lab, general):
    await same_refusal(cyd, "GET", lab / "messages", lab.missing() / "messages")
    await cyd.send(general, status=404)
    assert await ana.history(lab) == []


async def test_an_invite_code_works_as_people_paste_it(cyd, lab):
    link = f"https://chat.example/invite/{lab.code}"
    for code in [f" {lab.code}\n", lab.code.upper(), lab.code.lower(), link, f" {link}/?from=mail "]:
        assert (await cyd.post("/servers/join", 200, code=code)).id == lab.id


async def test_joining_many_times_at_once_adds_one_member(ana, cyd, lab):
    watching = await ana.connect()
    await together(*(cyd.join(lab) for _ in range(5)))
    assert await watching.types() == ["member.added"]


async def test_the_owner_replaces_a_leaked_invite_code(ana, ben, cyd, lab):
    watching = await ben.connect()
    await ben.post(lab / "invite", 403)
    invite = await ana.post(lab / "invite")
    assert invite.code != lab.code
    assert await ben.get(lab / "invite") == invite
    assert only(await watching.events()).has(type="invite.updated", serverId=lab.id)
    await cyd.join(lab, 404)
    await cyd.post("/servers/join", 200, code=invite.code)


async def test_the_owner_renames_a_server(ana, ben, lab):
    owner, member = await ana.connect(), await ben.connect()
    await ben.patch(lab, 403, name="Mine")
    await ana.patch(lab, 400, name=" ")
    renamed = await ana.patch(lab, 200, name=" Studio ")
    assert renamed.name == "Studio"
    assert only(await owner.events(), "server.updated").server == renamed
    assert only(await member.events(), "server.updated").server == await ben.get(lab) == renamed | {"permissions": []}


async def test_handing_over_moves_every_power_of_the_owner(ana, ben, lab, general):
    planning = await ana.new_private_channel(lab)
    old, new = await ana.connect(), await ben.connect()
    handed = await ana.patch(lab, 200, ownerId=ben.id)
    assert handed.has(ownerId=ben.id, permissions=[])
    events = await new.events()
    assert await ben.get(lab) == handed | {"permissions": ALL_PERMISSIONS}
    assert [event.server for event in events if event.type == "server.updated"][-1] == await ben.get(lab)
    assert only(events, "channel.added").channel.id == planning.id
    assert {event.member.id: event.member.owner for event in events if "member" in event} == {
        ana.id: False,
        ben.id: True,
    }
    assert only(await old.events(), "channel.removed").channelId == planning.id
    await ben.send(planning, "the owner's now")
    assert await old.events() == []
    assert await ana.ids(lab / "channels") == [general.id]
    await ana.patch(lab, 403, ownerId=ana.id)
    await ben.post(lab / "leave", 403)
    await ana.post(lab / "leave", 204)


async def test_a_server_is_handed_only_to_a_member_of_the_owners_kind(ana, cyd, atlas, lab, agents_in_lab):
    await ana.put(lab / "view", showAgents=True)
    answers = [
        await ana.request("PATCH", lab, json={"ownerId": id, "name": "X"}) for id in (cyd.id, atlas.id, MISSING_ID)
    ]
    [(status, _)] = {(answer.status_code, answer.content) for answer in answers}
    assert status in (400, 404)
    assert (await ana.get(lab)).has(ownerId=ana.id, name="Lab")


async def test_a_deleted_server_is_gone_everywhere(ana, ben, cyd, lab, general):
    message = await ana.send(general, f"doomed @{ben.name}")
    sockets = [await ana.connect(), await ben.connect()]
    await ben.delete(lab, 403)
    await ana.delete(lab, 204)
    for socket in sockets:
        person = socket.caller
        assert only(await socket.events(), "server.removed").serverId == lab.id
        assert await person.get("/servers") == await person.get("/channels") == await person.search("doomed") == []
        await same_refusal(person, "GET", lab, lab.missing())
        await person.get(message, 404)
        await person.send(general, status=404)
    assert await ben.get("/notifications") == {"notifications": [], "unread": 0, "hasMore": False}
    await cyd.join(lab, 404)
    await ana.converse(ben, 403)


async def test_catching_up_on_a_server_gives_all_that_the_viewer_can_see(ana, ben, lab, general):
    releases, planning = await ana.new_channel(lab), await ana.new_private_channel(lab)
    first = await ana.send(general, "one")
    for place, body in [(releases, "two"), (planning, "secret"), (first, "three"), (general, "four")]:
        await ana.send(place, body)
    page = await ben.page(lab, after=first.id, limit=2)
    assert (each(page.messages, "body"), page.hasMore) == (["two", "three"], True)
    page = await ben.page(lab, after=page.messages[-1].id, limit=2)
    assert (each(page.messages, "body"), page.hasMore) == (["four"], False)
    assert await ana.bodies(lab, after=0) == ["one", "two", "secret", "three", "four"]


async def test_an_invite_names_its_server_to_anyone(world, ana, lab, hive):
    assert await world.visitor.get(f"/invites/{lab.code.upper()}") == {"serverName": "Lab"}
    await ana.post(lab / "invite")
    await same_refusal(world.visitor, "GET", f"/invites/{hive.code}", f"/invites/{lab.code}")
