"""Requests to /api: one pool of connections, refusals as exceptions, and retries where they are safe."""

import ssl
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar
from urllib.parse import urlencode

import httpx2
from pydantic import TypeAdapter, ValidationError

from hearth.client.endpoint import Endpoint
from hearth.client.failures import Misconfigured, Retries, Unreachable, reason_for, refusal_from
from hearth.models.base import Model
from hearth.models.errors import Error, Refusal, TooMany, Unauthorized

T = TypeVar("T")

_TIMEOUTS = {"timeout": httpx2.Timeout(30, connect=10, pool=None).as_dict()}
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout)
_WRONG_TOKEN = "Hearth doesn't accept this token; check HEARTH_TOKEN, which may have been revoked."

seqs_seen: ContextVar[list[int] | None] = ContextVar("seqs_seen", default=None)


@cache
def _reader(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def _note_seq(seq: int | str | None) -> None:
    if (seqs := seqs_seen.get()) is not None and seq is not None:
        seqs.append(int(seq))


def target_of(path: str, query: dict[str, Any]) -> str:
    given = urlencode({name: value for name, value in query.items() if value is not None})
    return f"{path}?{given}" if given else path


def refusal_in(endpoint: Endpoint, status: int, body: bytes | bytearray) -> Refusal:
    """The refusal in an HTTP answer, which may be a proxy's and not Hearth's."""
    try:
        refusal = refusal_from(status, Error.model_validate_json(body))
    except ValidationError:
        if status == TooMany.status:
            return TooMany("There were too many requests; try again later.")
        return Unreachable(f"{endpoint.url} answered {status}, but not as Hearth does; check HEARTH_URL and any proxy.")
    if refusal.code == Unauthorized.default_code and "Authorization" in endpoint.credential:
        return Unauthorized(_WRONG_TOKEN)
    return refusal


def _connections_to(endpoint: Endpoint) -> httpx2.AsyncHTTPTransport:
    # Loading the certificates is slow, so plain HTTP gets a context without any.
    tls = endpoint.tls or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return httpx2.AsyncHTTPTransport(verify=tls, limits=httpx2.Limits(max_connections=16))


class HttpPool:
    def __init__(self, endpoint: Endpoint, patience: float, transport: httpx2.AsyncBaseTransport | None) -> None:
        self.endpoint = endpoint
        self._patience = patience
        self.reached = False
        self._transport = transport or _connections_to(endpoint)

    async def aclose(self) -> None:
        await self._transport.aclose()

    def read(self, shape: type[T], response: httpx2.Response) -> T:
        return self._validate(shape, TypeAdapter.validate_json, response.content)

    def read_ack(self, shape: type[T], ack: dict[str, Any]) -> T:
        """The answer to a `get` frame, as if it had come by HTTP."""
        _note_seq(ack.get("asOf"))
        return self._validate(shape, TypeAdapter.validate_python, ack.get("body"))

    def _validate(self, shape: type[T], validate: Callable[[TypeAdapter[T], Any], T], body: object) -> T:
        try:
            return validate(_reader(shape), body)  # type: ignore[arg-type]
        except ValidationError as invalid:
            sentence = f"{self.endpoint.url} doesn't answer as Hearth does; check HEARTH_URL, or upgrade this library."
            raise Misconfigured(sentence) from invalid

    async def request(
        self,
        method: str,
        path: str,
        body: Model | None = None,
        *,
        headers: dict[str, str] | None = None,
        repeatable: bool | None = None,
    ) -> httpx2.Response:
        """A request that isn't `repeatable` is tried again only when it is sure to have had no effect."""
        if repeatable is None:
            repeatable = method in ("GET", "PUT")
        retries = Retries(self._patience)
        while True:
            try:
                return await self.attempt(method, path, body, headers)
            except Refusal as refusal:
                harmless = isinstance(refusal, TooMany) or isinstance(refusal.__cause__, _NEVER_SENT)
                # A URL that has never answered is more likely wrong than down, so it isn't retried.
                if not (self.reached and (repeatable or harmless)):
                    raise
                await retries.wait_out(refusal)

    async def attempt(
        self,
        method: str,
        path: str,
        body: Model | None = None,
        headers: dict[str, str] | None = None,
    ) -> httpx2.Response:
        endpoint = self.endpoint
        request = httpx2.Request(
            method,
            f"{endpoint.url}/api{path}",
            headers={"Content-Type": "application/json", **endpoint.credential, **(headers or {})},
            content=body.model_dump_json(exclude_unset=True) if body else None,
            extensions=_TIMEOUTS,
        )
        try:
            response = await self._transport.handle_async_request(request)
            await response.aread()
        except httpx2.TransportError as error:
            reason = reason_for(error)
            raise Unreachable(f"Can't reach Hearth at {endpoint.url} ({reason}); check HEARTH_URL.") from error
        if not response.is_success:
            refusal = refusal_in(endpoint, response.status_code, response.content)
            self.reached |= not isinstance(refusal, Unreachable)
            raise refusal
        self.reached = True
        _note_seq(response.headers.get("Hearth-Seq"))
        return response
