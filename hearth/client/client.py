"""The client: the routes, the socket and iterators over history, for one account."""

import ssl
from collections.abc import AsyncIterator, Awaitable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from typing import Any, Self, TypeVar, Unpack
from uuid import uuid4

import anyio
import httpx2

from hearth.client.answers import Answer, streaming
from hearth.client.api import Api, Extras, new_message
from hearth.client.endpoint import bearer, locate
from hearth.client.failures import accepted
from hearth.client.http import HttpPool, seqs_seen, target_of
from hearth.client.managed_socket import ManagedSocket
from hearth.client.places import Thing, Where, destination_of
from hearth.client.stream import EventStream, Position
from hearth.models.base import Model
from hearth.models.errors import Forbidden, Invalid, NotFound
from hearth.models.frames import Draft, SendDraft, Watch
from hearth.models.requests import parse
from hearth.models.shapes import Message, Notification, Place

T = TypeVar("T")

MAX_PAGE = 100
MAX_WAITING_DRAFTS = 256
# A read that the socket refuses otherwise is repeated by HTTP, which waits out an outage or a limit.
_FINAL = (200, Forbidden.status, NotFound.status)


async def _second_opinion(socket: ManagedSocket, by_http: Awaitable[T]) -> T:
    """Repeat what the socket found invalid. If HTTP accepts it, then it was the frame that Hearth didn't know."""
    answer = await by_http
    socket.is_old = True
    return answer


class Client(Api):
    """Use it as `async with Client() as client`. `url` and `token` default to HEARTH_URL and HEARTH_TOKEN.

    A call that is safe to repeat rides out an outage of up to `patience` seconds, and then raises `Unavailable`.
    A `transport` carries its HTTP requests in place of its own connections.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        patience: float = 60,
        tls: ssl.SSLContext | None = None,
        transport: httpx2.AsyncBaseTransport | None = None,
    ) -> None:
        self._url, self._token, self._patience, self._tls = url, token, patience, tls
        self._transport = transport
        self._needs_token = True
        self._opened: HttpPool | None = None
        self._running_socket: ManagedSocket | None = None

    @classmethod
    def without_token(cls, url: str | None = None, *, patience: float = 60, tls: ssl.SSLContext | None = None) -> Self:
        """For the operator's routes, or to `sign_in` as a person."""
        client = cls(url, patience=patience, tls=tls)
        client._needs_token = False
        return client

    async def __aenter__(self) -> Self:
        if self._opened:
            raise RuntimeError("This client is open already.")
        endpoint = locate(self._url, self._tls)
        if self._needs_token:
            endpoint.credential = bearer(self._token)
        self._opened = HttpPool(endpoint, self._patience, self._transport)
        self._tasks = await anyio.create_task_group().__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        http, self._opened, self._running_socket = self._http, None, None
        self._tasks.cancel_scope.cancel()
        try:
            # The caller's exception is kept from the task group, which would wrap it in an ExceptionGroup.
            await self._tasks.__aexit__(None, None, None)
        finally:
            with anyio.CancelScope(shield=True):
                await http.aclose()

    @property
    def url(self) -> str:
        """Hearth's address, without a path."""
        return self._http.endpoint.url

    @property
    def _http(self) -> HttpPool:
        if self._opened is None:
            raise RuntimeError("Use the client inside `async with Client() as client`.")
        return self._opened

    async def _socket(self) -> ManagedSocket:
        """The socket is opened on first use, once a request has shown that the URL and token are right."""
        if self._running_socket is None and not self._http.reached:
            await self.me()
        if self._running_socket is None:
            self._running_socket = ManagedSocket(self._http.endpoint)
            self._tasks.start_soon(self._running_socket.run)
        return self._running_socket

    @property
    def _live_socket(self) -> ManagedSocket | None:
        socket = self._running_socket
        return socket if socket and socket.is_live and not socket.is_old else None

    async def _get(self, shape: type[T], path: str, **query: Any) -> T:
        target, socket = target_of(path, query), self._live_socket
        if socket and (ack := await socket.reads.get(target)):
            if ack["status"] in _FINAL:
                return self._http.read_ack(shape, accepted(ack))
            if ack["status"] == Invalid.status:
                return await _second_opinion(socket, self._fetch(shape, target))
        return await self._fetch(shape, target)

    async def _set(self, frame: dict[str, Any], method: str, path: str, body: Model | None = None) -> None:
        by_http = partial(super()._set, frame, method, path, body)
        if not (socket := self._live_socket):
            return await by_http()
        # Unlike a read, a write stays on the socket through an outage, or an abandoned frame could undo a later one.
        try:
            await socket.write(frame, self._patience)
        except Invalid:
            await _second_opinion(socket, by_http())

    async def send(self, where: Where, body: str, *, nonce: str | None = None, **extras: Unpack[Extras]) -> int:
        """Send on the socket, and return the message's id once it is stored. A retry never doubles it.

        Give a `nonce` of your own to keep that true across restarts of your program.
        """
        destination, message = destination_of(where), new_message(body, nonce, extras)
        frame = {"type": "message.send", destination.key: destination.id, "body": message.body, "nonce": message.nonce}
        frame |= message.extras
        socket = await self._socket()
        socket.drafts.withdraw(destination)
        return int((await socket.write(frame, self._patience))["messageId"])

    async def draft(self, where: Where, text: str | None = "") -> None:
        """Show those who watch a place your message so far, or with "" that you are writing. None gives up.

        Repeat it every few seconds, or it fades. A person's text is never passed on.
        """
        destination = destination_of(where)
        parse(SendDraft, {"type": "draft", "text": text})
        (await self._socket()).drafts.send(destination, text)

    def stream(
        self, where: Where, *, nonce: str | None = None, **extras: Unpack[Extras]
    ) -> AbstractAsyncContextManager[Answer]:
        """A message that grows on screen as you `write` to it, and is sent when the block ends."""
        return streaming(self, where, uuid4().hex if nonce is None else nonce, extras)

    @asynccontextmanager
    async def watch(self, *places: Where) -> AsyncIterator[AsyncIterator[Draft]]:
        """The drafts in up to 20 places, from now on. A channel includes its threads."""
        frame = {"type": "watch", "ids": [destination_of(where).id for where in places]}
        ids, socket = parse(Watch, frame | {"ref": 0}).ids, await self._socket()
        if socket.drafts.listener:
            raise RuntimeError("A client has one watch at a time.")
        listener, drafts = anyio.create_memory_object_stream[Draft](MAX_WAITING_DRAFTS)
        with listener, drafts:
            socket.drafts.listener = listener
            try:
                socket.drafts.watch(ids)
                await socket.write(frame, self._patience)  # Only this one's ack is waited for.
                yield drafts
            finally:
                socket.drafts.listener = None
                socket.drafts.watch([])

    @asynccontextmanager
    async def events(
        self, since: Position | None = None, *, max_waiting: int | None = None
    ) -> AsyncIterator[EventStream]:
        """The events after `since`, or else all that happen once this is entered.

        The stream reconnects for as long as it takes, and raises `Unauthorized` when the token is revoked. It
        reads ahead until `max_waiting` events are waiting to be taken.
        """
        socket = await self._socket()
        stream = EventStream(since, socket.wake, max_waiting)
        socket.fill(stream)
        try:
            with anyio.move_on_after(self._patience) as waiting:
                await stream.started()
            if waiting.cancelled_caught:
                raise socket.trouble
            yield stream
        finally:
            socket.stop_filling()

    async def snapshot(self, reading: Awaitable[T]) -> tuple[T, int]:
        """A read's answer and its seq: `channels, seq = await client.snapshot(client.channels())`."""
        seqs: list[int] = []
        before = seqs_seen.set(seqs)
        try:
            answer = await reading
        finally:
            seqs_seen.reset(before)
        if len(seqs) != 1:
            raise ValueError("A snapshot is of exactly one read of something that events change.")
        return answer, seqs[0]

    async def can_write(self) -> bool:
        """Whether the token may write. Asking changes nothing."""
        try:
            await self.mark_read(Place(channel_id=0))  # No channel has id 0, and 403 ranks before 404.
        except NotFound:
            pass
        except Forbidden:
            return False
        return True

    async def history(
        self, where: Where, *, before: Thing | None = None, after: Thing | None = None
    ) -> AsyncIterator[Message]:
        """Iterate over messages, newest first; or with `after`, oldest first (`after=0` starts at the beginning)."""
        while True:
            page = await self.page(where, before=before, after=after, limit=MAX_PAGE)
            for message in reversed(page.messages) if after is None else page.messages:
                yield message
            if not page.has_more:
                return
            before, after = (page.messages[0], None) if after is None else (before, page.messages[-1])

    async def server_history(self, server: Thing, *, after: Thing = 0) -> AsyncIterator[Message]:
        """Iterate over a server's messages and replies, oldest first, such as to catch up after a `Resync`."""
        while True:
            page = await self.server_page(server, after=after, limit=MAX_PAGE)
            for message in page.messages:
                yield message
            if not page.has_more:
                return
            after = page.messages[-1]

    async def notifications(self) -> AsyncIterator[Notification]:
        """The whole inbox, newest first."""
        before = None
        while True:
            inbox = await self.inbox(before=before)
            for before in inbox.notifications:
                yield before
            if not inbox.has_more:
                return
