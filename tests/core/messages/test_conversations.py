from testbed.things import each, only
from tests.harness.callers import same_refusal
from tests.harness.world import together, unique

NO_SHARED_SERVER = "You can only message people you share a server with."


async def test_10_1_two_people_have_one_conversation(ana, ben, lab):
    conversation = await ana.converse(ben)
    assert conversation == {"id": conversation.id, "with": ben.account, "unread": 0, "lastReadId": None}
    assert await ana.post("/conversations", 200, username=f" {ben.name.upper()} ") == conversation
    assert await ben.converse(ana) == conversation | {"with": ana.account}


async def test_10_2_strangers_and_oneself_cannot_be_messaged(ana, dee, lab):
    await dee.new_server()
    for name in (unique("nobody"), ana.name, dee.name, ""):
        assert (await ana.post("/conversations", 403, username=name)).error == NO_SHARED_SERVER
    assert await ana.get("/conversations") == await dee.get("/conversations") == []


async def test_10_3_conversations_are_listed_by_their_latest_message(ana, ben, cyd, lab):
    await cyd.join(lab)
    with_ben, with_cyd = await ana.converse(ben), await ana.converse(cyd)
    await ana.send(with_ben)
    await ana.send(with_cyd)
    assert each(await ana.get("/conversations"), "with") == [cyd.account, ben.account]
    await ben.send(with_ben)
    assert each(await ana.get("/conversations"), "with") == [ben.account, cyd.account]


async def test_10_4_a_direct_message_reaches_every_browser_of_the_two_alone(ana, ben, cyd, lab):
    await cyd.join(lab)
    conversation = await ben.converse(cyd)
    sockets = [await person.connect() for person in (ben, cyd, await cyd.other_browser())]
    owner = await ana.connect()
    message = await ben.send(conversation)
    assert message.has(conversationId=conversation.id, serverId=None, channelId=None, parentId=None)
    for socket in sockets:
        assert only(await socket.events(), "message.created").message == message
    assert await owner.events() == []


async def test_10_5_the_recipient_lists_a_conversation_from_its_first_message(ana, ben, lab):
    starter, recipient = await ana.connect(), await ben.connect()
    conversation = await ana.converse(ben)
    assert only(await starter.events(), "conversation.added").conversation == conversation
    assert await ana.get("/conversations") == [conversation]
    assert await recipient.events() == await ben.get("/conversations") == []
    await ana.send(conversation)
    await ana.send(conversation)
    added, *rest = await recipient.events()
    assert added.type == "conversation.added"
    assert added.conversation == conversation | {"with": ana.account}
    assert each(rest, "type") == ["message.created"] * 2
    assert await ben.unread(conversation) == 2


async def test_10_6_each_edits_and_deletes_their_own(ana, ben, lab):
    conversation = await ben.converse(ana)
    message = await ben.send(conversation)
    watching = await ana.connect()
    await ana.patch(message, 403, body="not mine")
    await ana.delete(message, 403)
    await ben.patch(message, 400, body="")
    edited = await ben.patch(message, body="edited")
    assert await ana.history(conversation) == [edited]
    await ben.delete(message, 204)
    updated, deleted = await watching.events()
    assert updated.message.has(body="edited", editedAt=edited.editedAt)
    assert deleted.has(type="message.deleted", messageId=message.id, conversationId=conversation.id, counted=True)
    assert await ana.history(conversation) == []


async def test_10_7_nobody_else_finds_a_conversation(ana, ben, cyd, lab):
    await cyd.join(lab)
    conversation = await ben.converse(cyd)
    message = await ben.send(conversation)
    for method in ("GET", "POST"):
        await same_refusal(
            ana, method, conversation / "messages", conversation.missing() / "messages", json={"body": "x"}
        )
    await same_refusal(ana, "GET", message, message.missing())


async def test_10_8_without_a_shared_server_only_sending_stops(ana, ben, lab):
    conversation = await ana.converse(ben)
    first, second = await ben.send(conversation, "one"), await ben.send(conversation, "two")
    await ben.post(lab / "leave")
    for person in (ana, ben):
        assert await person.ids("/conversations") == [conversation.id]
        assert await person.history(conversation) == [first, second]
        assert (await person.send(conversation, status=403)).error == NO_SHARED_SERVER
    assert (await ana.converse(ben, 403)).error == NO_SHARED_SERVER
    await ana.react(first)
    await ben.patch(first, body="edited")
    await ben.delete(second)
    await ben.join(lab)
    await ana.send(conversation)


async def test_two_who_open_their_conversation_at_once_get_the_same(ana, ben, lab):
    opened = await together(*(one.converse(other) for one, other in [(ana, ben), (ben, ana)] * 3))
    assert [*set(each(opened, "id"))] == await ana.ids("/conversations") == await ben.ids("/conversations")
