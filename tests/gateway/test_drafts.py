"""Drafts are signals. To show that one did not arrive, these tests wait for a later one in the same server."""

import pytest

from tests.harness.world import eventually, open_world


async def watching(person, *places):
    return await (await person.connect()).watch(*places)


@pytest.fixture
async def lobby(ana, lab):
    """A channel for the later draft."""
    return await ana.new_channel(lab, "lobby")


async def test_a_watcher_sees_who_is_typing_but_never_their_text(ana, ben, lab, general):
    parent, chat = await ana.send(general), await ana.converse(ben)
    watcher, writer, seq = await watching(ana, general, chat), await ben.connect(), await ana.seq()
    for place, named in [(general, "channelId"), (parent, "parentId"), (chat, "conversationId")]:
        await writer.write_draft(place, "a secret")
        assert (await watcher.draft()).has(author=ben.account, text="", **{named: place.id})
    await writer.write_draft(general, None)
    assert (await watcher.draft()).has(serverId=lab.id, channelId=general.id, parentId=None, text=None)
    assert await ana.seq() == seq


async def test_a_new_watch_replaces_the_last(ana, ben, general, lobby):
    watcher, writer = await watching(ana, general), await ben.connect()
    await watcher.watch(lobby)
    await writer.write_draft(general)
    await writer.write_draft(lobby)
    assert (await watcher.draft()).channelId == lobby.id
    await watcher.write(type="watch", ref=1, ids=list(range(21)))
    assert (await watcher.ack()).has(ref=1, status=400)


async def test_only_those_who_would_get_the_message_get_its_draft(ana, ben, cyd, atlas, lab, lobby, agents_in_lab):
    await cyd.join(lab)
    await cyd.put(lab / "view", showAgents=True)
    await ben.put(f"/blocks/{cyd.id}")
    planning, note = await ana.new_private_channel(lab, ben), await atlas.send(lab.general)
    watcher = await watching(ben, lab.general, planning, note, lobby)
    await ana.delete(planning / "members" / ben)
    await ana.put(lab / "view", showAgents=True)
    witness, anas = await watching(ana, lab.general, planning), await ana.connect()
    for writer, place in [
        (await cyd.connect(), lab.general),
        (await atlas.connect(), lab.general),
        (anas, note),
        (anas, planning),
    ]:
        await writer.write_draft(place)
        assert (await witness.draft()).author == writer.caller.account
    await anas.write_draft(lobby)
    assert (await watcher.draft()).channelId == lobby.id


async def test_a_limited_token_gets_no_draft_from_outside_its_servers(ana, atlas, beacon, lab, agents_in_lab, hive):
    watcher = await watching(await atlas.new_token(serverIds=[lab.id]), hive.general, lab.general)
    witness, writer = await watching(atlas, hive.general), await beacon.connect()
    await writer.write_draft(hive.general)
    await witness.draft()
    await writer.write_draft(lab.general)
    assert (await watcher.draft()).serverId == lab.id


async def test_a_draft_needs_the_right_to_send(ana, ben, cyd, dee, atlas, lab, lobby, agents_in_lab):
    await cyd.join(lab)
    await ana.put(lab / "view", showAgents=True)
    news, reply = await ana.new_channel(lab, "news"), await ana.send(await ana.send(lab.general))
    await ana.put(news / "overrides" / "everyone", send="deny")
    await ana.put(lab / "members" / cyd / "timeout", seconds=600)
    watcher, note = await watching(ana, lab.general, news, lobby), await atlas.send(lab.general)
    reader = await atlas.new_token(scope="read")
    for writer, place in [(ben, news), (ben, reply), (ben, note), *((who, lab.general) for who in (cyd, dee, reader))]:
        socket = await writer.connect()
        await socket.write_draft(place)
        await socket.watch()  # Its ack shows that the draft has been taken.
    await (await ben.connect()).write_draft(lobby)
    assert (await watcher.draft()).channelId == lobby.id


async def test_an_agents_rapid_drafts_are_merged_and_the_last_arrives_whole(atlas, beacon, hive):
    watcher, writer, last = await watching(beacon, hive.general), await atlas.connect(), "🎉" * 2000
    for n in range(500):
        await writer.write_draft(hive.general, str(n))
    await writer.write_draft(hive.general, last)
    earlier = []
    while (text := (await watcher.draft()).text) != last:
        earlier.append(int(text))
    assert earlier == sorted(earlier)
    assert len(earlier) < 500
    await writer.write_draft(hive.general, last + "!")
    assert (await writer.ack()).has(ref=None, status=400)


async def test_drafts_cross_gateways(launch):
    async with open_world(launch(HEARTH_GATEWAYS="2")) as world:
        by_gateway = {}
        while len(by_gateway) < 2:
            person = await world.person()
            by_gateway[person.id % 2] = person
        general = (await by_gateway[0].new_server(by_gateway[1])).general
        watcher = await watching(by_gateway[0], general)
        await (await by_gateway[1].connect()).write_draft(general)
        assert (await watcher.draft()).author.id == by_gateway[1].id


async def test_a_message_sent_by_http_takes_back_the_draft_that_is_waiting(atlas, beacon, hive):
    lobby = await atlas.new_channel(hive)
    watcher, writer = await watching(beacon, hive.general, lobby), await atlas.connect()

    async def texts_until(place, text):
        await writer.write_draft(place, text)
        texts = [(await watcher.draft()).text]
        while texts[-1] != text:
            texts.append((await watcher.draft()).text)
        return texts

    async def last_draft_is_dropped():
        """On a slow machine it may rightly leave before the message is stored."""
        await texts_until(hive.general, "Hel")
        await writer.write_draft(hive.general, "Hello")
        await writer.watch()  # Its ack shows that the draft has been taken.
        await atlas.send(hive.general, "Hello")
        # The second of these waits out a gap that began later than that draft's.
        return "Hello" not in await texts_until(lobby, "one") + await texts_until(lobby, "two")

    await eventually(last_draft_is_dropped)
