"""A browser or an agent's deployment: one credential, one socket that resumes, and a record of all that passes."""

import asyncio
import itertools
import random
import re
from contextlib import suppress
from functools import cache
from time import monotonic

import orjson

from tests.faults.history import Call, Connection
from tests.faults.links import Network, RawSocket

SILENT_SECONDS = 3

_NUMBERED = re.compile(rb'\{"seq":(\d+),').match
_credentials = itertools.count(1)
_refs = itertools.count(1)


@cache
def event_of(rest):
    """An event is parsed and kept once, however many connections get it."""
    return orjson.loads(b"{" + rest)


class Device:
    def __init__(self, history, port, account, header, token=None, notice=None):
        self.history = history
        self.network = Network(port)
        self.account = account
        self.token = token
        self.credential = token or next(_credentials)
        self.seq = 0 if notice else None
        """The device that acts on events follows them from the first. The others start from now."""
        self.ready = False
        self.signed_out = False
        self.persists = False
        """Whether it goes on connecting after a 401 or a 4401, as it must to outlast a suspension."""
        self.answer_headers = {}
        self._header = header
        self._notice = notice
        self._epoch = self._socket = self._connection = self._serial = None
        self._acks = {}

    async def call(self, action, method, path, body=None, **about):
        call = self._begin(action, (body or {}) | about)
        answer = await self.network.request(method, path, self._header, orjson.dumps(body) if body else b"")
        if answer:
            call.status, self.answer_headers, call.content = answer
            call.seq = int(seq) if (seq := self.answer_headers.get("hearth-seq")) else None
            call.repeated = "," in self.answer_headers.get("x-nodes", "")
        return await self._end(call)

    async def frame(self, action, type, fields, **about):
        """The device must be `ready`."""
        call, ref = self._begin(action, fields | about), next(_refs)
        call.connection = self._serial
        self._acks[ref] = answer = asyncio.get_running_loop().create_future()
        self._socket.send(orjson.dumps({"type": type, "ref": ref, **fields}))
        call.status, call.content = await answer
        if type == "get" and call.succeeded:
            ack = call.answer
            call.seq, call.content = ack["asOf"], orjson.dumps(ack["body"])
        return await self._end(call)

    def draft(self, fields):
        """The device must be `ready`."""
        self.history.drafts.append(Call(self.account, self.credential, "draft", fields, monotonic()))
        self._socket.send(orjson.dumps({"type": "draft", **fields}))

    def _begin(self, action, about):
        self.history.calls.append(Call(self.account, self.credential, action, about, monotonic()))
        return self.history.calls[-1]

    async def _end(self, call):
        call.ended = monotonic()
        if call.status is None or call.status >= 500:
            await asyncio.sleep(random.uniform(0.1, 0.5))
        elif not call.about.get("again"):
            self.history.operations += 1
        return call

    async def stay_connected(self):
        while not self.signed_out:
            with suppress(OSError):
                await self._connect()
            await asyncio.sleep(random.uniform(0.05, 0.5))

    async def _connect(self):
        query = "" if self.seq is None else f"?since={self.seq}" + (f"&epoch={self._epoch}" if self._epoch else "")
        self._connection = connection = Connection(self.account, self.credential, self.seq, monotonic())
        self._socket = socket = await self.network.open(RawSocket(self.network, query, self._header, self._receive))
        self._serial = len(self.history.connections)
        self.history.connections.append(connection)
        try:
            while socket.heard and not socket.lost.done():
                socket.heard = False
                await asyncio.wait([socket.lost], timeout=SILENT_SECONDS)
        finally:
            socket.transport.abort()
            connection.closed, connection.close_code = monotonic(), socket.close_code
            connection.node = socket.headers.get("x-nodes", "").rpartition(" ")[2]
            self.ready = False
            self.signed_out = not self.persists and (socket.status == 401 or socket.close_code == 4401)
            for ref in list(self._acks):
                self._settle(ref, None, b"")

    def _receive(self, text):
        if not self._connection.frames:
            self._connection.first_heard = monotonic()
        if numbered := _NUMBERED(text):
            self.seq, event = int(numbered[1]), event_of(text[numbered.end() :])
            self._connection.frames.append((self.seq, event))
            if self._notice:
                self._notice(event)
        elif (frame := orjson.loads(text))["type"] == "ack":
            self._settle(frame["ref"], frame["status"], text)
        elif frame["type"] == "draft":
            self._connection.drafts.append((monotonic(), frame))
        else:
            self._connection.frames.append((None, frame))
            self.seq = frame.get("lastSeq", self.seq)
            if frame["type"] == "ready":
                self.ready, self._epoch = True, frame["epoch"]

    def _settle(self, ref, status, content):
        if not (answer := self._acks.pop(ref)).done():
            answer.set_result((status, content))
