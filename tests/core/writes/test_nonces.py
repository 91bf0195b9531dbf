from testbed.postgres import sql
from testbed.things import each, only
from tests.harness.world import together


async def test_a_repeated_nonce_gives_the_first_message_and_does_nothing(ana, ben, general):
    author, reader = await ana.connect(), await ben.connect()
    first = await ana.send(general, f"@{ben.name}", nonce="k1")
    assert await ana.send(general, f" @{ben.name} ", 200, nonce="k1") == first
    assert (await author.send(general, first.body, nonce="k1")).has(status=200, messageId=first.id)
    assert only(await author.events()).has(message=first, nonce="k1")
    created, _ = await reader.events()
    assert "nonce" not in created
    assert await ben.history(general) == [first]


async def test_a_nonce_is_for_one_place_and_one_body(ana, ben, lab, general):
    first = await ana.send(general, "hi", nonce="k")
    await ana.send(general, "other", 409, nonce="k")
    for place in (await ana.new_channel(lab), first, await ana.converse(ben)):
        await ana.send(place, "hi", 409, nonce="k")
    await ben.send(general, "hi", 201, nonce="k")
    await ana.patch(first, body="edited")
    assert (await ana.send(general, "hi", 200, nonce="k")).id == first.id


async def test_a_nonce_does_not_bring_back_a_deleted_message(ana, general):
    plain, parent = [await ana.send(general, nonce=nonce) for nonce in ("plain", "parent")]
    await ana.send(parent)
    for message, nonce in [(plain, "plain"), (parent, "parent")]:
        await ana.delete(message)
        await ana.send(general, status=409, nonce=nonce)


async def test_a_nonce_is_1_to_64_characters_and_a_refusal_does_not_use_it(ana, general):
    for nonce in ("", "n" * 65, 7):
        await ana.send(general, status=400, nonce=nonce)
    await ana.send(general, "", 400, nonce="🦊" * 64)
    await ana.send(general, nonce="🦊" * 64)


async def test_a_nonce_does_not_show_a_message_to_someone_who_lost_access(ana, ben, lab, general):
    await ben.send(general, nonce="k")
    await ana.delete(lab / "members" / ben)
    await ben.send(general, status=404, nonce="k")


async def test_one_nonce_many_times_at_once_makes_one_message(ana, general):
    socket = await ana.connect()
    for ref in range(3):
        await socket.write(type="message.send", ref=ref, channelId=general.id, body="hi", nonce="k")
    body = {"body": "hi", "nonce": "k"}
    answers = await together(*(ana.request("POST", general / "messages", json=body) for _ in range(3)))
    acks = [await socket.ack() for _ in range(3)]
    assert sorted([answer.status_code for answer in answers] + each(acks, "status")) == [200] * 5 + [201]
    assert set(each(acks, "messageId")) == {only(await socket.events()).message.id} == {answers[0].json()["id"]}


async def test_a_nonce_keeps_nothing_of_a_deleted_messages_text(hearth, ana, ben, general):
    def kept(message):
        [row] = sql(hearth.database_url, "select * from nonces where message_id = $1", message.id)
        digests = sql(hearth.database_url, "select sent_digest from messages where id = $1", message.id)
        return [*row.keys(), *(digest for (digest,) in digests if digest)]

    plain, edited = [await ana.send(general, "pin 4711", nonce=nonce) for nonce in ("plain", "edited")]
    await ana.patch(edited, body="oops")
    await ana.patch(edited, body="never mind")
    assert (await ana.send(general, "pin 4711", 200, nonce="edited")).id == edited.id
    await ana.send(general, "never mind", 409, nonce="edited")
    await ben.send(edited, "This leaves a placeholder.")
    for message, nonce in [(plain, "plain"), (edited, "edited")]:
        await ana.delete(message)
        assert kept(message) == ["account_id", "nonce", "message_id"]
        await ana.send(general, "pin 4711", 409, nonce=nonce)
