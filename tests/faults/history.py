"""What the clients did and were told. The checker reads this and nothing else."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import orjson

LATE_SECONDS = 30
"""How long after its caller gave up a write may still land, from a frozen process or a queue."""
MAX_REPEATS = 3
"""A load balancer tries a call on each node once."""


class View(NamedTuple):
    """Something that a client fetches. `id` and `server` say whose list or feed it is, where that applies."""

    kind: str
    id: int | str | None = None
    server: int | None = None


@dataclass(slots=True)
class Call:
    """One request or frame. A send that is retried makes several, with one nonce."""

    account: int
    credential: int
    action: str
    about: dict[str, Any]
    began: float
    ended: float = math.inf
    status: int | None = None
    """None when no answer came."""
    content: bytes = b""
    seq: int | None = None
    repeated: bool = False
    """The load balancer tried it on several nodes, so one that never answered may have done it too."""
    connection: int | None = None

    @property
    def succeeded(self):
        return self.status is not None and self.status < 300

    @property
    def in_doubt(self):
        return self.status is None or self.status >= 500 or self.repeated

    @property
    def span(self):
        return self.began, self.ended

    @property
    def latest(self):
        """The last time at which it may take effect."""
        return self.ended + LATE_SECONDS * self.in_doubt

    @property
    def most_times(self):
        """How often it may have taken effect, if it has no nonce."""
        return MAX_REPEATS if self.repeated else int(self.succeeded or self.in_doubt)

    def as_unanswered(self):
        """For an effect that the call may or may not have had."""
        return replace(self, status=None)

    @property
    def code(self):
        """A refusal's code."""
        return self.answer.get("code") if self.status in (401, 403) else None

    @property
    def answer(self):
        return orjson.loads(self.content)


@dataclass(slots=True)
class Connection:
    account: int
    credential: int
    since: int | None
    opened: float
    first_heard: float = math.inf
    closed: float = math.inf
    close_code: int | None = None
    node: str | None = None
    frames: list[tuple[int | None, dict]] = field(default_factory=list)
    """`(seq, event)` for each event, and `(None, frame)` for each control frame except `ack` and `draft`."""
    drafts: list[tuple[float, dict]] = field(default_factory=list)
    """Each with the time at which it came."""


@dataclass
class History:
    kinds: dict[int, str] = field(default_factory=dict)
    """Each account's kind, human or agent, by its id."""
    credentials: dict[int, tuple[int, float]] = field(default_factory=dict)
    """Each credential's account, and the time at which its device got it."""
    calls: list[Call] = field(default_factory=list)
    """In the order that they began."""
    drafts: list[Call] = field(default_factory=list)
    """Those that were written, in order. None is answered."""
    connections: list[Connection] = field(default_factory=list)
    faults: list[tuple[float, str]] = field(default_factory=list)
    left_behind: list[int] = field(default_factory=list)
    """The credentials whose socket had not caught up a minute after the end."""
    operations: int = 0
    """How many calls after the arrival got an answer below 500. Deliberate repeats of an answered call don't count."""
