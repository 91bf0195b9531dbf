import pytest

from testbed.things import MISSING_ID, only


@pytest.fixture(params=["channel", "conversation"])
async def place(request, ana, ben, general):
    if request.param == "channel":
        return general
    await ben.converse(ana)
    return await ana.converse(ben)


async def unread_state(person, place):
    """The unread count, and the id of the message that the New divider stands above."""
    return await person.unread(place), (await person.page(place)).firstUnreadId


async def test_16_1_each_place_counts_its_unread_messages(ana, ben, lab, place):
    quiet = await ana.new_channel(lab)
    watching = await ben.connect()
    for count in (1, 2, 3):
        await ana.send(place)
        assert await ben.unread(place) == count
    assert await watching.types() == ["message.created"] * 3
    assert await ben.unread(quiet) == await ana.unread(place) == 0


async def test_16_2_only_others_top_level_messages_count_and_sending_reads(ana, ben, general):
    parent = await ana.send(general)
    await ana.send(parent)
    await ben.send(parent)
    assert await unread_state(ben, general) == (1, parent.id)
    watching = await ben.connect()
    own = await ben.send(general)
    assert (await ben.listed(general)).has(unread=0, lastReadId=own.id)
    assert await watching.types() == ["message.created"]


async def test_16_3_deleted_messages_and_placeholders_stop_counting(ana, ben, general):
    plain, parent = await ana.send(general), await ana.send(general)
    await ana.send(parent)
    watching = await ben.connect()
    await ana.delete(plain)
    assert await unread_state(ben, general) == (1, parent.id)
    await ana.delete(parent)
    assert await unread_state(ben, general) == (0, None)
    events = await watching.events()
    assert only(events, "message.deleted").counted
    assert only(events, "message.updated").counted


async def test_16_4_new_access_starts_read_and_a_new_conversation_unread(ana, cyd, lab, general):
    planning = await ana.new_private_channel(lab)
    for _ in ("the first time", "and again"):
        await ana.send(general)
        await cyd.join(lab)
        await ana.send(planning)
        await ana.post(planning / "members", username=cyd.name)
        for channel in (general, planning):
            assert await unread_state(cyd, channel) == (0, None)
            later = await ana.send(channel)
            assert await unread_state(cyd, channel) == (1, later.id)
        await cyd.post(lab / "leave")
    await cyd.join(lab)
    conversation = await ana.converse(cyd)
    first = await ana.send(conversation)
    assert await unread_state(cyd, conversation) == (1, first.id)


async def test_16_5_reading_reaches_all_my_browsers_and_nobody_else(ana, ben, place):
    await ana.send(place)
    last = await ana.send(place)
    sockets, author = [await ben.connect(), await (await ben.other_browser()).connect()], await ana.connect()
    await ben.post(place / "read", 204)
    where = {key: last[key] for key in ("serverId", "channelId", "conversationId", "parentId")}
    for socket in sockets:
        assert only(await socket.events()).has(type="read.updated", unread=0, lastReadId=last.id, **where)
    assert (await ben.listed(place)).has(unread=0, lastReadId=last.id)
    assert await author.events() == []


async def test_16_6_a_page_names_the_first_unread_even_outside_it(ana, ben, place):
    assert (await ben.page(place)).firstUnreadId is None
    first, second, third = await ana.fill(place, "abc")
    assert (await ben.page(place, limit=1)).firstUnreadId == first
    assert (await ben.listed(place)).has(unread=3, lastReadId=None)
    await ben.post(place / "read", messageId=first)
    assert await unread_state(ben, place) == (2, second)
    await ben.post(place / "read", messageId=third)
    assert await unread_state(ben, place) == (0, None)


async def test_a_read_mark_never_moves_back_and_is_clamped_to_the_latest(ana, ben, place):
    await ben.post(place / "read", 204, messageId=MISSING_ID)
    assert (await ben.listed(place)).lastReadId is None
    first, second, third = await ana.fill(place, "abc")
    watching = await ben.connect()
    for mark in (second, first, second, MISSING_ID):
        await ben.post(place / "read", 204, messageId=mark)
    assert [(event.lastReadId, event.unread) for event in await watching.events()] == [(second, 1), (third, 0)]
    await ana.send(place)
    assert (await ben.listed(place)).has(unread=1, lastReadId=third)


async def test_the_socket_marks_read_as_http_does(ana, ben, cyd, place):
    first, second = await ana.fill(place, "ab")
    socket = await ben.connect()
    assert (await socket.ask("read.mark", place, messageId=first)).status == 204
    assert await ben.unread(place) == 1
    assert (await socket.ask("read.mark", place)).status == 204
    assert [(event.lastReadId, event.unread) for event in await socket.events()] == [(first, 1), (second, 0)]
    assert (await (await cyd.connect()).ask("read.mark", place)).status == 404
