"""The Quart application."""

from functools import partial

from quart import Response, request
from quart_trio import QuartTrio
from werkzeug.exceptions import HTTPException

from hearth.api import openapi, operator, pages
from hearth.api.answers import json_answer, refused
from hearth.api.call import Call, Services
from hearth.api.exchange import ROOM, Exchange
from hearth.api.route import Route
from hearth.api.routes import ROUTES
from hearth.api.webhooks import routes as webhooks
from hearth.api.webhooks.intake import Intake
from hearth.ingress.caller import Caller
from hearth.ingress.signature import Input
from hearth.models.errors import NotFound
from hearth.runtime.faults import refusal_for


def make_app(services: Services) -> QuartTrio:
    app = QuartTrio("hearth", static_folder=None)
    intake = Intake(services.pool, services.batcher)
    app.asgi_http_class = Exchange
    app.extensions[ROOM] = partial(webhooks.room_for_large_body, intake)
    app.config["PROVIDE_AUTOMATIC_OPTIONS"] = False
    app.url_map.merge_slashes = False
    for routes in ROUTES.values():
        for route in routes:
            view = partial(_answer, services, route)
            app.add_url_rule(f"/api{route.path}", f"{route.method} {route.path}", view, methods=[route.method])
    app.add_url_rule("/api/openapi.json", "openapi", _openapi)
    app.add_url_rule("/metrics", "metrics", partial(_metrics, services))
    webhooks.add_addresses(app, intake)
    app.add_url_rule("/", "home", pages.page)
    app.add_url_rule("/<path:path>", "page", pages.page)
    app.register_error_handler(Exception, _refuse)
    return app


def _call(services: Services, status: int) -> Call:
    return Call(services, Caller(request.headers.getlist, request.remote_addr or "", services.settings), status)


async def _metrics(services: Services) -> Response:
    return await operator.scrape(_call(services, 200))


async def _answer(services: Services, route: Route, /, **path: str) -> Response:
    call = _call(services, route.status)
    body = await request.body if route.method != "GET" else b""
    answer = json_answer(await route.run(call, Input(path, request.query_string, body)), call.status, call.headers)
    for cookie in call.cookies.values():
        answer.headers.add("Set-Cookie", cookie)
    return answer


async def _openapi() -> Response:
    return json_answer(openapi.document(), 200, {})


async def _refuse(error: Exception) -> Response:
    if isinstance(error, HTTPException) and error.code in (404, 405):
        return refused(NotFound())
    return refused(refusal_for(error, "request failed", route=request.endpoint))
