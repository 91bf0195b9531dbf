"""What the operator's dashboard asks and is shown. None of it holds a message's text or a secret."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from hearth.models import text
from hearth.models.base import MAX_ID, Model
from hearth.models.requests import Query
from hearth.models.shapes import Account, Kind, Scope

ProcessType = Literal["api", "gateway", "fanout"]
State = Literal["live", "replaying", "stalled"]
Sort = Literal["account", "kind", "tokenName", "address", "connectedAt", "lastSeq", "queuedBytes", "roundTripMs"]
Reason = Literal["left", "lost", "tooSlow", "signedOut", "operator", "restarting", "fault", "badFrame"]
Cause = Literal["queueFull", "missedPings", "signInEnded", "tokenRevoked", "suspended"]


class NameQuery(Query):
    q: Annotated[text.TypedName, Field(max_length=100)] = ""
    """The start of a name."""
    limit: int = Field(default=100, ge=1, le=1000)


class ConnectionQuery(NameQuery):
    kind: Kind | None = None
    state: State | None = None
    sort: Sort = "account"
    descending: bool = False
    after: Annotated[text.Text, Field(max_length=500)] | None = None
    """The `next` of the page before, in the same order."""


class AccountQuery(NameQuery):
    suspended: bool = False
    """Only suspended accounts."""


class DisconnectQuery(Query):
    reason: Reason | None = None
    cause: Cause | None = None
    before: int = Field(default=MAX_ID, ge=0, le=MAX_ID)
    """The `next` of the page before."""
    limit: int = Field(default=30, ge=1, le=1000)


class OverviewQuery(Query):
    since: int = Field(default=0, ge=0, le=2**40)
    """The `at` of the last point that you have."""


class OpenConnection(Model):
    id: int
    account: Account
    token_id: int | None
    token_name: str | None
    """Null for people."""
    scope: Scope
    server_ids: list[int] | None
    address: str
    connected_at: datetime
    last_seq: int
    queued_bytes: int
    """Output that waits because the socket's buffer is full."""
    round_trip_ms: float | None
    """The round trip of the last ping. Null until the first heartbeat."""
    state: State


class Connections(Model):
    total: int
    """All that match, on every page."""
    connections: list[OpenConnection]
    next: str | None
    silent_gateways: int
    """Gateways that didn't answer, whose connections are missing here."""


class BufferedEvent(Model):
    seq: int
    type: str
    bytes: int


class Actor(Model):
    """What one gateway holds for one account."""

    gateway: str
    seq: int
    streams: int
    replay_buffer: list[BufferedEvent]
    connections: list[OpenConnection]


class Disconnect(Model):
    connection_id: int
    account: Account
    token_name: str | None
    address: str
    at: datetime
    seconds: float
    """How long it was open."""
    code: int
    reason: Reason
    cause: Cause | None = None
    """Tells apart the kinds of `tooSlow` and of `signedOut`. Null for other reasons, and where it wasn't recorded."""
    queued_bytes: int | None = None
    """The output that was waiting when it closed."""


class Disconnects(Model):
    disconnects: list[Disconnect]
    """Newest first."""
    next: int | None


class AccountStatus(Model):
    account: Account
    suspended: bool
    last_seen_at: datetime | None
    """When an agent last had a socket open."""


class AccountList(Model):
    total: int
    accounts: list[AccountStatus]


class OfflineAgents(AccountList):
    silent_gateways: int
    """Gateways that didn't answer. Any agent may be connected to one of them, so none is listed meanwhile."""


class AccountDetail(AccountStatus):
    actors: list[Actor]
    """One for each gateway that it is connected to, or has just left."""
    disconnects: list[Disconnect]
    silent_gateways: int


class Levels(Model):
    """Current totals. An account that is connected to two gateways counts twice."""

    people: int = 0
    agents: int = 0
    sockets: int = 0
    log_lag: int = 0
    """The entries that the slowest gateway has yet to read."""
    log_entries: int = 0


class Point(Levels):
    """Five seconds of a chart."""

    at: int
    """Its start, in seconds since 1970."""
    messages_per_second: float
    deliveries_per_second: float
    connects_per_second: float
    delay_p50_ms: float | None
    delay_p99_ms: float | None
    replays: int
    resyncs: int
    closes: dict[Reason, int]
    causes: dict[Cause, int]
    """The `tooSlow` and `signedOut` closes again, told apart."""


class Disk(Model):
    """The disk under the database."""

    free_bytes: int
    low: bool
    """While it is low, Hearth refuses new text."""


class Process(Model):
    type: ProcessType
    host: str
    pid: int
    started_at: datetime
    cpu_percent: float
    """As a share of one core."""
    memory_bytes: int
    loop_lag_ms: float
    levels: Levels | None
    """For a gateway."""
    responding: bool = True
    """When false, the other figures are from its last report."""
    report_age_seconds: float
    """The time since its last report. One is due each second."""
    disk: Disk | None = None
    """Null if it watches no disk."""


class Restart(Model):
    """A process that has ended."""

    type: ProcessType
    host: str
    pid: int
    at: datetime
    """The time of its last report."""
    uptime_seconds: float
    crashed: bool | None
    """It failed, was killed, or has been silent for a minute. Null where that wasn't recorded."""
    sockets_lost: int


class Overview(Model):
    at: datetime
    """The time on the database's clock."""
    now: Point
    history: list[Point]
    """The last 15 minutes, oldest first. The last point is still filling."""
    log_bytes: int
    disk: Disk | None
    """The fullest that any process watches."""
    processes: list[Process]
    restarts: list[Restart]
    """The latest, newest first."""
    disconnects: list[Disconnect]
    """The latest, newest first."""
