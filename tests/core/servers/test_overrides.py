import itertools

from testbed.things import each, only


async def test_22_1_manage_channels_sets_overrides_and_all_read_them(ana, ben, lab, general):
    everyone = general / "overrides" / "everyone"
    await ben.put(everyone, 403, send="deny")
    role = await ana.new_role(lab, "Builder", "manageChannels", holders=[ben])
    first = await ben.put(everyone, 200, send="deny", delete="allow")
    second = await ben.put(general / "overrides" / role, 200, send="allow")
    assert first == {"target": "everyone", "send": "deny", "delete": "allow"}
    assert second == {"target": role.id, "send": "allow", "delete": "default"}
    await ben.put(everyone, 400, send="maybe")
    await ana.delete(lab / "members" / ben / "roles" / role)
    assert await ben.get(general / "overrides") == [first, second]
    assert await ana.put(everyone, 200, send="default") == {
        "target": "everyone",
        "send": "default",
        "delete": "default",
    }
    assert await ben.get(general / "overrides") == [second]


async def test_22_2_role_allow_beats_role_deny_beats_everyone_beats_the_server(ana, ben, lab, general):
    roles = [await ana.new_role(lab, name, holders=[ben]) for name in ("One", "Two")]
    await ana.put(general / "overrides" / await ana.new_role(lab, "Not held"), send="allow", delete="allow")
    current = {}
    for everyone, *by_role in itertools.product(["default", "allow", "deny"], repeat=3):
        for target, setting in zip(["everyone", *each(roles, "id")], [everyone, *by_role], strict=True):
            if current.get(target) != setting:
                await ana.put(general / "overrides" / target, send=setting, delete=setting)
                current[target] = setting
        decided = "allow" if "allow" in by_role else "deny" if "deny" in by_role else everyone
        assert (await ben.listed(general)).has(canSend=decided != "deny", canDelete=decided == "allow"), current
    assert (await ana.listed(general)).has(canSend=True, canDelete=True)


async def test_22_3_without_send_messages_nothing_is_sent(ana, ben, lab, general):
    own = await ben.send(general)
    await ana.put(general / "overrides" / "everyone", send="deny")
    socket = await ben.connect()
    for place in (general, own):
        assert (await ben.send(place, status=403)).error == "You can't send messages in this channel."
        assert (await socket.send(place, "hi")).has(status=403, error="You can't send messages in this channel.")
    assert await ben.history(lab) == [own]
    await ben.react(own)
    await ben.send(await ana.new_channel(lab))


async def test_22_4_deleting_follows_the_channels_permission(ana, ben, lab, general):
    help_ = await ana.new_channel(lab, "help")
    await ana.put(help_ / "overrides" / "everyone", delete="allow")
    await ben.delete(await ana.send(help_), 204)
    await ben.delete(await ana.send(general), 403)
    role = await ana.new_role(lab, "Moderator", "deleteMessages", holders=[ben])
    await ana.put(help_ / "overrides" / role, delete="deny")
    await ben.delete(await ana.send(help_), 403)
    await ben.delete(await ben.send(help_), 204)
    await ben.delete(await ana.send(general), 204)


async def test_22_6_a_change_of_overrides_or_roles_applies_at_once_and_live(ana, ben, lab, general):
    herald = await ana.new_role(lab, "Herald")
    await ana.put(general / "overrides" / herald, send="allow", delete="allow")
    socket = await ben.connect()
    assert (await socket.send(general, "before")).status == 201
    await ana.put(general / "overrides" / "everyone", send="deny")
    assert (await socket.send(general, "denied")).status == 403
    events = await socket.events()
    assert only(events, "channel.overrides.updated").has(serverId=lab.id, channelId=general.id)
    assert only(events, "channel.updated").channel.has(id=general.id, canSend=False, canDelete=False)
    await ana.put(lab / "members" / ben / "roles" / herald)
    assert (await socket.send(general, "as a herald")).status == 201
    assert only(await socket.events(), "channel.updated").channel.has(canSend=True, canDelete=True)
