"""Hearth's one port."""

import errno
import http.client
import os
import socket
import time
from contextlib import closing

from hearth.settings import CannotStart

# The backlog holds every client reconnecting at once after a restart. The kernel caps it at net.core.somaxconn.
_BACKLOG = 65535
# The API processes of a Hearth that was just killed take a moment to let go of the port.
_RELEASE_SECONDS = 1.5


def listen(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise CannotStart(f"HEARTH_HOST is not valid: {host!r} is neither an address nor a known name.") from None
    family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    deadline = time.monotonic() + _RELEASE_SECONDS
    while True:
        try:
            return socket.create_server(address, family=family, backlog=_BACKLOG, dualstack_ipv6=address[0] == "::")
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                reason = os.strerror(error.errno or 0).lower()
                raise CannotStart(f"Hearth can't listen on {host}, port {port}: {reason}.") from None
            if time.monotonic() > deadline:
                raise CannotStart(f"Port {port} is already in use: stop what uses it, or set PORT.") from None
        time.sleep(0.05)


def local_address(listener: socket.socket) -> str:
    """The `host:port` at which this machine reaches the listener."""
    return address_of(*listener.getsockname()[:2])


def address_of(host: str, port: int) -> str:
    if (host := host.strip("[]")) in ("0.0.0.0", "::"):
        host = "127.0.0.1"
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def is_healthy(address: str) -> bool:
    try:
        with closing(http.client.HTTPConnection(address, timeout=5)) as connection:
            connection.request("GET", "/api/health")
            answer = connection.getresponse()
            answer.read()
            return answer.status == http.HTTPStatus.OK
    except (OSError, http.client.HTTPException):
        return False
