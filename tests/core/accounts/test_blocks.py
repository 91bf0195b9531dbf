from testbed.things import MISSING_ID, Route, each, only
from tests.harness.callers import same_refusal

BLOCKS = Route("/blocks")
COLLAPSED = {"blocked": True, "author": None, "body": "", "deleted": False}


async def test_19_1_the_blocked_accounts_messages_collapse_everywhere(ana, ben, lab, general):
    conversation, parent = await ana.converse(ben), await ana.send(general)
    earlier = [await ben.send(place, "rude") for place in (general, parent, conversation)]
    sockets = [await ana.connect(), await (await ana.other_browser()).connect()]
    await ana.put(BLOCKS / ben, 204)
    later = await ben.send(general, "rude again")
    await ben.patch(later, body="ruder")
    for message, place in zip([*earlier, later], [general, parent, conversation, general], strict=True):
        assert only(await ana.history(place), id=message.id).has(**COLLAPSED)
        assert (await ana.get(message)).has(**COLLAPSED)
    assert "rude" not in str(await ana.history(lab))
    for socket in sockets:
        added, created, updated = await socket.events()
        assert added.has(type="block.added", account=ben.account)
        assert created.message.has(id=later.id, **COLLAPSED)
        assert updated.message.has(id=later.id, **COLLAPSED)


async def test_19_2_a_block_stops_direct_messages_both_ways(ana, ben, lab):
    conversation = await ana.converse(ben)
    await ana.send(conversation, "from ana")
    await ben.send(conversation, "from ben")
    await ana.put(BLOCKS / ben)
    for one, other in [(ana, ben), (ben, ana)]:
        assert (await one.send(conversation, status=403)).error == "You can't message this person."
        assert (await one.converse(other, 403)).error == "You can't message this person."
    assert await ana.bodies(conversation) == ["from ana", ""]
    assert await ben.bodies(conversation) == ["from ana", "from ben"]
    await ben.post(lab / "leave")
    for refusal in (await ben.send(conversation, status=403), await ana.converse(ben, 403)):
        assert refusal.error == "You can only message people you share a server with."


async def test_19_3_a_block_silences_mentions_both_ways(ana, ben, general):
    to_ana, to_ben = await ben.send(general, f"@{ana.name} before"), await ana.send(general, f"@{ben.name} before")
    await ana.put(BLOCKS / ben)
    sockets = [await ana.connect(), await ben.connect()]
    await ben.send(general, f"@{ana.name} during")
    await ana.patch(await ana.send(general), body=f"@{ben.name} during")
    assert await ana.get("/notifications") == {"notifications": [], "unread": 0, "hasMore": False}
    assert await ben.inbox() == [to_ben.body]
    await ben.delete(to_ana)
    for socket in sockets:
        assert not [type for type in await socket.types() if type.startswith("notification")]


async def test_19_4_blocked_messages_are_neither_unread_nor_found(ana, ben, general):
    conversation = await ben.converse(ana)
    await ben.send(conversation, "rude")
    message = await ben.send(general, "rude")
    await ana.put(BLOCKS / ben)
    await ben.send(general, "rude")
    for place in (general, conversation):
        assert (await ana.unread(place), (await ana.page(place)).firstUnreadId) == (0, None)
    assert await ana.search("rude") == []
    watching = await ana.connect()
    await ben.delete(message)
    assert only(await watching.events(), "message.deleted").counted is False


async def test_19_5_nothing_else_changes_for_the_blocked(ana, ben, lab, general):
    await ben.send(general, "word from ben")
    await ana.send(general, f"word for @{ben.name}")
    routes = [general / "messages", lab / "channels", lab / "members", "/notifications", "/search?q=word", "/blocks"]
    before, watching = [await ben.get(route) for route in routes], await ben.connect()
    await ana.put(BLOCKS / ben)
    assert [await ben.get(route) for route in routes] == before
    messages = [await ben.send(general), await ana.send(general)]
    assert each(await watching.events(), "message") == messages
    await ana.put(BLOCKS / ana, 400)


async def test_19_6_the_block_list_is_alphabetical_and_live(world, ana, ben):
    zed = await world.person("Zed")
    phone = await (await ana.other_browser()).connect()
    await ana.put(BLOCKS / zed)
    await ana.put(BLOCKS / ben)
    assert await ana.get(BLOCKS) == [ben.account, zed.account]
    await ana.delete(BLOCKS / zed, 204)
    assert await ana.get(BLOCKS) == [ben.account]
    assert [(event.type, event.account) for event in await phone.events()] == [
        ("block.added", zed.account),
        ("block.added", ben.account),
        ("block.removed", zed.account),
    ]


async def test_19_7_unblocking_undoes_it_all(ana, ben, general):
    conversation = await ana.converse(ben)
    before = await ben.send(general, f"@{ana.name} word before")
    await ana.put(BLOCKS / ben)
    during = await ben.send(general, f"@{ana.name} word during")
    watching = await ana.connect()
    await ana.delete(BLOCKS / ben)
    after = await ben.send(general, f"@{ana.name} word after")
    assert only(await watching.events(), "message.created").message == after
    assert await ana.history(general) == [before, during, after]
    assert await ana.unread(general) == len(await ana.search("word")) == 3
    assert await ana.inbox() == [after.body, before.body]
    await ben.send(conversation)


async def test_only_accounts_of_ones_own_kind_can_be_blocked(ana, atlas, beacon):
    for method in ("PUT", "DELETE"):
        await same_refusal(ana, method, BLOCKS / atlas, BLOCKS / MISSING_ID)
        await same_refusal(atlas, method, BLOCKS / ana, BLOCKS / MISSING_ID)
    await atlas.put(BLOCKS / beacon, 204)
