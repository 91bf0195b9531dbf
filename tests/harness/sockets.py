"""A WebSocket to Hearth that checks every frame's shape and every event's seq as it reads."""

import itertools
import json

import pytest
import trio
from pydantic import TypeAdapter
from websockets.exceptions import ConnectionClosed

from hearth.models.events import AnyEvent
from hearth.models.frames import ControlFrame
from testbed.launcher import PATIENCE
from testbed.things import each, read

_EVENT, _CONTROL = TypeAdapter(AnyEvent), TypeAdapter(ControlFrame)


def place_field(place):
    """How a frame names a channel, a conversation or a parent."""
    return {"parentId" if "body" in place else "conversationId" if "with" in place else "channelId": place.id}


class Socket:
    def __init__(self, caller, connection, since):
        self.caller = caller
        self.connection = connection
        self.seq = since
        """The last seq read."""
        self.resynced = False
        self.replayed = []
        self.ready = None
        self._has_had_ready = False
        self._events = []
        self._acks = []
        self._drafts = []
        self._refs = itertools.count(1)
        self._markers_seen = caller.markers.sent

    async def read_opening(self):
        """Read up to `ready`, and keep what came before it in `replayed`."""
        while (frame := await self.frame()).type != "ready":
            if frame.type == "resync.required":
                assert not self.replayed, "resync.required must come first."
                self.resynced, self.seq = True, None
            elif "seq" in frame and not self.caller.markers.made(frame):
                self.replayed.append(frame)
        assert self.seq in (None, frame.lastSeq) or (self.caller.limited and self.seq < frame.lastSeq)
        self.ready, self.seq = frame, frame.lastSeq

    async def frame(self):
        """The next frame of any kind."""
        with trio.fail_after(PATIENCE / 3):
            text = await self.connection.recv()
        assert isinstance(text, str)
        frame = read(text)
        (_EVENT if "seq" in frame else _CONTROL).validate_json(text)
        assert frame.get("status") != 500, frame
        if frame.type == "ready":
            assert not self._has_had_ready, "`ready` came twice."
            self._has_had_ready = True
        if "seq" in frame:
            in_order = self.seq in (None, frame.seq - 1) or (self.caller.limited and self.seq < frame.seq)
            assert in_order, f"{frame} came after seq {self.seq}."
            self.seq = frame.seq
        return frame

    async def event(self):
        """The next event."""
        await self._read_until(lambda: self._events)
        return self._events.pop(0)

    async def events(self):
        """Every event not read yet. A marker event, caused now, proves that no other is on its way."""
        await self.caller.markers.send()
        await self._read_until(lambda: self._markers_seen == self.caller.markers.sent)
        events, self._events = self._events, []
        return events

    async def types(self):
        return each(await self.events(), "type")

    async def write(self, **frame):
        await self.connection.send(json.dumps(frame))

    async def ack(self):
        await self._read_until(lambda: self._acks)
        return self._acks.pop(0)

    async def ask(self, type, place, **fields):
        """Write one frame, and return its ack."""
        ref = next(self._refs)
        await self.write(type=type, ref=ref, **place_field(place), **fields)
        ack = await self.ack()
        assert ack.ref == ref, ack
        return ack

    async def send(self, place, body, **fields):
        return await self.ask("message.send", place, body=body, **fields)

    async def watch(self, *places):
        await self.write(type="watch", ref="watch", ids=each(places, "id"))
        assert await self.ack() == {"type": "ack", "ref": "watch", "status": 204}
        return self

    async def write_draft(self, place, text=""):
        await self.write(type="draft", text=text, **place_field(place))

    async def draft(self):
        """The next draft."""
        await self._read_until(lambda: self._drafts)
        return self._drafts.pop(0)

    async def send_all(self, place, bodies):
        """Send them all without waiting between, and return the acks in the order of `bodies`."""

        async def write_all():
            for ref, body in enumerate(bodies):
                await self.write(type="message.send", ref=ref, body=body, **place_field(place))

        async with trio.open_nursery() as nursery:
            nursery.start_soon(write_all)
            acks = [await self.ack() for _ in bodies]
        return sorted(acks, key=lambda ack: ack.ref)

    async def closed(self):
        """Read to the end, and return the close code. What came before it is in `unread`."""
        with pytest.raises(ConnectionClosed):
            await self._read_until(lambda: False)
        return self.connection.close_code

    @property
    def unread(self):
        return self._events

    async def close(self):
        """Hang up at once, without a closing handshake, as when the network fails."""
        await trio.aclose_forcefully(self.connection)

    async def _read_until(self, done):
        with trio.fail_after(PATIENCE):
            while not done():
                frame = await self.frame()
                if frame.type == "ack":
                    self._acks.append(frame)
                elif frame.type == "draft":
                    self._drafts.append(frame)
                elif self.caller.markers.made(frame):
                    self._markers_seen += frame.type == "block.removed"
                elif "seq" in frame:
                    self._events.append(frame)
