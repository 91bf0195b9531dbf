"""The WebSocket's frames, handshake and limits."""

import json

import trio

from testbed.launcher import PATIENCE
from testbed.things import each, only
from tests.harness.proxy import Proxy
from tests.harness.world import open_world


async def test_ready_comes_once_and_says_where_the_connection_stands(ana, general):
    socket = await ana.connect(opening=False)
    ready = await socket.frame()
    assert ready == {
        "type": "ready",
        "account": ana.account,
        "lastSeq": await ana.seq(),
        "epoch": (await ana.connect()).ready.epoch,
        "heartbeatSeconds": 25,
    }
    await ana.send(general, "replayed")
    resumed = await ana.connect(opening=False, since=ready.lastSeq)
    assert each([await resumed.frame() for _ in range(2)], "type") == ["message.created", "ready"]
    await ana.send(general, "live")
    assert each([await socket.frame() for _ in range(2)], "type") == ["message.created"] * 2
    assert (await resumed.frame()).type == "message.created"


async def test_what_commits_after_the_upgrades_answer_arrives(ana, ben, general):
    for _ in range(10):
        socket = await ben.connect(opening=False)
        message = await ana.send(general)
        assert (await socket.event()).message == message
        await socket.close()


async def test_a_malformed_since_is_refused_after_credentials(world, ana):
    for since in ("-4", "undefined", "1.5", "9" * 25, "", "\x00"):
        assert await ana.refused_socket(since=since) == 400, since
    assert await world.visitor.refused_socket(since="undefined") == 401


async def test_a_socket_send_is_the_http_send(ana, ben, general):
    parent, conversation = await ana.send(general), await ana.converse(ben)
    sender, reader = await ben.connect(), await ana.connect()
    for ref, field, place in [
        ("a", "channelId", general),
        (0, "parentId", parent),
        ("🦊", "conversationId", conversation),
    ]:
        await sender.write(type="message.send", ref=ref, body=f" hi @{ana.name} ", **{field: place.id})
        ack = await sender.ack()
        message = (await ana.history(place))[-1]
        assert ack == {"type": "ack", "ref": ref, "status": 201, "messageId": message.id}
        assert message.has(body=f"hi @{ana.name}", author=ben.account)
        assert only(await reader.events(), "message.created").message == message
    assert len(await ana.inbox()) == 2


async def test_a_socket_send_is_refused_as_the_http_send_is(ana, ben, lab, general):
    hidden, closed = await ana.new_private_channel(lab), await ana.new_channel(lab)
    await ana.put(closed / "overrides" / "everyone", send="deny")
    reply, socket = await ana.send(await ana.send(general)), await ben.connect()
    for place, body, status in [
        (hidden, "", 404),
        (general.missing(), "hi", 404),
        (closed, "", 403),
        (general, " ", 400),
        (general, 7, 400),
        (general, "x" * 2001, 400),
        (reply, "hi", 400),
    ]:
        ack = await socket.send(place, body)
        assert ack == {"type": "ack", "ref": ack.ref, "status": status, **await ben.send(place, body, status)}


async def test_an_unreadable_frame_gets_400_and_the_socket_lives_on(ana, general):
    socket = await ana.connect()
    for text in ["", "{", "[]", "null", "7", "{}", "[" * 60_000, '{"type":"message.send","ref":{}}', b"\xff\x00"]:
        await socket.connection.send(text)
        ack = await socket.ack()
        assert ack.has(ref=None, status=400), text[:30]
        assert ack.error and ack.code
    for frame in [
        {"type": "dance"},
        {"type": "message.send", "body": "nowhere"},
        {"type": "message.send", "body": "twice", "channelId": general.id, "conversationId": general.id},
        {"type": "message.send", "body": "huge", "channelId": 10**25},
        {"type": "message.send", "channelId": general.id},
        {"type": "read.mark", "messageId": general.id},
        {"type": "read.mark", "channelId": general.id, "messageId": -4},
    ]:
        await socket.write(ref="r", **frame)
        assert (await socket.ack()).status == 400, frame
    assert (await socket.send(general, "still here")).status == 201


async def test_pipelined_sends_apply_in_order_across_places_and_refusals(ana, lab, general):
    places = [general, await ana.new_channel(lab), (await ana.new_server()).general, general.missing()]
    socket = await ana.connect()
    for n in range(400):
        await socket.write(type="message.send", ref=n, channelId=places[n % 4].id, body=str(n))
    acks = sorted([await socket.ack() for _ in range(400)], key=lambda ack: ack.ref)
    assert each(acks, "status") == [201, 201, 201, 404] * 100
    messages = each(await socket.events(), "message")
    assert each(messages, "body") == [str(n) for n in range(400) if n % 4 != 3]
    assert each(messages, "id") == [ack.messageId for ack in acks if ack.status == 201]
    assert await ana.whole_history(lab.general) == messages[::3]


async def test_a_read_mark_in_flight_with_a_send_never_takes_the_mark_back(ana, ben, general):
    first, socket = await ana.send(general), await ben.connect()
    await socket.write(type="read.mark", ref=1, channelId=general.id, messageId=first.id)
    await socket.write(type="message.send", ref=2, channelId=general.id, body="hi")
    assert {(await socket.ack()).status for _ in range(2)} == {201, 204}
    last = (await socket.events())[-1]
    assert last.type == "message.created"
    assert (await ben.listed(general)).has(unread=0, lastReadId=last.message.id)


async def test_a_frame_over_64_kib_closes_the_socket(ana, general):
    socket = await ana.connect()
    frame = json.dumps({"type": "message.send", "ref": 1, "channelId": general.id, "body": "hi"})
    await socket.connection.send([frame[:9], frame[9:].ljust(65536 - 9)])
    assert (await socket.ack()).status == 201
    await socket.connection.send(frame.ljust(65537))
    assert await socket.closed() == 1009


async def test_an_account_has_at_most_100_sockets(atlas, beacon):
    sockets = [await atlas.connect() for _ in range(100)]
    assert await (await atlas.new_token()).refused_socket() == 429
    await beacon.connect()
    await sockets[0].connection.aclose()
    await atlas.connect()


async def test_heartbeats_carry_the_seq_and_keep_a_quiet_link_open(launch):
    hearth = launch(HEARTH_HEARTBEAT_SECONDS=0.25)
    with Proxy(hearth.port, idle_seconds=1.5) as proxy:
        async with open_world(hearth) as world:
            atlas = await world.agent()
            hive = await atlas.new_server()
            socket = await (await atlas.new_token(serverIds=[hive.id])).connect(through=proxy)
            assert socket.ready.heartbeatSeconds == 0.25
            await atlas.new_server(name="Out of the token's sight")
            latest = {"type": "heartbeat", "lastSeq": await atlas.seq()}
            with trio.fail_after(PATIENCE):  # Any number of heartbeats may have been sent before that seq.
                while (frame := await socket.frame()) != latest:
                    assert frame.type == "heartbeat"
            assert [await socket.frame() for _ in range(8)] == [latest] * 8


async def test_a_stalled_reader_is_closed_with_4408_and_can_replay_all(world, ana, ben, general):
    bodies = [f"{n:04}".ljust(2000, "x") for n in range(10_000)]
    gateway = world.hearth.gateway()
    with Proxy(world.hearth.port) as proxy:
        stalled, sender = await ben.connect(through=proxy), await ana.connect()
        start = stalled.seq
        proxy.stall()
        memory = []
        for first in range(0, len(bodies), 200):
            assert set(each(await sender.send_all(general, bodies[first : first + 200]), "status")) == {201}
            assert len(await sender.events()) == 200
            memory.append(gateway.memory_info().rss)
        proxy.restore()
        assert await stalled.closed() == 4408
    assert memory[-1] - memory[len(memory) // 2] < 10 * 2**20, "Memory grew as fast as the messages came."
    resumed = await ben.connect(since=stalled.seq)
    assert [event.message.body for event in stalled.unread + resumed.replayed] == bodies
    assert resumed.ready.lastSeq == start + len(bodies)
