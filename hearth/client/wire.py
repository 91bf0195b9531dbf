"""One WebSocket's bytes: the `websockets` protocol object on an anyio stream, which suits asyncio and trio alike."""

import logging
from dataclasses import dataclass, field
from typing import Any

import anyio
from anyio.abc import ByteStream
from websockets.client import ClientProtocol
from websockets.frames import DATA_OPCODES, Frame
from websockets.http11 import Response
from websockets.protocol import State
from websockets.uri import WebSocketURI

from hearth.client.endpoint import Endpoint
from hearth.client.http import refusal_in

BROKEN = (OSError, anyio.EndOfStream, anyio.BrokenResourceError, anyio.ClosedResourceError)
"""The exceptions that mean a connection has ended. `OSError` covers timeouts."""

_quiet = logging.getLogger("hearth.client.wire")
_quiet.setLevel(logging.WARNING)  # Its debug lines would show the token.


@dataclass(slots=True)
class PendingFrame:
    frame: bytes
    answered: anyio.Event = field(default_factory=anyio.Event)
    ack: dict[str, Any] | None = None

    def answer(self, ack: dict[str, Any]) -> None:
        self.ack = ack
        self.answered.set()


async def dial(endpoint: Endpoint) -> ByteStream:
    if endpoint.tls:
        return await anyio.connect_tcp(
            endpoint.host, endpoint.port, ssl_context=endpoint.tls, tls_standard_compatible=False
        )
    return await anyio.connect_tcp(endpoint.host, endpoint.port)


class ClientWire:
    def __init__(self, stream: ByteStream, endpoint: Endpoint, query: str) -> None:
        self._stream = stream
        self._endpoint = endpoint
        uri = WebSocketURI(endpoint.tls is not None, endpoint.host, endpoint.port, "/ws", query)
        self._protocol = ClientProtocol(uri, max_size=None, logger=_quiet)  # An answer may be of any size.
        self._early: list[Frame] = []
        self._fragments = b""
        self._unwritten = anyio.Event()

    @property
    def close_code(self) -> int | None:
        return self._protocol.close_rcvd.code if self._protocol.close_rcvd else None

    async def shake_hands(self) -> None:
        """Open the WebSocket. If Hearth refuses the upgrade, raise its refusal."""
        protocol = self._protocol
        request = protocol.connect()
        request.headers.update(self._endpoint.credential)
        protocol.send_request(request)
        await self._stream.send(b"".join(protocol.data_to_send()))
        while not (events := protocol.events_received()):
            if protocol.handshake_exc:
                raise anyio.EndOfStream
            try:
                protocol.receive_data(await self._stream.receive())
            except anyio.EndOfStream:
                protocol.receive_eof()  # A refusal's body may end only when the connection does.
        response, *early = events
        assert isinstance(response, Response)
        if protocol.handshake_exc:
            raise refusal_in(self._endpoint, response.status_code, response.body)
        self._early = [event for event in early if isinstance(event, Frame)]

    def send(self, text: bytes) -> None:
        if self._protocol.state is State.OPEN:
            self._protocol.send_text(text)
            self._unwritten.set()

    async def keep_writing(self) -> None:
        """Write all queued frames together. A failed write just ends this task, since the reader sees it too."""
        while True:
            await self._unwritten.wait()
            self._unwritten = anyio.Event()
            try:
                if data := b"".join(self._protocol.data_to_send()):
                    await self._stream.send(data)
            except BROKEN:
                return

    async def receive(self) -> list[bytes]:
        """The messages completed by the next read."""
        events, self._early = self._early, []
        if not events:
            if self._protocol.state is not State.OPEN:
                raise ConnectionError(f"closed with code {self.close_code}")
            self._protocol.receive_data(await self._stream.receive())
            events = [event for event in self._protocol.events_received() if isinstance(event, Frame)]
        messages = []
        for frame in events:
            if frame.opcode not in DATA_OPCODES:
                self._unwritten.set()  # The protocol may have queued a pong or a close frame in reply.
                continue
            self._fragments += frame.data
            if frame.fin:
                messages.append(self._fragments)
                self._fragments = b""
        return messages
