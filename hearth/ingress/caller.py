"""What the headers of a request say about its caller. The API and the gateway ask the same questions."""

import re
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Protocol
from urllib.parse import parse_qsl

from hearth.core.access.viewer import digest_of, signed_out
from hearth.core.accounts.browsers import Browser
from hearth.ingress import cookies
from hearth.models.errors import Forbidden, Unauthorized
from hearth.settings import Settings

_WITH_PORT = re.compile(r"\[(.*)\](?::\d+)?|([^:]*):\d+")


class HeaderLookup(Protocol):
    def __call__(self, name: str, /) -> list[str]:
        """All values of a header."""


def foreign_origin() -> Forbidden:
    return Forbidden("That request came from another site, so it was refused.", "foreign_origin")


def read_query(query: str) -> dict[str, str]:
    """Bytes that aren't UTF-8 become lone surrogates, which validation refuses."""
    return dict(parse_qsl(query, keep_blank_values=True, errors="surrogateescape")) if query else {}


@dataclass(frozen=True, slots=True)
class Caller:
    headers: HeaderLookup
    peer: str
    settings: Settings

    def header(self, name: str) -> str:
        return ", ".join(self.headers(name))

    @property
    def bearer(self) -> str | None:
        scheme, _, token = self.header("Authorization").partition(" ")
        return token.strip() if scheme.lower() == "bearer" else None

    @property
    def digest(self) -> bytes:
        """The digest of the bearer token, or else of the sign-in's cookie."""
        if (token := self.bearer) is not None:
            return digest_of("agent", token)
        if (secret := self.cookie(cookies.SESSION)) is None:
            raise signed_out()
        return digest_of("human", secret)

    def cookie(self, wanted: str) -> str | None:
        # Werkzeug's parser takes seconds over a header that is mostly spaces, and our cookies are never quoted.
        for cookie in ";".join(self.headers("Cookie")).split(";"):
            name, _, value = cookie.strip().partition("=")
            if name == wanted:
                return value
        return None

    @property
    def browser(self) -> Browser:
        secret, sign_in = self.cookie(cookies.BROWSER) or "", self.cookie(cookies.SESSION) or ""
        return Browser(self.address, self.header("User-Agent"), secret, sign_in)

    def renewed_cookies(self) -> dict[str, str]:
        """`Set-Cookie` values by name, which give the cookies that came with this request their full life again."""
        held = {name: self.cookie(name) for name in (cookies.SESSION, cookies.BROWSER)}
        return {name: cookies.header(self.settings, name, secret) for name, secret in held.items() if secret}

    def require_account(self, account_id: int) -> None:
        """A browser's tabs share one cookie, so each tab says which account it believes that it is."""
        if self.header("Hearth-Account") not in ("", str(account_id)):
            raise Unauthorized("This browser has signed in as someone else.", "other_account")

    @property
    def is_own_origin(self) -> bool:
        """Browsers attach cookies to other sites' requests too; they never attach a token."""
        return not self.header("Origin") or self._own_origin is not None or self.bearer is not None

    @property
    def _own_origin(self) -> str | None:
        """The request's `Origin`, if it is Hearth's."""
        origin, host = _plain_origin(self.header("Origin")), self.header("Host")
        own = (_plain_origin(f"http://{host}"), _plain_origin(f"https://{host}"), self.settings.origin)
        return origin if origin in own else None

    @property
    def site(self) -> str:
        """The origin to put in links: the public URL, or else the one at which this caller reached Hearth."""
        return self.settings.origin or self._own_origin or _plain_origin(f"http://{self.header('Host')}")

    def require_own_origin(self) -> None:
        if not self.is_own_origin:
            raise foreign_origin()

    @property
    def address(self) -> IPv4Address | IPv6Address:
        """The last hop that a trusted proxy vouches for. The client could have made up any earlier one."""
        address = _parse_address(self.peer)
        hops = [hop for hop in self.header("X-Forwarded-For").split(",") if hop]
        while hops and any(address in network for network in self.settings.trusted_proxies):
            address = _parse_address(hops.pop())
        return address


def _plain_origin(origin: str) -> str:
    """In lower case and without the scheme's default port, as browsers write it."""
    origin = origin.lower()
    return origin.removesuffix(":443" if origin.startswith("https:") else ":80")


def _parse_address(text: str) -> IPv4Address | IPv6Address:
    """Some proxies add the client's port: `192.0.2.7:50412` or `[2001:db8::7]:50412`."""
    text = text.strip()
    if match := _WITH_PORT.fullmatch(text):
        text = match[1] or match[2] or ""
    try:
        address = ip_address(text)
    except ValueError:
        return IPv4Address(0)  # Addresses that can't be read share one limit.
    return getattr(address, "ipv4_mapped", None) or address
