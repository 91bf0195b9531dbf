"""Malformed and flooding frames are refused or paced, and others keep being served."""

import json
from contextlib import AsyncExitStack

import psutil
import pytest
import trio
from websockets.frames import Opcode

from hearth.gateway.connection import MAX_UNANSWERED
from tests.hardening.locks import locked
from tests.hardening.raw import UPGRADE, close_code, dial, frame, head, open_socket, read_frames, status_on
from tests.harness.world import eventually


def is_ack(each):
    return b'"ack"' in each.data


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (frame(b'"\xff"'), 1007),
        (frame(b"\xc3", fin=False) + frame(b"(", Opcode.CONT), 1007),
        (b"\x81\x02{}", 1002),
        (frame(b"{}", Opcode.CONT), 1002),
        (b"\x81\xff" + (2**62).to_bytes(8), 1009),
        (frame(b" " * 40_000, fin=False) + frame(b" " * 40_000, Opcode.CONT), 1009),
    ],
    ids=["not UTF-8", "not UTF-8 once joined", "unmasked", "stray fragment", "announced too large", "grows too large"],
)
async def test_a_breach_of_the_protocol_closes_the_socket(ana, data, code):
    async with await open_socket(ana) as stream:
        await stream.send_all(data)
        assert close_code(await read_frames(stream, lambda _: False)) == code


async def test_a_message_may_come_in_fragments_with_a_ping_between(ana, general):
    text = json.dumps({"type": "message.send", "ref": 1, "channelId": general.id, "body": "é"}, ensure_ascii=False)
    first, rest = text.encode()[:-3], text.encode()[-3:]
    async with await open_socket(ana) as stream:
        await stream.send_all(frame(first, fin=False) + frame(b"?", Opcode.PING) + frame(rest, Opcode.CONT))
        assert (Opcode.PONG, b"?") in [(each.opcode, each.data) for each in await read_frames(stream, is_ack)]
    assert await ana.bodies(general) == ["é"]


@pytest.mark.parametrize("opening", [frame(b"", Opcode.PING), frame(b"", fin=False)], ids=["pings", "fragments"])
async def test_a_flood_of_frames_that_say_nothing_is_not_read(ana, ben, general, opening):
    """If the gateway didn't pace the flood, it would read all of it long before the other socket's sends ended."""
    filler = opening if opening[0] & 0x80 else frame(b"", Opcode.CONT, fin=False)
    other = await ana.connect()
    async with await open_socket(ben) as stream:
        await stream.send_all(opening + filler * 8000 + frame(b"last", Opcode.PING))
        for _ in range(10):
            assert (await other.send(general, "still here")).status == 201
        await ana.send(general, "the end")
        frames = await read_frames(stream, lambda each: b"the end" in each.data)
    assert b"last" not in [each.data for each in frames]


async def test_pipelined_frames_of_64_kib_are_each_answered_and_not_kept(ana, ben, general):
    """Together, the frames are larger than the memory that the gateway may take."""
    send = {"type": "message.send", "ref": 0, "channelId": general.id, "body": "w" * 65_000}
    other = await ana.connect()

    async def flood():
        async with await open_socket(ben) as stream:
            data = frame(send)
            for _ in range(250):
                await stream.send_all(data)
            await stream.send_all(frame(send | {"ref": "last"}))
            frames = await read_frames(stream, lambda each: b'"last"' in each.data)
        assert [json.loads(each.data)["status"] for each in frames if is_ack(each)] == [400] * 251

    async with trio.open_nursery() as nursery:
        for _ in range(18):
            nursery.start_soon(flood)
        assert (await other.send(general, "still here")).status == 201


async def test_one_account_cannot_fill_the_queue_of_sends(world, hearth, ana, cyd):
    stuck, free = await cyd.new_server(), await ana.new_server()
    mark = frame({"type": "read.mark", "ref": 0, "channelId": stuck.general.id})
    other = await ana.connect()
    async with AsyncExitStack() as stack, locked(hearth.database_url, stuck.id):
        for _ in range(90):
            stream = await stack.enter_async_context(await open_socket(cyd))
            await stream.send_all(mark * MAX_UNANSWERED)
        for _ in range(10):
            assert (await other.send(free.general, "still here")).status == 201
        await world.visitor.get("/health", 200)


async def test_stalled_replays_of_large_events_hold_little_memory(hearth, ana, ben, general):
    """A whole page of events for each replay would need more memory than the gateway may take."""
    request = head(b"GET /ws?since=%d" % await ben.seq(), ben, UPGRADE)
    for _ in range(8):
        await ana.fill(general, ["\x01" * 2000] * 65)
    async with AsyncExitStack() as stack:
        for _ in range(45):
            stream = await stack.enter_async_context(await dial(hearth, request))
            assert await status_on(stream) == 101
            await stream.receive_some(1)
        assert (await (await ana.connect()).send(general, "still here")).status == 201


async def test_a_gateway_short_of_descriptors_answers_503_and_recovers(hearth, ana, general):
    gateway, first = hearth.capped["gateway"], await ana.connect()
    limits = gateway.rlimit(psutil.RLIMIT_NOFILE)

    async def upgrade(stack):
        return await status_on(await stack.enter_async_context(await dial(hearth, head(b"GET /ws", ana, UPGRADE))))

    async def has_room():
        async with AsyncExitStack() as stack:
            return await upgrade(stack) == 101

    gateway.rlimit(psutil.RLIMIT_NOFILE, (120, limits[1]))
    try:
        async with AsyncExitStack() as stack:
            await eventually(has_room)
            assert [await upgrade(stack) for _ in range(95)][-1] == 503
            assert (await first.send(general, "still here")).status == 201
        await eventually(has_room)
    finally:
        gateway.rlimit(psutil.RLIMIT_NOFILE, limits)
