import pytest

from testbed.things import each, only
from tests.harness.callers import same_refusal
from tests.harness.world import unique


@pytest.fixture
async def planning(ana, lab):
    return await ana.new_private_channel(lab)


async def test_13_1_a_new_private_channel_shows_to_the_owner_alone(ana, ben, lab, general):
    owner, member = await ana.connect(), await ben.connect()
    planning = await ana.new_private_channel(lab)
    assert planning.private
    assert only(await owner.events(), "channel.added").channel.has(id=planning.id, private=True)
    assert await ana.ids(lab / "channels") == [general.id, planning.id]
    assert await ana.get(planning / "access") == {
        "members": [{**ana.account, "owner": True, "roleIds": []}],
        "roleIds": [],
    }
    assert await member.events() == []
    assert await ben.ids(lab / "channels") == [general.id]


async def test_13_2_a_new_public_channel_shows_to_every_member(ana, ben, lab):
    owner, member = await ana.connect(), await ben.connect()
    releases = await ana.new_channel(lab)
    for socket, can_delete in [(owner, True), (member, False)]:
        event = only(await socket.events(), "channel.added", serverId=lab.id)
        assert event.channel.has(id=releases.id, name="releases", private=False, canSend=True, canDelete=can_delete)
        assert (await socket.caller.listed(releases)).has(**event.channel)


async def test_13_3_someone_added_gets_the_channel_and_its_history(ana, ben, planning):
    earlier = await ana.send(planning)
    watching = await ben.connect()
    await ana.post(planning / "members", 204, username=f" {ben.name.upper()}")
    later = await ana.send(planning)
    events = await watching.events()
    assert (await ben.listed(planning)).has(id=only(events, "channel.added").channel.id, unread=1)
    assert only(events, "message.created").message == later
    assert await ben.history(planning) == [earlier, later]


async def test_13_4_someone_removed_loses_the_channel_and_its_events(ana, ben, lab, general, planning):
    await ana.post(planning / "members", username=ben.name)
    watching = await ben.connect()
    await ana.delete(planning / "members" / ben, 204)
    await ana.send(planning)
    assert (await watching.events())[-1].has(type="channel.removed", serverId=lab.id, channelId=planning.id)
    assert await ben.ids(lab / "channels") == [general.id]
    await ben.send(planning, status=404)


async def test_13_5_access_lists_the_owner_then_the_rest_alphabetically(world, ana, ben):
    zed, cat = await world.person("zed"), await world.person("Cat")
    server = await zed.new_server(ana, ben, cat)
    planning = await zed.new_private_channel(server, cat, ben)
    watching = await ben.connect()
    await zed.post(planning / "members", username=ana.name)
    assert only(await watching.events()).has(type="channel.access.updated", channelId=planning.id)
    members = (await ben.get(planning / "access")).members
    assert each(members, "id") == [zed.id, ana.id, ben.id, cat.id]
    assert each(members, "owner") == [True, False, False, False]
    await zed.delete(planning / "members" / cat)
    assert await watching.types() == ["channel.access.updated"]


async def test_13_7_a_private_channel_is_missing_to_other_members(ana, ben, lab, planning):
    await ana.new_role(lab, "Everything", "manageChannels", "deleteMessages", holders=[ben])
    message = await ana.send(planning)
    for method, thing, path in [
        ("GET", planning, "messages"),
        ("POST", planning, "messages"),
        ("GET", planning, "access"),
        ("GET", message, "replies"),
        ("POST", message, "replies"),
        ("PUT", message, "reactions/👍"),
    ]:
        await same_refusal(ben, method, thing / path, thing.missing() / path, json={"body": "hi"})
    assert planning.id not in await ben.ids(lab / "channels")
    await ben.post(lab / "channels", 409, name=planning.name)


async def test_13_8_a_private_channels_events_reach_only_those_in_it(ana, ben, cyd, lab, planning):
    await cyd.join(lab)
    await ana.post(planning / "members", username=ben.name)
    owner, inside, outside = await ana.connect(), await ben.connect(), await cyd.connect()
    message = await ben.send(planning, f"psst @{cyd.name}")
    await ben.patch(message, body="edited")
    await ben.react(message)
    await ben.delete(await ben.send(message))
    await ben.delete(message)
    kinds = {"message.created", "message.updated", "reaction.changed", "thread.updated", "message.deleted"}
    assert set(await owner.types()) == set(await inside.types()) - {"follow.updated"} == kinds
    await ana.put(planning / "overrides" / "everyone", send="deny")
    await ana.delete(planning / "members" / ben)
    assert await outside.events() == []


async def test_18_7_a_role_opens_a_private_channel_while_it_is_held(ana, ben, lab, planning):
    role = await ana.new_role(lab, "Crew", holders=[ben])
    opening, grant = planning / "roles" / role, lab / "members" / ben / "roles" / role
    await ana.send(planning, "earlier")
    watching = await ben.connect()
    for change, route, expected in [
        (ana.put, opening, "channel.added"),
        (ana.delete, grant, "channel.removed"),
        (ana.put, grant, "channel.added"),
        (ana.delete, opening, "channel.removed"),
    ]:
        await change(route, 204)
        await ana.send(planning)
        types = await watching.types()
        has_access = expected == "channel.added"
        assert types.count(expected) == 1
        assert ("message.created" in types) == has_access
        await ben.page(planning, 200 if has_access else 404)
        if has_access:
            assert await ben.unread(planning) == 1
            access = await ben.get(planning / "access")
            assert (each(access.members, "id"), access.roleIds) == ([ana.id], [role.id])


async def test_access_held_in_two_ways_survives_the_loss_of_one(ana, ben, lab, planning):
    role = await ana.new_role(lab, "Crew", holders=[ben])
    await ana.post(planning / "members", username=ben.name)
    watching = await ben.connect()
    for change in (ana.put(planning / "roles" / role), ana.delete(planning / "members" / ben)):
        await ana.send(planning)
        await change
    await ana.send(planning)
    assert await watching.types() == ["message.created", "channel.access.updated"] * 2 + ["message.created"]
    assert await ben.unread(planning) == 3


async def test_18_8_only_server_members_are_added_and_only_once(ana, ben, dee, planning):
    await ana.post(planning / "members", username=ben.name)
    access, watching = await ana.get(planning / "access"), await ben.connect()
    for name in (unique("nobody"), dee.name):
        refusal = await ana.post(planning / "members", 400, username=name)
        assert refusal.error == "Only members of this server can be added."
    await ana.post(planning / "members", 204, username=ben.name)
    assert await ana.get(planning / "access") == access
    assert await watching.events() == []
