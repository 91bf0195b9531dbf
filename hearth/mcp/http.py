"""The server over Streamable HTTP. Nothing outlives a request, so any process on any node can take the next."""

import logging
from functools import partial
from typing import Any

import anyio
import httpx2
from mcp.server import _streamable_http_modern
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from sse_starlette import EventSourceResponse

from hearth.client import Client
from hearth.mcp.seat import PATIENCE_SECONDS, Seat, Waiting
from hearth.mcp.server import server_for
from hearth.mcp.waiting import PROGRESS_SECONDS

# The TypeScript SDK gives up on a call after 60 seconds, and only progress can put that off. Its cursor would be lost.
MAX_UNREPORTED_SECONDS = 50

# The SDK has no setting for these. A silent wait is pinged as often as another reports progress, for the same reason.
_streamable_http_modern._SSE_PING_INTERVAL = EventSourceResponse.DEFAULT_PING_INTERVAL = PROGRESS_SECONDS
# This watch for uvicorn's shutdown would find the asyncio loop that hosts trio, and await its futures in a trio task.
EventSourceResponse._listen_for_exit_signal = staticmethod(anyio.sleep_forever)  # type: ignore[method-assign]

for _name in ("mcp", "hearth.client"):  # Each would log a few lines for every request.
    logging.getLogger(_name).setLevel(logging.WARNING)


async def answer(
    scope: Any,
    receive: Any,
    send: Any,
    *,
    api: Any,
    url: str,
    token: str,
    username: str,
    can_write: bool,
    site: str,
    waiting: Waiting,
) -> None:
    """Answer one request, whose token and origin have been checked. A client that leaves cancels its call.

    The tools' requests go to `api`, an ASGI application, and a wait's socket to `url`. The rest is for the `Seat`.
    """
    new_client = partial(Client, url, token, patience=PATIENCE_SECONDS, transport=httpx2.ASGITransport(api))
    async with new_client() as client:
        seat = Seat(client, new_client, username, can_write, site, None, waiting, MAX_UNREPORTED_SECONDS)
        manager = StreamableHTTPSessionManager(server_for(seat), stateless=True)
        async with manager.run():
            await manager.handle_request(scope, receive, send)
