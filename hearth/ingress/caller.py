"""What the headers of a request say about its caller. The API and the gateway ask the same questions."""

from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Protocol
from urllib.parse import parse_qsl

from hearth.core.access.viewer import digest_of, signed_out
from hearth.models.errors import Forbidden, Unauthorized
from hearth.settings import Settings

COOKIE = "hearth_session"


class HeaderLookup(Protocol):
    def __call__(self, name: str, /) -> list[str]:
        """All values of a header."""


def read_query(query: str) -> dict[str, str]:
    """Bytes that aren't UTF-8 become lone surrogates, which validation refuses."""
    return dict(parse_qsl(query, keep_blank_values=True, errors="surrogateescape"))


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
        if (secret := self.cookie(COOKIE)) is None:
            raise signed_out()
        return digest_of("human", secret)

    def cookie(self, wanted: str) -> str | None:
        # Werkzeug's parser takes seconds over a header that is mostly spaces, and our cookies are never quoted.
        for cookie in ";".join(self.headers("Cookie")).split(";"):
            name, _, value = cookie.strip().partition("=")
            if name == wanted:
                return value
        return None

    def require_account(self, account_id: int) -> None:
        """A browser's tabs share one cookie, so each tab says which account it believes that it is."""
        if self.header("Hearth-Account") not in ("", str(account_id)):
            raise Unauthorized("This browser has signed in as someone else.", "other_account")

    @property
    def is_own_origin(self) -> bool:
        """Browsers attach cookies to other sites' requests too; they never attach a token."""
        origin, host = self.header("Origin").lower(), self.header("Host").lower()
        return origin in ("", f"http://{host}", f"https://{host}", self.settings.origin) or self.bearer is not None

    @property
    def site(self) -> str:
        """The origin to put in links: the public URL, or else the one at which this caller reached Hearth."""
        origin = self.header("Origin") if self.is_own_origin else ""
        return self.settings.origin or origin or f"http://{self.header('Host')}"

    def require_own_origin(self) -> None:
        if not self.is_own_origin:
            raise Forbidden("That request came from another site, so it was refused.", "foreign_origin")

    @property
    def address(self) -> IPv4Address | IPv6Address:
        """The last hop that a trusted proxy vouches for. The client could have made up any earlier one."""
        address = _parse_address(self.peer)
        hops = [hop for hop in self.header("X-Forwarded-For").split(",") if hop]
        while hops and any(address in network for network in self.settings.trusted_proxies):
            address = _parse_address(hops.pop())
        return address


def _parse_address(text: str) -> IPv4Address | IPv6Address:
    try:
        address = ip_address(text.strip())
    except ValueError:
        return IPv4Address(0)  # Addresses that can't be read share one limit.
    return getattr(address, "ipv4_mapped", None) or address
