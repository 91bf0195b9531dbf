"""The route /mcp: who may use it, whose turn it is, and when waits end. The MCP server itself is passed in."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from typing import Any, Protocol

import trio
from quart import Quart, Response, request

from hearth.api.answers import refused
from hearth.api.call import Services
from hearth.api.exchange import Handover
from hearth.core.access.viewer import Viewer
from hearth.ingress.caller import Caller, foreign_origin
from hearth.ingress.lines import Lines
from hearth.ingress.turns import too_many_waiting
from hearth.models.errors import Invalid, TooMany, Unauthorized

# Each is for one account, in one process.
AT_ONCE = 2
MAX_QUEUED = 64
MAX_WAITS = 8

IMPORT_SWITCH_SECONDS = 0.0002


class McpAnswer(Protocol):
    """Answers one request, as an ASGI application does. `hearth.mcp.http.answer` explains the arguments."""

    async def __call__(
        self,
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
        waiting: Callable[[], AbstractContextManager[Callable[[], None]]],
    ) -> None: ...


Loader = Callable[[], McpAnswer]


class McpRoute:
    def __init__(self, app: Quart, services: Services, load: Loader) -> None:
        self._app, self._services, self._load = app, services, load
        self._loaded: McpAnswer | None = None
        self._loading = trio.Lock()
        self._turns = Lines(AT_ONCE)
        self._waits: defaultdict[int, set[trio.CancelScope]] = defaultdict(set)
        self._stopping = False
        for path in ("/mcp", "/mcp/"):
            app.add_url_rule(path, path, self._admit, methods=["GET", "POST", "DELETE"])

    def end_waits(self) -> None:
        """Each still gets its answer, with the cursor that carries on at the next Hearth."""
        self._stopping = True
        for waits in self._waits.values():
            for wait in waits:
                wait.cancel()

    async def _admit(self) -> Response:
        caller = Caller(request.headers.getlist, request.remote_addr or "", self._services.settings)
        url = _local_url(request.scope["server"])
        _require_known_origin(caller, url)
        if not (viewer := await self._agent(caller)):
            answer = refused(Unauthorized("Send a valid agent's token, as “Authorization: Bearer TOKEN”."))
            reason = ', error="invalid_token"' if caller.bearer else ""
            answer.headers["WWW-Authenticate"] = f'Bearer realm="Hearth"{reason}'
            return answer
        if request.method != "POST":  # There are no sessions, so nothing to listen to or to end.
            answer = refused(Invalid("This address takes only POST, as MCP's Streamable HTTP transport sends it."))
            answer.status_code, answer.headers["Allow"] = 405, "POST"
            return answer
        return Handover(partial(self._answer, await self._server(), caller, viewer, url, request.scope))

    async def _agent(self, caller: Caller) -> Viewer | None:
        if not caller.bearer:  # A cookie is never looked at.
            return None
        await self._services.pacer.wait(caller.digest)
        try:
            return await self._services.reader.authenticate(caller.digest)
        except Unauthorized:
            return None

    async def _server(self) -> McpAnswer:
        """The SDK takes most of a second and 30 MB to import, so that waits for its first use, and runs in a thread."""
        async with self._loading:
            if self._loaded is None:
                # After each system call, the event loop would otherwise wait 5 ms for that thread to let go of the GIL.
                usual = sys.getswitchinterval()
                sys.setswitchinterval(IMPORT_SWITCH_SECONDS)
                try:
                    self._loaded = await trio.to_thread.run_sync(self._load)
                finally:
                    sys.setswitchinterval(usual)
            return self._loaded

    async def _answer(
        self, answer: McpAnswer, caller: Caller, viewer: Viewer, url: str, scope: Any, receive: Any, send: Any
    ) -> None:
        if self._turns.waiting(viewer.id) >= MAX_QUEUED:
            raise too_many_waiting()
        with ExitStack() as turn:
            turn.enter_context(await self._turns.enter(viewer.id))
            await answer(
                scope,
                receive,
                send,
                api=partial(self._api, caller),
                url=url,
                token=caller.bearer or "",
                username=viewer.account.username,
                can_write=not viewer.read_only,
                site=caller.site,
                waiting=partial(self._waiting, viewer.id, turn),
            )

    async def _api(self, caller: Caller, scope: Any, receive: Any, send: Any) -> None:
        """A tool's request counts against its caller's address. As with any other, leaving can't cancel it halfway."""
        with trio.CancelScope(shield=True):
            await self._app(scope | {"client": (str(caller.address), 0)}, receive, send)

    @contextmanager
    def _waiting(self, account_id: int, turn: ExitStack) -> Iterator[Callable[[], None]]:
        waits = self._waits[account_id]
        if len(waits) >= MAX_WAITS:
            raise TooMany(f"This account has {MAX_WAITS} waits open already; let one of them end first.")
        with trio.CancelScope() as wait:
            waits.add(wait)
            if self._stopping:
                wait.cancel()
            try:
                yield turn.close
            finally:
                waits.remove(wait)


def _local_url(server: Any) -> str:
    """Where this process took the request, and so where it is sure to reach Hearth's socket."""
    host, port = server[0].removeprefix("::ffff:"), server[1]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _require_known_origin(caller: Caller, url: str) -> None:
    """The `Host` header is no evidence: a page whose name was pointed at this machine sends one that matches."""
    known = ("", caller.settings.origin, url, f"http://localhost:{url.rpartition(':')[2]}")
    if caller.header("Origin").lower() not in known:
        raise foreign_origin()
