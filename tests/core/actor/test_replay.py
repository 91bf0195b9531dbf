import pytest

from testbed.things import each, only
from tests.harness.proxy import Proxy
from tests.harness.world import eventually, open_world, together


async def test_21_1_seq_counts_from_1_alike_on_every_connection(ana, cyd, lab, general):
    first, second = await cyd.connect(), await (await cyd.other_browser()).connect()
    assert first.ready.lastSeq == 0
    await cyd.join(lab)
    await ana.fill(general, "abc")
    events = await first.events()
    assert each(events, "seq") == list(range(1, len(events) + 1))
    assert await second.events() == events


async def test_21_2_since_replays_what_was_missed_and_goes_on_live(ana, ben, general):
    await ana.send(general, "before")
    first = await ben.connect()
    assert first.replayed == []
    await first.close()
    missed = await ana.fill(general, "abc")
    second = await ben.connect(since=first.seq, epoch=first.ready.epoch)
    assert [event.message.id for event in second.replayed] == missed
    assert (second.resynced, second.ready.lastSeq) == (False, first.seq + 3)
    assert (await ben.connect(since=first.seq + 2)).replayed == second.replayed[2:]
    live = await ana.send(general)
    assert only(await second.events()).message == live


async def test_events_count_and_replay_for_someone_who_never_connected(ana, ben, general):
    message = await ana.send(general)
    replayed = (await ben.connect(since=0)).replayed
    assert (replayed[0].type, replayed[-1].message) == ("server.added", message)


async def test_21_3_events_that_expired_call_for_a_resync(launch):
    async with open_world(launch(HEARTH_REPLAY_SECONDS=1)) as world:
        ana = await world.person()
        general = (await ana.new_server()).general
        await ana.send(general)
        seq = await ana.seq()

        async def resynced():
            socket = await ana.connect(since=seq - 1)
            assert socket.resynced or len(socket.replayed) == 1
            if socket.resynced:
                return socket
            return await socket.close()

        socket = await eventually(resynced)
        assert (socket.replayed, socket.ready.lastSeq) == ([], seq)
        assert not (await ana.connect(since=seq)).resynced
        message = await ana.send(general)
        assert (await socket.event()).has(seq=seq + 1, message=message)


@pytest.mark.parametrize("query", [{"since": 1000}, {"since": 0, "epoch": "another"}])
async def test_a_position_from_another_history_calls_for_a_resync(ana, general, query):
    socket = await ana.connect(**query)
    assert (socket.resynced, socket.replayed, socket.ready.lastSeq) == (True, [], await ana.seq())
    message = await ana.send(general)
    assert only(await socket.events()).message == message


async def test_21_4_replay_is_exactly_what_was_sent_at_the_time(ana, ben, cyd, lab, general):
    await cyd.join(lab)
    planning, live = await ana.new_private_channel(lab, ben), await ben.connect()
    start = live.seq
    message = await ana.send(planning, "first words")
    await ana.patch(message, body="second words")
    await ana.delete(message)
    await ben.react(await ben.send(general, nonce="mine"))
    await ben.put(f"/blocks/{cyd.id}")
    await cyd.send(general, "unseen, blocked")
    await ben.delete(f"/blocks/{cyd.id}")
    await ana.delete(planning / "members" / ben)
    await ana.send(planning, "unseen, private")
    await ana.put(lab / "bans" / ben)
    await ana.send(general, "unseen, banned")
    await ana.delete(lab / "bans" / ben)
    await ben.join(lab)
    events = await live.events()
    assert (await ben.connect(since=start)).replayed == events
    await live.close()
    assert events[0].message.body == "first words"
    assert {"channel.removed", "server.removed"} <= set(each(events, "type"))
    assert "unseen" not in str(events)


async def test_21_6_a_cut_link_loses_nothing(world, ana, ben, general):
    with Proxy(world.hearth.port) as proxy:
        steady, flaky = await ben.connect(), await ben.connect(through=proxy)
        proxy.cut()
        assert await flaky.closed() == 1006
        message = await ana.send(general)
        await ana.patch(message, body="edited")
        await ana.react(message)
        await ana.delete(message)
        proxy.restore()
        assert (await ben.connect(through=proxy, since=flaky.seq)).replayed == await steady.events()


async def test_a_reader_that_keeps_reconnecting_among_six_senders_gets_each_event_once(world, ana, ben, lab, general):
    await ana.put(general / "overrides" / "everyone", delete="allow")
    senders = [ana] + [await world.person() for _ in range(2)]
    for sender in senders[1:]:
        await sender.join(lab)
    seen, start = [], await ben.seq()

    async def by_http(sender):
        for _ in range(15):
            await sender.send(general)

    async def by_socket(sender):
        socket = await sender.connect()
        for _ in range(15):
            assert (await socket.send(general, "hi")).status == 201

    async def read():
        while len(seen) < 90:
            socket = await ben.connect(since=start + len(seen), opening=False)
            seen.extend([await socket.event() for _ in range(min(4, 90 - len(seen)))])
            await socket.close()

    await together(read(), *map(by_http, senders), *map(by_socket, senders))
    assert each(seen, "seq") == list(range(start + 1, start + 91))
    assert each(seen, "message") == await ben.whole_history(general)
