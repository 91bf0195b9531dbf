"""The browsable reference at /docs, drawn from the OpenAPI document."""

import json
from collections import defaultdict
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader
from markupsafe import Markup
from quart import Response

from hearth.api import openapi

_HEADERS = {"Cache-Control": "no-cache"}
_SOCKET = {"Events": "Event", "Control frames": "ControlFrame", "Client frames": "ClientFrame"}


async def page() -> Response:
    return Response(_html(), headers=_HEADERS, mimetype="text/html")


async def style() -> Response:
    return Response(_css(), headers=_HEADERS, mimetype="text/css")


@cache
def _css() -> bytes:
    return b"\n".join(files(__name__).joinpath(name).read_bytes() for name in ("colours.css", "style.css"))


@cache
def _html() -> str:
    document = json.loads(openapi.document())
    schemas = document["components"]["schemas"]
    routes = defaultdict(list)
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            routes[operation["tags"][0]].append({"method": method.upper(), "path": path, **operation})
    frames = {
        title: {kind: _name(ref) for kind, ref in schemas[union]["discriminator"]["mapping"].items()}
        for title, union in _SOCKET.items()
    }
    shown = {*_SOCKET.values(), *(name for names in frames.values() for name in names.values())}
    templates = Environment(loader=PackageLoader(__name__, "."), autoescape=True, trim_blocks=True, lstrip_blocks=True)
    templates.filters.update(name=_name, prose=_prose)
    return templates.get_template("page.html").render(
        version=document["info"]["version"],
        routes=routes,
        frames=frames,
        schemas=schemas,
        shapes=[name for name in schemas if name not in shown],
    )


def _name(ref: str) -> str:
    return ref.rpartition("/")[2]


def _prose(text: str) -> Markup:
    """Backticks mark code."""
    parts = enumerate(text.split("`"))
    return Markup().join(Markup("<code>{}</code>").format(part) if index % 2 else part for index, part in parts)
