"""The Quart application."""

from functools import partial

import structlog
from quart import Response, request
from quart_trio import QuartTrio
from werkzeug.exceptions import HTTPException, MethodNotAllowed, RequestEntityTooLarge, RequestTimeout

from hearth.api import openapi, pages
from hearth.api.call import Call, Services
from hearth.api.route import Input, Route
from hearth.api.routes import ROUTES
from hearth.callers import Caller
from hearth.models.base import MAX_INPUT_BYTES
from hearth.models.errors import Invalid, NotFound, Refusal, TooLarge, refusal_for

BODY_SECONDS = 10

_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'"
)
_SAFETY = {"Content-Security-Policy": _POLICY, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin"}

log = structlog.get_logger()


def make_app(services: Services) -> QuartTrio:
    app = QuartTrio("hearth", static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=MAX_INPUT_BYTES, BODY_TIMEOUT=BODY_SECONDS, PROVIDE_AUTOMATIC_OPTIONS=False)
    app.url_map.merge_slashes = False
    for routes in ROUTES.values():
        for route in routes:
            view = partial(_answer, services, route)
            app.add_url_rule(f"/api{route.path}", f"{route.method} {route.path}", view, methods=[route.method])
    app.add_url_rule("/api/openapi.json", "openapi", _openapi)
    app.add_url_rule("/", "home", pages.page)
    app.add_url_rule("/<path:path>", "page", pages.page)
    app.register_error_handler(Exception, _refuse)
    app.after_request(_add_safety)
    return app


def _json(body: bytes | str, status: int, headers: dict[str, str]) -> Response:
    return Response(body, status, {"Cache-Control": "no-store", **headers}, content_type="application/json")


async def _answer(services: Services, route: Route, /, **path: str) -> Response:
    call = Call(services, Caller(request.headers.getlist, request.remote_addr or "", services.settings), route.status)
    body = await request.get_data(True, False, False) if route.method != "GET" else b""
    return _json(await route.run(call, Input(path, request.query_string, body)), call.status, call.headers)


async def _openapi() -> Response:
    return _json(openapi.document(), 200, {})


async def _refuse(error: Exception) -> Response:
    match error:
        case Refusal():
            refusal = error
        case RequestEntityTooLarge():
            refusal = TooLarge("A request can be 64 KiB at most.")
        case RequestTimeout():
            refusal = Invalid("That request took too long to arrive; send it again.", "too_slow")
        case HTTPException(code=404) | MethodNotAllowed():
            refusal = NotFound()
        case _:
            log.error("request failed", route=request.endpoint, exc_info=error)
            refusal = refusal_for(error)
    # Hypercorn hangs up on a request whose body is unread, so the client must be told not to reuse the connection.
    ending = {} if not isinstance(error, RequestTimeout) and await _read_to_end() else {"Connection": "close"}
    return _json(refusal.to_error().to_json(), refusal.status, refusal.headers | ending)


async def _read_to_end() -> bool:
    try:
        await request.get_data(True, False, False)
    except HTTPException:
        return False
    return True


async def _add_safety(response: Response) -> Response:
    response.headers.extend(_SAFETY)
    return response
