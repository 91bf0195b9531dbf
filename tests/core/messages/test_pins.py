from hearth.core import limits
from testbed.things import each, only


async def test_whoever_may_delete_in_a_channel_may_pin_there(ana, ben, lab, general):
    first, second = await ben.send(general, "first"), await ben.send(general, "second")
    reply = await ben.send(first, "reply")
    assert (await ben.put(first / "pin", 403)).code == "missing_permission"
    await ana.put(general / "overrides" / "everyone", delete="allow")
    socket = await ana.connect()
    for message in (second, first, reply, first):
        await ben.put(message / "pin", 204)
    assert each(await ana.get(general / "pins"), "body") == ["reply", "first", "second"]
    for _ in range(2):
        await ben.delete(second / "pin", 204)
    assert [(event.messageId, event.pinned) for event in await socket.events()] == [
        (second.id, True),
        (first.id, True),
        (reply.id, True),
        (second.id, False),
    ]
    assert each(await ana.history(general), "pinned") == [True, False]


async def test_either_person_in_a_conversation_may_pin(ana, ben, cyd, lab):
    chat = await ana.converse(ben)
    note = await ana.send(chat, "note")
    await ben.put(note / "pin", 204)
    assert only(await ana.get(chat / "pins")).has(id=note.id, pinned=True)
    await cyd.get(chat / "pins", 404)
    await cyd.delete(note / "pin", 404)


async def test_a_deleted_message_is_pinned_no_more(ana, ben, general):
    parent = await ben.send(general)
    await ben.send(parent)
    await ana.put(parent / "pin")
    await ben.delete(parent)
    assert await ana.get(general / "pins") == []
    assert not (await ana.get(parent)).pinned
    await ana.put(parent / "pin", 404)


async def test_pins_are_limited_and_agents_messages_are_counted_apart(ana, ben, atlas, lab, agents_in_lab):
    await ana.put(lab / "view", showAgents=True)
    await ana.put(await atlas.send(lab.general) / "pin")
    *ids, last = await ana.fill(lab.general, ["note"] * (limits.PINS.maximum + 1))
    for id in ids:
        await ana.put(f"/messages/{id}/pin", 204)
    assert (await ana.put(f"/messages/{last}/pin", 409)).code == "limit_reached"
    assert [len(await person.get(lab.general / "pins")) for person in (ben, ana)] == [len(ids), len(ids) + 1]
