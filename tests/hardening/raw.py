"""Sends raw bytes to Hearth, to make requests and frames that a correct client never would."""

import json
from contextlib import suppress

import trio
from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.protocol import State

from testbed.launcher import PATIENCE

UPGRADE = (
    b"Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
    b"Sec-WebSocket-Key: MDEyMzQ1Njc4OWFiY2RlZg==\r\n"
)


def head(start, caller=None, extra=b"", host=b"hearth"):
    headers = "".join(f"{name}: {value}\r\n" for name, value in (caller.headers if caller else {}).items())
    return b"%b HTTP/1.1\r\nHost: %b\r\n%b%b\r\n" % (start, host, headers.encode(), extra)


def frame(data, opcode=Opcode.TEXT, fin=True):
    data = json.dumps(data).encode() if isinstance(data, dict) else data
    return Frame(opcode, data, fin).serialize(mask=True)


async def dial(hearth, data=b""):
    stream = await trio.open_tcp_stream("127.0.0.1", hearth.port)
    await stream.send_all(data)
    return stream


async def status_on(stream):
    """Read the head of the next answer and return its status, or None if the connection ends first."""
    answer = b""
    with trio.fail_after(PATIENCE), suppress(trio.BrokenResourceError):
        while not answer.endswith(b"\r\n\r\n") and (byte := await stream.receive_some(1)):
            answer += byte
    return int(answer.split()[1]) if answer else None


async def status_of(hearth, data):
    async with await dial(hearth, data) as stream:
        return await status_on(stream)


async def open_socket(caller):
    stream = await dial(caller.world.hearth, head(b"GET /ws", caller, UPGRADE))
    assert await status_on(stream) == 101
    return stream


async def read_frames(stream, until):
    """Read frames up to the one that `until` accepts, or to the end of the connection."""
    protocol, frames = ClientProtocol(None, state=State.OPEN), []
    with trio.fail_after(PATIENCE), suppress(trio.BrokenResourceError):
        async for data in stream:
            protocol.receive_data(data)
            frames += (news := protocol.events_received())
            if any(map(until, news)):
                break
    return frames


def close_code(frames):
    return next((int.from_bytes(each.data[:2]) for each in frames if each.opcode is Opcode.CLOSE), None)
