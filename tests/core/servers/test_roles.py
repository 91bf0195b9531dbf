from testbed.things import MISSING_ID, each, only
from tests.harness.callers import same_refusal


async def test_18_1_the_owner_creates_roles_with_unique_names(ana, ben, lab):
    watching = await ben.connect()
    first = await ana.new_role(lab, " Zealot ", "banMembers", "manageChannels")
    second = await ana.new_role(lab, "🦊" * 32)
    assert first == {"id": first.id, "name": "Zealot", "permissions": ["manageChannels", "banMembers"]}
    assert each(await watching.events(), "role") == [first, second]
    for name, status in [(" ", 400), ("x" * 33, 400), ("zEALOT", 409)]:
        await ana.post(lab / "roles", status, name=name, permissions=[])
    await ana.post(lab / "roles", 400, name="Flier", permissions=["fly"])
    await ana.put(lab / "members" / ben / "roles" / first)
    await ben.post(lab / "roles", 403, name="Mine", permissions=[])
    await ben.put(lab / "members" / ben / "roles" / second, 403)
    await ben.delete(lab / "members" / ben / "roles" / first, 403)
    assert await ben.get(lab / "roles") == [first, second]


async def test_18_2_a_role_applies_at_once_and_shows_live(ana, ben, cyd, lab, general):
    await cyd.join(lab)
    role = await ana.new_role(lab, "Moderator", "deleteMessages", "banMembers")
    holder, bystander = await ben.connect(), await cyd.connect()
    for change, role_ids, permissions in [(ana.put, [role.id], role.permissions), (ana.delete, [], [])]:
        await change(lab / "members" / ben / "roles" / role, 204)
        await ben.get(lab / "bans", 200 if permissions else 403)
        member = {**ben.account, "owner": False, "roleIds": role_ids}
        assert only(await bystander.events()).has(type="member.updated", serverId=lab.id, member=member)
        assert member in await cyd.get(lab / "members")
        events = await holder.events()
        assert only(events, "member.updated").member == member
        assert only(events, "server.updated").server.permissions == permissions == (await ben.get(lab)).permissions
        assert only(events, "channel.updated").channel.has(id=general.id, canDelete=bool(permissions))


async def test_18_3_manage_channels_creates_channels_and_opens_private_ones(ana, ben, cyd, lab):
    await cyd.join(lab)
    role = await ana.new_role(lab, "Builder", "manageChannels", holders=[ben])
    owners_own = await ana.new_private_channel(lab, name="owners")
    owner = await ana.connect()
    public, private = await ben.new_channel(lab), await ben.new_private_channel(lab, cyd)
    assert [event.channel.id for event in await owner.events() if "channel" in event] == [public.id, private.id]
    await ben.put(private / "roles" / role, 204)
    access = await cyd.get(private / "access")
    assert (each(access.members, "id"), access.roleIds) == ([ana.id, ben.id, cyd.id], [role.id])
    await ben.delete(private / "members" / cyd, 204)
    await ben.delete(private / "roles" / role, 204)
    await cyd.page(private, 404)
    await ben.post(owners_own / "members", 404, username=ben.name)


async def test_18_4_delete_messages_deletes_in_channels_but_never_edits(ana, ben, lab, general):
    await ana.new_role(lab, "Moderator", "deleteMessages", holders=[ben])
    parent = await ana.send(general)
    reply = await ana.send(parent)
    await ben.patch(parent, 403, body="not mine")
    await ben.delete(parent, 204)
    assert only(await ana.history(general)).deleted
    await ben.delete(reply, 204)
    assert await ana.history(general) == []
    await ben.delete(await ana.send(await ana.converse(ben)), 403)
    await ben.delete(await ana.send(await ana.new_private_channel(lab)), 404)


async def test_18_5_moderators_remove_and_ban_anyone_but_the_owner_and_themselves(ana, ben, cyd, lab):
    await cyd.join(lab)
    await ana.new_role(lab, "Moderator", "removeMembers", "banMembers", holders=[ben, cyd])
    for actor, target in [(ben, ana), (ben, ben), (ana, ana)]:
        await actor.delete(lab / "members" / target, 403)
        await actor.put(lab / "bans" / target, 403)
    await ben.delete(lab / "members" / cyd, 204)
    assert await ben.ids(lab / "members") == [ana.id, ben.id]
    await cyd.join(lab)
    await ben.put(lab / "bans" / cyd, 204)
    assert await ben.get(lab / "bans") == [cyd.account]
    await ben.delete(lab / "bans" / cyd, 204)
    await cyd.join(lab)


async def test_18_6_each_power_needs_its_own_permission(ana, ben, cyd, lab, general):
    await cyd.join(lab)
    planning = await ana.new_private_channel(lab, ben, cyd)
    message, crew = await ana.send(general), await ana.new_role(lab, "Crew")
    powers = {
        "manageChannels": [
            ("POST", lab / "channels"),
            ("POST", planning / "members"),
            ("DELETE", planning / "members" / cyd),
            ("PUT", planning / "roles" / crew),
            ("DELETE", planning / "roles" / crew),
        ],
        "deleteMessages": [("DELETE", message)],
        "removeMembers": [("DELETE", lab / "members" / cyd)],
        "banMembers": [("GET", lab / "bans"), ("PUT", lab / "bans" / cyd), ("DELETE", lab / "bans" / cyd)],
    }
    for needed, requests in powers.items():
        role = await ana.new_role(lab, f"No {needed}", *(powers.keys() - {needed}), holders=[ben])
        for method, route in requests:
            await ben.call(method, route, 403, json={"name": "mine", "username": cyd.name})
        await ana.delete(lab / "members" / ben / "roles" / role)


async def test_a_role_works_only_in_its_own_server(ana, ben, lab):
    foreign = await ana.new_role(await ana.new_server(name="Elsewhere"), "Moderator", "banMembers")
    planning = await ana.new_private_channel(lab)
    for method, route in [
        ("PUT", lab / "members" / ben / "roles"),
        ("PUT", planning / "roles"),
        ("PUT", planning / "overrides"),
        ("PATCH", lab / "roles"),
        ("DELETE", lab / "roles"),
    ]:
        await same_refusal(ana, method, route / foreign, route / MISSING_ID, json={"name": "x", "send": "deny"})


async def test_changing_a_role_applies_to_its_holders_at_once(ana, ben, lab):
    role = await ana.new_role(lab, "Helper", holders=[ben])
    await ana.new_role(lab, "Other")
    route, watching = lab / "roles" / role, await ben.connect()
    await ben.patch(route, 403, name="Boss")
    await ana.patch(route, 409, name="OTHER")
    assert await ana.patch(route, 200, name="HELPER") == role | {"name": "HELPER"}
    assert await watching.types() == ["role.updated"]
    changed = await ana.patch(route, 200, permissions=["deleteMessages"])
    assert changed == {"id": role.id, "name": "HELPER", "permissions": ["deleteMessages"]}
    events = await watching.events()
    assert only(events, "role.updated").role == changed
    assert only(events, "server.updated").server.permissions == ["deleteMessages"]
    assert only(events, "channel.updated").channel.canDelete


async def test_deleting_a_role_takes_all_that_it_gave(ana, ben, lab, general):
    role = await ana.new_role(lab, "Crew", "banMembers", holders=[ben])
    planning = await ana.new_private_channel(lab)
    await ana.put(planning / "roles" / role)
    await ana.put(general / "overrides" / role, send="deny")
    watching = await ben.connect()
    await ben.delete(lab / "roles" / role, 403)
    await ana.delete(lab / "roles" / role, 204)
    await ana.send(planning)
    events = await watching.events()
    assert only(events, "role.deleted").roleId == role.id
    assert only(events, "channel.removed").channelId == planning.id
    assert only(events, "server.updated").server.permissions == []
    assert "message.created" not in each(events, "type")
    assert await ben.get(lab / "roles") == await ben.get(general / "overrides") == []
    assert only(await ben.get(lab / "members"), id=ben.id).roleIds == (await ana.get(planning / "access")).roleIds == []
    await ben.send(general)
