"""One HTTP exchange, in place of Quart-Trio's own.

Bodies are small, so each is read whole before its request is handled, and each answer is sent whole. That needs no
second task, and a client that leaves can't cancel an action halfway. The one exception is a `Handover`.
"""

from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import partial
from random import getrandbits
from typing import Any, NamedTuple

import trio
from hypercorn.typing import ASGIReceiveCallable, ASGISendCallable
from quart import Request, Response
from quart.utils import encode_headers
from quart_trio.asgi import TrioASGIHTTPConnection
from structlog.contextvars import bind_contextvars
from werkzeug.exceptions import BadHost

from hearth.api.answers import refused
from hearth.models.base import MAX_INPUT_BYTES
from hearth.models.errors import Invalid, Refusal, TooLarge
from hearth.runtime.meters import counts

BODY_SECONDS = 10
LINGER_SECONDS = 2
ROOM = "room for a large body"
"""The key, in the app's `extensions`, of an async function from a path to its `Room`, if it has more than usual."""

_SAFETY = [
    (
        b"content-security-policy",
        b"default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
        b"frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]


class Room(NamedTuple):
    max_bytes: int
    refusal: str
    turn: AbstractContextManager[None] = nullcontext()
    """It is held until the request has been handled."""


_USUAL_ROOM = Room(MAX_INPUT_BYTES, "A request can be 64 KiB at most.")


class Handover(Response):
    """A view's answer that leaves the rest of the exchange to `finish`, which may stream and watch the client.

    `finish` reads the body anew, as an ASGI application does. It may raise a refusal until it has begun to answer.
    """

    def __init__(self, finish: Callable[[Any, Any], Awaitable[None]]) -> None:
        super().__init__()
        self.finish = finish


class Exchange(TrioASGIHTTPConnection):
    async def __call__(self, receive: ASGIReceiveCallable, send: ASGISendCallable) -> None:
        request_id = f"{getrandbits(64):016x}"
        bind_contextvars(request_id=request_id)  # Each exchange has a task, and so a context, of its own.
        try:
            with ExitStack() as held:
                request = self._request(send)
                body = await _read_body(receive, request.content_length or 0, partial(self._more_room, request, held))
                if body is None:
                    return
                request.body.set_result(body)
                response = await self._answer(request)
        except Refusal as refusal:
            await _refuse_unread(refusal, request_id, receive, send)
            return
        if isinstance(response, Handover):
            await _hand_over(response, body, request_id, receive, send)
        else:
            await _send(response, request_id, send, more=False)

    async def _more_room(self, request: Request, held: ExitStack) -> Room:
        room: Room = await self.app.extensions[ROOM](request.path) or _USUAL_ROOM
        held.enter_context(room.turn)
        return room

    def _request(self, send: ASGISendCallable) -> Request:
        try:
            return self._create_request_from_scope(send)
        except (ValueError, IndexError):
            raise _bad_address() from None

    async def _answer(self, request: Request) -> Any:
        try:
            return await self.app.handle_request(request)
        except BadHost:  # Raised before the application's own handlers are in place.
            return refused(_bad_address())


def _bad_address() -> Invalid:
    return Invalid("That address is not valid.")


async def _read_body(
    receive: ASGIReceiveCallable, announced: int, more_room: Callable[[], Awaitable[Room]]
) -> bytes | None:
    """Returns None if the client left."""
    body, room, has_more = bytearray(), _USUAL_ROOM, True
    with trio.move_on_after(BODY_SECONDS):
        while True:
            size = max(announced, len(body))
            if size > room.max_bytes and room is _USUAL_ROOM:
                room = await more_room()
            if size > room.max_bytes:
                raise TooLarge(room.refusal)
            if not has_more:
                return bytes(body)
            event = await receive()
            if event["type"] != "http.request":
                return None
            body += event["body"]
            has_more = event["more_body"]
    raise Invalid("That request took too long to arrive; send it again.", "too_slow")


async def _refuse_unread(
    refusal: Refusal, request_id: str, receive: ASGIReceiveCallable, send: ASGISendCallable
) -> None:
    """Refuse a request, and discard the rest of its body for a moment.

    Closing at once would reset the connection before the client had read the answer. Also, Hypercorn can't close
    while its queue of unread pieces is full.
    """
    sent_all = trio.Event()

    async def discard() -> None:
        while True:
            if not (await receive()).get("more_body"):
                sent_all.set()

    response = refused(refusal)
    response.headers["Connection"] = "close"
    async with trio.open_nursery() as nursery:
        nursery.start_soon(discard)
        await _send(response, request_id, send, more=True)
        with trio.move_on_after(LINGER_SECONDS):
            await sent_all.wait()
        await send({"type": "http.response.body", "body": b"", "more_body": False})
        nursery.cancel_scope.cancel()


async def _hand_over(
    handover: Handover, body: bytes, request_id: str, receive: ASGIReceiveCallable, send: ASGISendCallable
) -> None:
    unread = [{"type": "http.request", "body": body, "more_body": False}]

    async def receive_anew() -> Any:
        return unread.pop() if unread else await receive()

    async def send_as_ours(event: Any) -> None:
        if event["type"] == "http.response.start":
            await _start(event["status"], event["headers"], request_id, send)
        else:
            await send(event)

    try:
        await handover.finish(receive_anew, send_as_ours)
    except Refusal as refusal:
        await _send(refused(refusal), request_id, send, more=False)


async def _start(status: int, headers: list[tuple[bytes, bytes]], request_id: str, send: ASGISendCallable) -> None:
    counts[f"http_requests:{status // 100}xx"] += 1
    headers = [*headers, *_SAFETY, (b"x-request-id", request_id.encode())]
    await send({"type": "http.response.start", "status": status, "headers": headers})


async def _send(response: Response, request_id: str, send: ASGISendCallable, *, more: bool) -> None:
    await _start(response.status_code, encode_headers(response.headers), request_id, send)
    await send({"type": "http.response.body", "body": await response.get_data(False), "more_body": more})
