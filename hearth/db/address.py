"""`DATABASE_URL` as providers hand it out, for libpq. asyncpg sends Postgres each parameter that it doesn't know."""

import ssl
from functools import cache
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode

from hearth.settings import CannotStart

CONNECT_SECONDS = 5

# These only tune libpq. Hearth has Postgres send keepalives, and gives each statement a time limit.
_NOT_NEEDED = (
    "keepalives",
    "keepalives_idle",
    "keepalives_interval",
    "keepalives_count",
    "fallback_application_name",
    "sslcompression",
    "sslsni",
)
# asyncpg has neither, which is acceptable unless the URL requires it.
_UNSUPPORTED = ("channel_binding", "gssencmode")


@cache
def connect_options(url: str) -> dict[str, Any]:
    """The arguments for `asyncpg.connect`."""
    address, _, query = url.partition("?")
    given = {name: value for name, value in parse_qsl(query) if name not in _NOT_NEEDED}
    for name in _UNSUPPORTED:
        if given.pop(name, "prefer") not in ("prefer", "disable"):
            raise CannotStart(
                f"Hearth can't honour {name} in DATABASE_URL: remove it, and have Postgres's certificate checked "
                "with sslmode=verify-full and sslrootcert=system."
            )
    timeout = given.pop("connect_timeout", "0").strip()
    if not timeout.isdecimal():
        raise CannotStart("connect_timeout in DATABASE_URL is not valid: it should be a number of seconds.")
    options: dict[str, Any] = {"timeout": int(timeout) or CONNECT_SECONDS}
    if given.get("sslrootcert") == "system":
        options["ssl"] = _trusting_the_system(given)
    return options | {"dsn": f"{address}?{urlencode(given, quote_via=quote)}"}


def _trusting_the_system(given: dict[str, str]) -> ssl.SSLContext:
    """As in libpq, this implies checking the host's name, since anyone can get a public certificate."""
    context = ssl.create_default_context()
    context.set_alpn_protocols(["postgresql"])
    if "sslcert" in given:
        context.load_cert_chain(given["sslcert"], given.get("sslkey"), given.get("sslpassword", ""))
    return context
