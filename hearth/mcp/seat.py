"""What a tool has to work with."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from math import inf

from hearth.client import Client
from hearth.mcp.backlog import Backlog

PATIENCE_SECONDS = 20  # Hosts give up on a tool after a minute or so.

Waiting = Callable[[], AbstractContextManager[Callable[[], None]]]
"""Makes the block that a wait runs in, and may end it early. Its value is to be called once the wait falls idle."""


@dataclass(frozen=True)
class Seat:
    """One agent's place at Hearth: for the life of the process on stdio, and for one request over HTTP."""

    client: Client
    new_client: Callable[[], Client]
    """A client has one stream of events, so a wait that needs its own opens another."""
    username: str
    can_write: bool
    site: str
    """The origin of links to the web app."""
    backlog: Backlog | None = None
    waiting: Waiting = lambda: nullcontext(lambda: None)
    max_unreported_seconds: float = inf
    """The longest wait for a host that asked for no progress."""


@dataclass(frozen=True)
class Call:
    seat: Seat
    report_progress: Callable[[float, float], Awaitable[None]] | None
    """None if the host asked for none."""

    @property
    def client(self) -> Client:
        return self.seat.client

    @property
    def site(self) -> str:
        return self.seat.site
