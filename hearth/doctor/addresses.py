"""Checks of Hearth's port, and of the proxy in front of it."""

from contextlib import suppress
from ipaddress import ip_address

import httpx2

from hearth.doctor.finding import Finding
from hearth.serve.port import address_of, listen
from hearth.settings import CannotStart, Settings

_SECONDS = 5
_UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}


def port(settings: Settings) -> Finding:
    """The verdict is ok only if Hearth is running on the port."""
    url = f"http://{address_of(settings.host, settings.port)}"
    with suppress(httpx2.HTTPError, httpx2.InvalidURL, ValueError):
        answer = _get(f"{url}/api/health")
        if answer.json() == {"ok": True}:
            return Finding("ok", f"Hearth is healthy at {url}.")
        if answer.status_code == httpx2.codes.SERVICE_UNAVAILABLE:
            return Finding("FAULT", f"Hearth is running at {url}, but its database or gateway is down: read its log.")
    try:
        listen(settings.host, settings.port).close()
    except CannotStart as refusal:
        return Finding("FAULT", str(refusal))
    return Finding("note", f"Hearth is not running, and port {settings.port} is free for it.")


def public_url(settings: Settings, *, is_running: bool) -> Finding:
    url, origin = settings.public_url, settings.origin
    if url is None:
        if _is_local(settings.host):
            return Finding("ok", "None is set, which suits a Hearth that only this machine uses.")
        return Finding("note", "Other machines reach Hearth without TLS: add a proxy, and set HEARTH_PUBLIC_URL.")
    if url.path != "/":
        return Finding("FAULT", f"Hearth needs a host name of its own: take {url.path} off HEARTH_PUBLIC_URL.")
    if is_running and (fault := _fault_in_proxy(str(origin))):
        return Finding("FAULT", fault)
    if url.scheme == "http" and not _is_local(url.host or ""):
        return Finding("note", f"Passwords reach {origin} in the clear: give the proxy a certificate, and use https.")
    if not is_running:
        return Finding("note", f"{origin} can be tried once Hearth is running.")
    return Finding("ok", f"Requests and WebSockets reach Hearth through {origin}.")


def _fault_in_proxy(origin: str) -> str | None:
    try:
        health, socket = _get(f"{origin}/api/health"), _get(f"{origin}/ws", _UPGRADE)
    except httpx2.HTTPError as error:
        return f"{origin} can't be reached ({str(error) or 'no answer'}): check its DNS, proxy and certificate."
    if health.status_code != httpx2.codes.OK:
        return f"{origin}/api/health answers {health.status_code}: point the proxy at Hearth's port."
    # Only the gateway asks for credentials, so this shows that the upgrade got there.
    if socket.status_code != httpx2.codes.UNAUTHORIZED:
        return f"WebSockets don't get through {origin}: have the proxy pass on the Upgrade and Connection headers."
    return None


def _get(url: str, headers: dict[str, str] | None = None) -> httpx2.Response:
    with httpx2.Client(transport=httpx2.HTTPTransport(), timeout=_SECONDS) as direct:  # This ignores HTTP_PROXY.
        return direct.get(url, headers=headers)


def _is_local(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host.strip("[]")).is_loopback
    return host == "localhost"
