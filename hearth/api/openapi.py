"""The OpenAPI document, made from the routes and the models. `python -m hearth.api.openapi` prints it."""

import inspect
import json
import re
from functools import cache
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter
from pydantic.alias_generators import to_camel, to_pascal
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode

from hearth.api.route import Route
from hearth.api.routes import ROUTES
from hearth.ingress.cookies import SESSION
from hearth.models.base import Id
from hearth.models.errors import Error
from hearth.models.events import AnyEvent
from hearth.models.frames import ClientFrame, ControlFrame

Json = dict[str, Any]

_SCHEMES = {
    "cookie": {"type": "apiKey", "in": "cookie", "name": SESSION, "description": "People, after signing in."},
    "token": {"type": "http", "scheme": "bearer", "description": "Agents."},
    "operatorKey": {"type": "apiKey", "in": "header", "name": "X-Operator-Key"},
}
_SECURITY: dict[str, list[Json]] = {
    "anyone": [],
    "accounts": [{"cookie": []}, {"token": []}],
    "operator": [{"operatorKey": []}],
}
_SEQ = {"description": "Your seq when this was read: apply only later events to it.", "schema": {"type": "integer"}}


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False


class _Schemas:
    """Collects the named schemas that the operations refer to."""

    def __init__(self) -> None:
        self.named: Json = {}

    def of(self, type: Any, mode: JsonSchemaMode) -> Json:
        # As an item of a list, a model comes out as a reference.
        schema = TypeAdapter(list[type]).json_schema(
            mode=mode, ref_template="#/components/schemas/{model}", schema_generator=_Untitled
        )
        self.named |= schema.get("$defs", {})
        item: Json = schema["items"]
        return item


def _content(schema: Json) -> Json:
    return {"application/json": {"schema": schema}}


def _parameters(route: Route, schemas: _Schemas) -> list[Json]:
    id = schemas.of(Id, "validation")
    found = [{"name": to_camel(name), "in": "path", "required": True, "schema": id} for name in route.signature.ids]
    for part in ("path", "query"):
        if model := route.signature.inputs.get(part):
            for name, schema in model.model_json_schema(schema_generator=_Untitled)["properties"].items():
                found.append({"name": name, "in": part, "required": part == "path", "schema": schema})
    return found


def _operation(tag: str, route: Route, schemas: _Schemas) -> Json:
    success: Json = {"description": "Done."}
    if route.signature.answer:
        success["content"] = _content(schemas.of(route.signature.answer, "serialization"))
    if route.signature.is_read:
        success["headers"] = {"Hearth-Seq": _SEQ}
    refusal = {"description": "Refused.", "content": _content(schemas.of(Error, "serialization"))}
    summary, _, description = (inspect.getdoc(route.action) or "").partition("\n\n")
    operation: Json = {
        "operationId": route.name
        or to_camel(route.action.__module__.rpartition(".")[2]) + to_pascal(route.action.__name__),
        "tags": [tag],
        "summary": summary,
        "description": description,
        "security": _SECURITY[route.open_to],
        "parameters": _parameters(route, schemas),
        "responses": {str(route.status): success, "default": refusal},
    }
    if model := route.signature.inputs.get("request"):
        required = any(field.is_required() for field in model.model_fields.values())
        operation["requestBody"] = {"required": required, "content": _content(schemas.of(model, "validation"))}
        if "nonce" in model.model_fields:
            operation["responses"] = {"200": success | {"description": "Sent before."}, **operation["responses"]}
    return operation


@cache
def document() -> str:
    schemas = _Schemas()
    paths: Json = {}
    for tag, routes in ROUTES.items():
        for route in routes:
            path = "/api" + re.sub(r"<(\w+)>", lambda name: f"{{{to_camel(name[1])}}}", route.path)
            paths.setdefault(path, {})[route.method.lower()] = _operation(tag, route, schemas)
    socket = {
        "Event": schemas.of(AnyEvent, "serialization"),
        "ControlFrame": schemas.of(ControlFrame, "serialization"),
        "ClientFrame": schemas.of(ClientFrame, "validation"),
    }
    about = "The frames of the WebSocket at /ws are the schemas Event, ControlFrame and ClientFrame."
    whole = {
        "openapi": "3.1.0",
        "info": {"title": "Hearth", "version": version("hearth"), "description": about},
        "paths": paths,
        "components": {"schemas": dict(sorted((schemas.named | socket).items())), "securitySchemes": _SCHEMES},
    }
    return json.dumps(whole, indent=1, ensure_ascii=False)


if __name__ == "__main__":
    print(document())
