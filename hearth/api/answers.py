"""JSON answers."""

from quart import Response

from hearth.models.errors import Refusal


def json_answer(body: bytes | str, status: int, headers: dict[str, str]) -> Response:
    return Response(body, status, {"Cache-Control": "no-store", **headers}, content_type="application/json")


def refused(refusal: Refusal) -> Response:
    return json_answer(refusal.to_error().to_json(), refusal.status, refusal.headers)
