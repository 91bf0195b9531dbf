"""This gateway's open connections as the operator sees them, and what has happened to them since its last report."""

import time
from bisect import bisect_left, insort
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from random import getrandbits
from typing import Any

from hearth.gateway.connection import Connection
from hearth.gateway.wire import QUEUE_BYTES
from hearth.models.frames import Close
from hearth.models.operator import Cause, Reason, State
from hearth.models.shapes import Kind
from hearth.runtime.meters import counts

DISCONNECTS_PER_REPORT = 200

_REASONS: dict[int, Reason] = {
    1006: "lost",
    Close.TOO_SLOW: "tooSlow",
    Close.SIGNED_OUT: "signedOut",
    Close.BY_OPERATOR: "operator",
    Close.RESTARTING: "restarting",
    Close.FAULT: "fault",
}

name_order = attrgetter("name_key", "connected_at")


@dataclass(slots=True, eq=False)
class Listing:
    connection: Connection
    address: str
    name_key: str
    kind: Kind
    connected_at: float
    """Unique in this gateway, since it breaks ties between pages."""
    id: int = field(default_factory=lambda: getrandbits(53))
    """Random, so that gateways needn't agree on it."""

    @property
    def state(self) -> State:
        return (
            "stalled" if self.connection.wire.queued_bytes else "live" if self.connection.receiver.live else "replaying"
        )

    def describe(self) -> dict[str, Any]:
        """The fields of an `OpenConnection`. The API process builds the model, to spare the gateway's time."""
        receiver, wire = self.connection.receiver, self.connection.wire
        return self._identify() | {
            "id": self.id,
            "token_id": receiver.viewer.credential_id if self.kind == "agent" else None,
            "scope": "read" if receiver.viewer.read_only else "write",
            "server_ids": receiver.server_ids,
            "connected_at": self.connected_at,
            "last_seq": receiver.seq,
            "queued_bytes": wire.queued_bytes,
            "round_trip_ms": wire.round_trip_ms,
            "state": self.state,
        }

    def describe_end(self) -> dict[str, Any]:
        """The fields of a `Disconnect`."""
        now, wire = time.time(), self.connection.wire
        reason = "left" if wire.closed_by_client else _REASONS.get(wire.close_code, "badFrame")
        return self._identify() | {
            "connection_id": self.id,
            "at": now,
            "seconds": round(now - self.connected_at, 1),
            "code": int(wire.close_code),
            "reason": reason,
            "cause": self._cause(reason),
            "queued_bytes": wire.queued_at_close or wire.queued_bytes,
        }

    def _cause(self, reason: Reason) -> Cause | None:
        if reason == "tooSlow":
            return "queueFull" if self.connection.wire.queued_at_close > QUEUE_BYTES else "missedPings"
        if reason != "signedOut":
            return None
        if self.connection.receiver.suspended:
            return "suspended"
        return "tokenRevoked" if self.kind == "agent" else "signInEnded"

    def _identify(self) -> dict[str, Any]:
        viewer = self.connection.receiver.viewer
        return {"account": vars(viewer.account), "token_name": viewer.token_name, "address": self.address}


class Roster:
    """A connection leaves it as soon as either side has closed, though its socket may take a minute to finish."""

    def __init__(self) -> None:
        self.listings: dict[int, Listing] = {}
        self.by_name: list[Listing] = []
        self.sockets: dict[Kind, Counter[int]] = {"human": Counter(), "agent": Counter()}
        """How many sockets each account has open."""
        self.agents_seen: set[int] = set()
        self.disconnects: deque[dict[str, Any]] = deque(maxlen=DISCONNECTS_PER_REPORT)
        self.closed_for_restart = 0
        """The sockets closed with 1012 since the last one opened."""
        self._latest = 0.0

    def add(self, connection: Connection, address: str) -> Callable[[], None]:
        """Returns the function that removes it again."""
        account = connection.person.account
        self._latest = max(time.time(), self._latest + 1e-6)
        listing = Listing(connection, address, account.username.lower(), account.kind, self._latest)
        self.listings[listing.id] = listing
        insort(self.by_name, listing, key=name_order)
        self._count(connection, 1)
        self.closed_for_restart = 0
        counts["connects"] += 1
        return partial(self._remove, listing.id)

    def named(self, text: str, *, whole: bool = False) -> tuple[int, int]:
        """The slice of `by_name` whose names start with `text`, or with `whole` equal it. Usernames are ASCII."""
        beyond = text + ("\0" if whole else "\x7f")
        start, end = (bisect_left(self.by_name, name, key=attrgetter("name_key")) for name in (text, beyond))
        return start, end

    def _remove(self, id: int) -> None:
        listing = self.listings.pop(id)
        del self.by_name[bisect_left(self.by_name, name_order(listing), key=name_order)]
        self._count(listing.connection, -1)
        end = listing.describe_end()
        self.disconnects.append(end)
        self.closed_for_restart += end["reason"] == "restarting"
        counts[f"closes:{end['reason']}"] += 1
        if end["cause"]:
            counts[f"close_causes:{end['cause']}"] += 1

    def _count(self, connection: Connection, change: int) -> None:
        account = connection.person.account
        sockets = self.sockets[account.kind]
        sockets[account.id] += change
        if not sockets[account.id]:
            del sockets[account.id]
        if account.kind == "agent":
            self.agents_seen.add(account.id)
