from testbed.things import each, only
from tests.harness.world import unique

EMPTY = {"notifications": [], "unread": 0, "hasMore": False}


async def test_15_1_a_mention_notifies_once_and_live(ana, ben, lab, general):
    watching = await ben.connect()
    message = await ana.send(general, f"@{ben.name} look, @{ben.name}!")
    event = only(await watching.events(), "notification.created", serverId=lab.id)
    assert event.notification.message == message
    assert (await ben.get("/notifications")).notifications == [event.notification]
    reply = await ana.send(message, f"and here @{ben.name}")
    assert only(await watching.events(), "notification.created").notification.message == reply
    await ana.send(await ana.converse(ben), f"not here @{ben.name}")
    assert await ben.inbox() == [reply.body, message.body]


async def test_15_2_a_mention_is_a_whole_name_of_someone_who_can_see_it(ana, ben, dee, lab, general):
    name = ben.name
    mentions = [f"@{name.upper()},", f"hi@{name}", f"@{name}é", f"@@{name}", f"@{name}-x", f"@x@{name}"]
    others = [f"@{name}t", f"@{name}_", f"@{name}1", f"@ {name}", name, f"@{name[:-1]}", f"@{name}{'x' * 40}"]
    await ana.fill(general, [*mentions, *others, f"@{ana.name} @{dee.name} @{unique('nobody')}"])
    planning = await ana.new_private_channel(lab)
    await ana.send(planning, f"@{name}")
    await ana.post(planning / "members", username=name)
    await dee.join(lab)
    assert await ben.inbox() == mentions[::-1]
    assert await ana.get("/notifications") == await dee.get("/notifications") == EMPTY


async def test_15_3_the_inbox_is_newest_first_and_says_who_what_and_where(ana, ben, lab, general):
    releases = await ana.new_channel(lab)
    first, second = await ana.send(general, f"@{ben.name} one"), await ana.send(releases, f"@{ben.name} two")
    notifications = (await ben.get("/notifications")).notifications
    assert [{**notification, "id": 0} for notification in notifications] == [
        {"id": 0, "read": False, "message": message, "serverName": "Lab", "channelName": channel, "with": None}
        for message, channel in [(second, "releases"), (first, "general")]
    ]


async def test_15_4_the_unread_count_and_reading_reach_every_browser(ana, ben, general):
    phone = await ben.other_browser()
    sockets = [await ben.connect(), await phone.connect()]
    await ana.fill(general, [f"@{ben.name}"] * 2)
    assert (await ben.get("/notifications")).unread == (await phone.get("/notifications")).unread == 2
    await ben.post("/notifications/read", 204)
    for socket in sockets:
        types = [type for type in await socket.types() if type.startswith("notification")]
        assert types == ["notification.created", "notification.created", "notifications.read"]
    await ana.send(general, f"@{ben.name}")
    inbox = await phone.get("/notifications")
    assert (inbox.unread, each(inbox.notifications, "read")) == (1, [False, True, True])


async def test_15_6_an_edit_notifies_only_the_newly_mentioned(ana, ben, general):
    message = await ana.send(general, "nobody yet")
    watching = await ben.connect()
    for body in (f"now @{ben.name}", "out again", f"back @{ben.name}"):
        await ana.patch(message, body=body)
        assert await ben.inbox() == [body]
    assert only(await watching.events(), "notification.created").notification.message.body == f"now @{ben.name}"


async def test_15_7_deleting_a_message_removes_its_notifications(ana, ben, general):
    parent = await ana.send(general, f"@{ben.name} becomes a placeholder")
    await ana.send(parent)
    await ben.post("/notifications/read")
    plain = await ana.send(general, f"@{ben.name} goes")
    watching = await ben.connect()
    for message, notification in zip((plain, parent), (await ben.get("/notifications")).notifications, strict=True):
        await ana.delete(message)
        event = only(await watching.events(), "notification.removed")
        assert event.has(notificationId=notification.id, read=message is parent)
    assert await ben.get("/notifications") == EMPTY


async def test_15_8_notifications_follow_access(ana, ben, lab, general):
    planning = await ana.new_private_channel(lab, ben)
    public, private = [(await ana.send(channel, f"@{ben.name} {channel.name}")).body for channel in (general, planning)]
    for change, expected in [
        (lambda: ana.delete(planning / "members" / ben), [public]),
        (lambda: ana.post(planning / "members", username=ben.name), [private, public]),
        (lambda: ben.post(lab / "leave"), []),
        (lambda: ben.join(lab), [public]),
        (lambda: ana.delete(lab / "members" / ben), []),
        (lambda: ben.join(lab), [public]),
        (lambda: ana.put(lab / "bans" / ben), []),
    ]:
        await change()
        assert await ben.inbox() == expected
        assert (await ben.get("/notifications")).unread == len(expected)


async def test_nothing_is_heard_of_a_notification_out_of_reach(ana, ben, lab):
    planning = await ana.new_private_channel(lab, ben)
    message = await ana.send(planning, f"@{ben.name}")
    await ana.delete(planning / "members" / ben)
    watching = await ben.connect()
    await ana.delete(message)
    assert await watching.events() == []


async def test_the_inbox_is_paged_and_counts_beyond_the_page(ana, ben, general):
    ids = await ana.fill(general, [f"@{ben.name}"] * 55)
    first = await ben.get("/notifications")
    rest = await ben.get("/notifications", before=first.notifications[-1].id)
    assert (first.unread, first.hasMore, rest.unread, rest.hasMore) == (55, True, 55, False)
    assert [notification.message.id for notification in first.notifications + rest.notifications] == ids[::-1]


async def test_an_address_notifies_nobody_and_a_full_width_sign_does(ana, ben, general):
    await ana.send(general, f"desk@{ben.name}.example or https://example.org/@{ben.name}/1")
    await ana.send(general, called := f"\uff20{ben.name} さん")
    assert await ben.inbox() == [called]
