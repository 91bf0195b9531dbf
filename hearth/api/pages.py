"""The web app's built files."""

import os
from mimetypes import guess_type
from pathlib import Path

import trio
from quart import Response, request
from werkzeug.security import safe_join

from hearth.models.errors import NotFound, Unavailable

STATIC = Path(__file__).parent / "static"

_ENCODINGS = {"br": ".br", "gzip": ".gz"}


async def page(path: str = "") -> Response:
    """The file at this path, or else the app's page, since only the app knows which of its URLs exist."""
    if path.split("/")[0] in ("api", "ws"):
        raise NotFound
    file = _file(path) or _file(f"{path.rstrip('/')}.html")
    if file is None and path.startswith("assets/"):
        raise NotFound
    if (file := file or _file("index.html")) is None:
        raise Unavailable("The web app hasn't been built; run `npm run build` in webui.")

    # An asset's name holds a hash of its content, so it can be cached for good.
    caching = "public, max-age=31536000, immutable" if path.startswith("assets/") else "no-cache"
    headers = {"Cache-Control": caching, "Vary": "Accept-Encoding"}
    mimetype = guess_type(file)[0] or "application/octet-stream"
    for encoding, suffix in _ENCODINGS.items():
        if request.accept_encodings[encoding] and (compressed := file.with_name(file.name + suffix)).is_file():
            file, headers["Content-Encoding"] = compressed, encoding
            break
    return Response(await trio.Path(file).read_bytes(), headers=headers, mimetype=mimetype)


def _file(path: str) -> Path | None:
    joined = safe_join(str(STATIC), path)
    return Path(joined) if joined and os.path.isfile(joined) else None  # noqa: PTH113 - Path's raises on a long name
