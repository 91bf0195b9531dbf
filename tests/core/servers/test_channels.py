from testbed.things import each, only
from tests.harness.callers import same_refusal
from tests.harness.world import together


async def test_07_1_a_new_server_has_general(ana):
    server = await ana.post("/servers", name="Lab")
    [general] = await ana.get(server / "channels")
    assert general == {
        "id": general.id,
        "serverId": server.id,
        "name": "general",
        "private": False,
        "topic": None,
        "category": None,
        "muted": False,
        "unread": 0,
        "lastReadId": None,
        "canSend": True,
        "canDelete": True,
    }


async def test_07_2_channels_are_listed_in_the_order_created(ana, ben, lab):
    names = ["zebra", "0-9", "a" * 32, "-"]
    for name in names:
        await ana.new_channel(lab, name)
    assert each(await ben.get(lab / "channels"), "name") == ["general", *names]


async def test_07_4_a_bad_or_used_name_or_a_plain_member_creates_nothing(ana, ben, lab, general):
    for name in ["", "Upper", "two words", "under_score", "é", "a" * 33]:
        await ana.post(lab / "channels", 400, name=name)
    await ana.post(lab / "channels", 409, name="general")
    await ben.post(lab / "channels", 403, name="mine")
    assert await ana.ids(lab / "channels") == [general.id]


async def test_07_6_a_message_reaches_members_in_its_own_channel(ana, ben, cyd, lab, general):
    releases = await ana.new_channel(lab)
    author, member, outsider = await ana.connect(), await ben.connect(), await cyd.connect()
    message = await ana.send(releases)
    assert message.has(serverId=lab.id, channelId=releases.id, conversationId=None, parentId=None)
    for socket in (author, member):
        assert only(await socket.events()).has(type="message.created", serverId=lab.id, message=message)
    assert await outsider.events() == []
    assert (await ben.history(releases), await ben.history(general)) == ([message], [])


async def test_07_8_an_outsider_finds_no_channel(cyd, general):
    for method in ("GET", "POST"):
        await same_refusal(cyd, method, general / "messages", general.missing() / "messages", json={"body": "hi"})


async def test_one_of_several_creations_of_a_name_wins(ana, lab):
    answers = await together(*(ana.request("POST", lab / "channels", json={"name": "twin"}) for _ in range(4)))
    assert sorted(answer.status_code for answer in answers) == [201, 409, 409, 409]


async def test_one_list_has_every_channel_of_all_my_servers(ana, ben, lab, general):
    await ana.new_private_channel(lab)
    await ana.new_server(name="Elsewhere")
    own = await ben.new_server()
    await ana.send(general)
    channels = await ben.get("/channels")
    assert channels == await ben.get(lab / "channels") + await ben.get(own / "channels")
    assert each(channels, "unread") == [1, 0]


async def test_a_channel_is_renamed_for_those_who_see_it(ana, ben, lab):
    releases, planning = await ana.new_channel(lab), await ana.new_private_channel(lab)
    watching = await ben.connect()
    await ben.patch(releases, 403, name="mine")
    await ana.patch(releases, 400, name="Not Valid")
    await ana.patch(releases, 409, name="planning")
    await ana.patch(planning, 200, name="secrets")
    assert (await ana.patch(releases, 200, name="news")).has(id=releases.id, name="news")
    event = only(await watching.events())
    assert event.type == "channel.updated"
    assert event.channel.has(id=releases.id, name="news", canDelete=False)
    assert each(await ben.get(lab / "channels"), "name") == ["general", "news"]


async def test_general_is_never_renamed_or_deleted(ana, general):
    await ana.patch(general, 403, name="lobby")
    await ana.delete(general, 403)


async def test_a_deleted_channel_is_gone_everywhere_and_its_name_is_free(ana, ben, lab, general):
    releases, planning = await ana.new_channel(lab), await ana.new_private_channel(lab)
    message = await ana.send(releases, f"doomed @{ben.name}")
    watching = await ben.connect()
    await ben.delete(releases, 403)
    await ana.delete(planning, 204)
    await ana.delete(releases, 204)
    assert only(await watching.events(), "channel.removed").has(serverId=lab.id, channelId=releases.id)
    assert await ben.ids(lab / "channels") == [general.id]
    assert await ben.search("doomed") == await ben.inbox() == await ben.history(lab) == []
    await same_refusal(ana, "GET", releases / "messages", releases.missing() / "messages")
    await ana.get(message, 404)
    await ana.send(message, status=404)
    await ana.send(releases, status=404)
    assert await ana.history(await ana.new_channel(lab)) == []


async def test_a_topic_and_a_category_are_set_kept_and_cleared_separately(ana, ben, lab, general):
    await ben.patch(general, 403, topic="Mine")
    assert (await ana.patch(general, name="general", topic=" Say hello ")).has(topic="Say hello", category=None)
    assert (await ana.patch(general, category="Start here")).has(topic="Say hello", category="Start here")
    await ana.patch(general, topic=" ")
    assert (await ben.listed(general)).has(name="general", topic=None, category="Start here")
    await ana.patch(general, 400, topic="x" * 1025)
    await ana.patch(general, 400, category="two\nlines")
    created = await ana.post(lab / "channels", name="help", topic="Ask", category="Support")
    assert (await ben.listed(created)).has(topic="Ask", category="Support")
