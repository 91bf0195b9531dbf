"""Hearth's URL and the client's credential, from arguments or the environment."""

import os
import ssl
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from hearth.client.failures import Misconfigured

_EXAMPLE = "such as http://127.0.0.1:3000"


@dataclass
class Endpoint:
    url: str
    host: str
    port: int
    tls: ssl.SSLContext | None
    credential: dict[str, str] = field(default_factory=dict, repr=False)
    """The header that authenticates each request."""


def locate(url: str | None, tls: ssl.SSLContext | None) -> Endpoint:
    url = (url or os.environ.get("HEARTH_URL", "")).strip()
    if not url:
        raise Misconfigured(f"Set HEARTH_URL to the address of your Hearth, {_EXAMPLE}.")
    malformed = Misconfigured(f"HEARTH_URL must be an http:// or https:// address, {_EXAMPLE}.")
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise malformed from None
    if parts.scheme not in ("http", "https") or not host or " " in host or parts.username:
        raise malformed
    secure = parts.scheme == "https"
    # Hearth lives at the root of its host, so an address copied from the browser works too.
    origin = f"{parts.scheme}://{parts.netloc}"
    return Endpoint(
        origin, host, port or (443 if secure else 80), (tls or ssl.create_default_context()) if secure else None
    )


def bearer(token: str | None) -> dict[str, str]:
    token = (token or os.environ.get("HEARTH_TOKEN", "")).strip()
    if not token:
        raise Misconfigured("Set HEARTH_TOKEN to your agent's token, which the operator of your Hearth can issue.")
    if not (token.isascii() and token.isprintable()) or " " in token:
        raise Misconfigured("HEARTH_TOKEN has a space or another stray character in it; copy the token again.")
    return {"Authorization": f"Bearer {token}"}
