from testbed.things import each, only


async def test_12_1_replies_stay_in_their_thread_oldest_first(ana, ben, lab, general):
    parent = await ana.send(general)
    replies = [await ben.send(parent, "one"), await ana.send(parent, "two")]
    assert replies[0].has(serverId=lab.id, channelId=general.id, parentId=parent.id)
    assert await ben.page(parent) == {"messages": replies, "hasMore": False, "firstUnreadId": None}
    assert each(await ben.history(general), "id") == [parent.id]
    assert await ben.page(parent, limit=1) == {"messages": replies[1:], "hasMore": True, "firstUnreadId": None}
    assert await ben.history(parent, before=replies[1].id) == replies[:1]


async def test_12_2_the_reply_count_is_kept_live(ana, ben, lab, general):
    parent = await ana.send(general)
    watching = await ben.connect()
    first = await ana.send(parent)
    await ana.send(parent)
    assert only(await ben.history(general)).replyCount == 2
    await ana.delete(first)
    updates = [event for event in await watching.events() if event.type == "thread.updated"]
    assert each(updates, "replyCount") == [1, 2, 1]
    assert all(update.has(messageId=parent.id, serverId=lab.id, channelId=general.id) for update in updates)
    assert (await ben.get(parent)).replyCount == 1


async def test_12_3_replies_change_live_under_the_usual_rules(ana, ben, cyd, lab, general):
    await cyd.join(lab)
    parent = await ana.send(general)
    watching = await ana.connect()
    await ben.send(parent, " ", 400)
    reply = await ben.send(parent)
    await cyd.patch(reply, 403, body="not mine")
    await cyd.delete(reply, 403)
    await ben.patch(reply, body="edited")
    await cyd.react(reply)
    await ben.delete(reply)
    events = await watching.events()
    assert only(events, "message.created").message == reply
    assert only(events, "message.updated").message.has(id=reply.id, parentId=parent.id, body="edited")
    assert only(events, "reaction.changed").has(messageId=reply.id, parentId=parent.id, count=1)
    assert only(events, "message.deleted").has(messageId=reply.id, parentId=parent.id, counted=False)


async def test_12_4_only_a_top_level_channel_message_takes_replies(ana, ben, general):
    reply = await ana.send(await ana.send(general))
    direct = await ana.send(await ana.converse(ben))
    for parent in (reply, direct):
        await ana.send(parent, status=400)


async def test_12_5_a_deleted_parent_stays_as_a_placeholder(ana, ben, general):
    parent = await ben.send(general, "regret")
    reply = await ana.send(parent)
    await ana.react(parent)
    reader, author = await ana.connect(), await ben.connect()
    await ben.delete(parent, 204)
    blank = {"id": parent.id, "deleted": True, "author": None, "body": ""}
    for socket, counted in [(reader, True), (author, False)]:
        event = only(await socket.events(), "message.updated", counted=counted)
        assert event.message.has(**blank)
    assert only(await ana.history(general)).has(**blank, replyCount=1, reactions=[])
    assert await ana.history(parent) == [reply]
    await ben.patch(parent, 404, body="back")
    await ben.delete(parent, 404)
    await ana.react(parent, status=404)


async def test_12_6_a_placeholder_goes_with_its_last_reply(ana, ben, general):
    parent = await ana.send(general)
    first = await ana.send(parent)
    await ana.delete(parent)
    second = await ana.send(parent, "a placeholder can be replied to")
    await ana.delete(first)
    assert (await ben.get(parent)).has(deleted=True, replyCount=1)
    watching = await ben.connect()
    await ana.delete(second)
    assert only(await watching.events(), "message.deleted", messageId=parent.id).has(parentId=None, counted=False)
    assert await ben.history(general) == []
    await ben.page(parent, 404)
    await ben.send(parent, status=404)
