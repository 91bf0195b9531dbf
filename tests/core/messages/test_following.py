"""Following threads, and the list of those that you follow."""

from testbed.postgres import sql
from testbed.things import each, only
from tests.harness.callers import same_refusal


async def followed(person, **query):
    return [(thread.message.body, thread.unread) for thread in (await person.get("/threads", **query)).threads]


async def test_writing_a_parent_or_a_reply_follows_the_thread(ana, ben, cyd, lab, general):
    await cyd.join(lab)
    question = await ben.send(general, "question")
    assert await followed(ben) == []
    assert (await ben.get(question / "follow")).following
    socket = await ben.connect()
    await ana.send(question)
    await ana.send(question)
    assert [await followed(person) for person in (ana, ben, cyd)] == [[("question", 0)], [("question", 2)], []]
    assert await socket.types() == ["follow.updated", *["message.created", "thread.updated"] * 2]
    assert await ben.inbox() == []


async def test_the_latest_reply_comes_first_and_pages_follow_each_other(ana, ben, general):
    parents = [await ana.send(general, str(n)) for n in range(52)]
    for parent in parents:
        await ana.send(parent)
    await ben.send(parents[0])
    first = await ana.get("/threads")
    assert first.has(unread=1, hasMore=True, olderIds=[parents[2].id, parents[1].id])
    assert [thread.message.body for thread in first.threads] == ["0", *map(str, range(51, 2, -1))]
    assert await followed(ana, before=first.threads[-1].latestId) == [("2", 0), ("1", 0)]


async def test_a_threads_mark_moves_forward_and_leaves_the_channels_alone(ana, ben, general):
    question = await ben.send(general, "question")
    await ana.send(general)
    first, second = await ana.send(question), await ana.send(question)
    socket = await ben.connect()
    await ben.post(question / "read", 204, messageId=first.id)
    assert (await socket.ask("read.mark", question)).status == 204
    await ben.post(question / "read", 204, messageId=first.id)
    events = await socket.events()
    assert [(event.type, event.unread, event.lastReadId) for event in events] == [
        ("thread.read", 1, first.id),
        ("thread.read", 0, second.id),
    ]
    assert await ben.unread(general) == 1
    assert (await ben.page(question)).firstUnreadId is None


async def test_choosing_starts_with_all_read_and_stopping_lasts_until_you_reply(ana, ben, general):
    news = await ana.send(general, "news")
    await ana.send(news)
    socket = await ben.connect()
    for _ in range(2):
        await ben.put(news / "follow", 204)
    assert await socket.types() == ["follow.updated", "thread.read"]
    await ana.send(news)
    assert await followed(ben) == [("news", 1)]

    for _ in range(2):
        await ana.delete(news / "follow", 204)
    await ben.send(news)
    assert await followed(ana) == []
    assert not (await ana.get(news / "follow")).following
    await ana.send(news)
    assert await followed(ana) == [("news", 0)]


async def test_blocked_and_deleted_replies_do_not_count(ana, ben, cyd, lab, general):
    await cyd.join(lab)
    older, newer = await ana.send(general, "older"), await ana.send(general, "newer")
    await ana.put(f"/blocks/{cyd.id}")
    reply = await ben.send(newer)
    await cyd.send(older)
    assert await followed(ana) == [("newer", 1), ("older", 0)]
    await ben.delete(reply)
    assert await followed(ana) == [("newer", 0), ("older", 0)]
    await ana.delete(newer)
    assert await followed(ana) == [("older", 0)]


async def test_a_thread_goes_with_access_to_its_channel(ana, ben, lab):
    planning = await ana.new_private_channel(lab, ben)
    plan = await ben.send(planning, "plan")
    await ana.delete(planning / "members" / ben)
    socket = await ben.connect()
    await ana.send(plan)
    assert (await followed(ben), await socket.events()) == ([], [])
    for method, part in [("PUT", "follow"), ("DELETE", "follow"), ("GET", "follow"), ("POST", "read")]:
        await same_refusal(ben, method, plan / part, f"/messages/1/{part}")


async def test_an_agents_reply_lists_a_thread_only_for_an_author_who_shows_agents(ben, atlas, lab, agents_in_lab):
    question = await ben.send(lab.general, "question")
    socket = await ben.connect()
    await atlas.send(question)
    assert (await followed(ben), await socket.events()) == ([], [])
    await ben.put(lab / "view", showAgents=True)
    assert await followed(ben) == [("question", 1)]


async def test_only_a_top_level_message_in_a_channel_can_be_followed(ana, ben, general):
    reply, direct = await ana.send(await ana.send(general)), await ana.send(await ana.converse(ben))
    for message in (reply, direct):
        assert (await ben.put(message / "follow", 400)).code == "no_thread"
        assert (await ben.post(message / "read", 400)).code == "no_thread"


async def test_muting_is_your_own_and_survives_other_changes_to_the_channel(ana, ben, cyd, lab, general):
    await cyd.join(lab)
    crew = await ana.new_role(lab, "Crew", holders=[ben, cyd])
    sockets = [await person.connect() for person in (ben, cyd)]
    for _ in range(2):
        await ben.put(general / "mute", 204)
    await ana.patch(general, topic="Anything")
    await ana.patch(lab / "roles" / crew, permissions=["deleteMessages"])
    told = [[e.channel.muted for e in await socket.events() if e.type == "channel.updated"] for socket in sockets]
    assert told == [[True, True, True], [False, False]]
    await ana.send(general, f"@{ben.name}")
    assert (await ben.listed(general)).has(muted=True, unread=1)
    assert len(await ben.inbox()) == 1
    await ben.delete(general / "mute", 204)
    assert each(await ben.get(lab / "channels"), "muted") == [False]
    assert only(await cyd.get("/channels"), id=general.id).muted is False


async def test_past_threads_are_followed_and_read_up_to_their_own_latest_replies(hearth, ana, ben, lab, general):
    parents = [await ana.send(general), await ana.send(general)]
    replies = [await ben.send(parent) for parent in parents]
    sql(hearth.database_url, "delete from follows where channel_id = $1", general.id)
    sql(hearth.database_url, "delete from reads where feed_id = any($1)", each(parents, "id"))
    sql(
        hearth.database_url,
        "select follow_past_threads(array(select id from messages where home_id = $1 and replies > 0))",
        lab.id,
    )
    for person in (ana, ben):
        threads = (await person.get("/threads")).threads
        assert [(thread.lastReadId, thread.unread) for thread in threads] == [(reply.id, 0) for reply in replies[::-1]]
