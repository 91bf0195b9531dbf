import pytest

from testbed.things import MISSING_ID, each, only
from tests.harness.callers import same_refusal


@pytest.fixture(params=["leaves", "is removed", "is banned"])
async def depart(request, ana, ben, lab):
    """Ends Ben's membership, in each of the ways that it can end."""

    async def depart():
        match request.param:
            case "leaves":
                await ben.post(lab / "leave", 204)
            case "is removed":
                await ana.delete(lab / "members" / ben, 204)
            case "is banned":
                await ana.put(lab / "bans" / ben, 204)
                await ana.delete(lab / "bans" / ben, 204)

    return depart


async def test_09_1_members_are_listed_alphabetically_with_the_owner_marked(world, ben):
    zed, abe, cat = [await world.person(name) for name in ("Zed", "abe", "Cat")]
    server = await ben.new_server(zed, cat, abe)
    members = await zed.get(server / "members")
    assert [(member.username, member.owner) for member in members] == [
        (abe.name, False),
        (ben.name, True),
        (cat.name, False),
        (zed.name, False),
    ]
    assert await zed.ids(server / "members", limit=2) == [abe.id, ben.id]
    assert await zed.ids(server / "members", limit=1, after=ben.id) == [cat.id]
    assert await zed.ids(server / "members", limit=2, after=zed.id) == []
    assert await zed.ids(server / "members", q="cA") == [cat.id]
    for no_prefix in ("at", "%", "_"):
        assert await zed.ids(server / "members", q=no_prefix) == []


async def test_09_2_the_member_list_changes_live(ana, ben, cyd, lab):
    watching = await ben.connect()
    await cyd.join(lab)
    await cyd.post(lab / "leave")
    await cyd.join(lab)
    await ana.delete(lab / "members" / cyd)
    events = await watching.events()
    assert each(events, "type") == ["member.added", "member.removed"] * 2
    assert events[0].has(serverId=lab.id, member={**cyd.account, "owner": False, "roleIds": []})
    assert events[1].has(serverId=lab.id, accountId=cyd.id)
    assert events[3].accountId == cyd.id


async def test_09_3_a_member_leaves(ana, ben, lab):
    own = await ben.new_server()
    await ben.post(lab / "leave", 204)
    assert await ben.ids("/servers") == [own.id]
    assert await ana.ids(lab / "members") == [ana.id]


async def test_09_4_the_owner_cannot_leave(ana, lab):
    assert (await ana.post(lab / "leave", 403)).error == "Owners can't leave their own server."
    assert await ana.ids("/servers") == [lab.id]


async def test_09_6_every_browser_loses_the_server_and_hears_no_more(ana, ben, lab, general, depart):
    planning = await ana.new_private_channel(lab, ben)
    sockets = [await ben.connect(), await (await ben.other_browser()).connect()]
    await depart()
    for channel in (general, planning, await ana.new_channel(lab)):
        await ana.send(channel, f"too late @{ben.name}")
    for socket in sockets:
        assert (await socket.events())[-1].has(type="server.removed", serverId=lab.id)


async def test_09_7_a_former_member_finds_nothing(ben, lab, general, depart):
    message = await ben.send(general)
    await depart()
    await same_refusal(ben, "GET", lab / "channels", lab.missing() / "channels")
    await same_refusal(ben, "GET", general / "messages", general.missing() / "messages")
    await ben.send(general, status=404)
    await ben.get(message, 404)
    await ben.patch(message, 404, body="still mine")
    await ben.delete(message, 404)


async def test_13_9_rejoining_gives_history_but_no_private_channel_role_or_view(ana, ben, lab, general, depart):
    planning = await ana.new_private_channel(lab, ben)
    await ana.new_role(lab, "Moderator", "banMembers", holders=[ben])
    await ana.patch(lab, allowAgents=True)
    await ben.put(lab / "view", showAgents=True)
    await depart()
    await ana.send(general, "while away")
    assert (await ben.join(lab)).has(permissions=[], showAgents=False)
    watching = await ben.connect()
    await ana.send(planning)
    assert await watching.events() == []
    assert await ben.ids(lab / "channels") == [general.id]
    assert each((await ana.get(planning / "access")).members, "id") == [ana.id]
    assert only(await ana.get(lab / "members"), id=ben.id).roleIds == []
    assert await ben.bodies(general) == ["while away"]


async def test_14_1_a_ban_ends_the_membership_as_removal_does(ana, ben, cyd, lab, general):
    await cyd.join(lab)
    planning = await ana.new_private_channel(lab, ben)
    banned, bystander = await ben.connect(), await cyd.connect()
    await ana.put(lab / "bans" / ben, 204)
    assert only(await banned.events(), "server.removed").serverId == lab.id
    assert only(await bystander.events()).has(type="member.removed", accountId=ben.id)
    assert await ben.get("/servers") == []
    for channel in (general, planning):
        await ben.page(channel, 404)


async def test_14_2_the_banned_cannot_join(ana, ben, lab):
    await ana.put(lab / "bans" / ben)
    assert (await ben.join(lab, 403)).error == "You're banned from this server."
    assert await ana.ids(lab / "members") == [ana.id]


async def test_14_3_the_messages_of_the_banned_stay(ana, ben, lab, general):
    message = await ben.send(general)
    await ana.put(lab / "bans" / ben)
    assert await ana.history(general) == [message]


async def test_14_6_lifting_a_ban_lets_them_back(ana, ben, lab, general):
    message = await ana.send(general)
    await ana.put(lab / "bans" / ben)
    await ana.delete(lab / "bans" / ben, 204)
    assert await ana.get(lab / "bans") == await ben.get("/servers") == []
    await ben.join(lab)
    assert await ben.history(general) == [message]


async def test_the_ban_list_is_alphabetical_and_live_for_those_who_may_ban(world, ana, ben, cyd, lab):
    zed = await world.person("Zed")
    for person in (zed, cyd):
        await person.join(lab)
    await ana.new_role(lab, "Bouncer", "banMembers", holders=[ben])
    owner, bouncer, bystander = await ana.connect(), await ben.connect(), await cyd.connect()
    await ana.put(lab / "bans" / zed)
    assert await bystander.types() == ["member.removed"]
    await ana.put(lab / "bans" / cyd)
    assert await ben.get(lab / "bans") == [cyd.account, zed.account]
    await ana.delete(lab / "bans" / zed)
    for socket in (owner, bouncer):
        assert [(event.type, event.account) for event in await socket.events() if "account" in event] == [
            ("ban.added", zed.account),
            ("ban.added", cyd.account),
            ("ban.removed", zed.account),
        ]


async def test_only_a_member_can_be_removed_or_banned(ana, cyd, lab):
    await same_refusal(ana, "DELETE", lab / "members" / cyd, lab / "members" / MISSING_ID)
    await same_refusal(ana, "PUT", lab / "bans" / cyd, lab / "bans" / MISSING_ID)
    await cyd.join(lab)
