"""The rows of the agent's state. A message that the agent only read is kept as an id, never as text."""

import time
from dataclasses import dataclass, field
from typing import Literal
from uuid import uuid4

from hearth.client import Place

TaskState = Literal["running", "waiting", "paused", "blocked", "done", "failed", "stopped"]
OPEN = ("running", "waiting", "paused", "blocked")


def new_key() -> str:
    return uuid4().hex


@dataclass(kw_only=True)
class Record:
    id: int = 0
    at: float = field(default_factory=time.time)


@dataclass(kw_only=True)
class Task(Record):
    """One owner's work in one place. `at` is when its state last changed."""

    owner_id: int
    owner_name: str
    owner_kind: str
    place: Place
    state: TaskState = "running"
    turn: int = 1
    """Goes up by one each time that a finished or stopped task is reopened."""
    schedule: str | None = None


@dataclass(kw_only=True)
class Instruction(Record):
    """What the owner asked, or a correction."""

    task_id: int
    message_id: int | None
    text: str


@dataclass(kw_only=True)
class Source(Record):
    """Something that a task retrieved. The model cites it as `[S<number>]`."""

    task_id: int
    number: int
    kind: Literal["message", "note", "feed"]
    ref: str
    """A message's id, a note's path or an item's link."""
    version: str
    label: str
    text: str = ""
    """Kept only for an RSS or Atom item, which can't be fetched again."""


@dataclass(kw_only=True)
class Action(Record):
    """A change: the exact request, the decision on it, and what came of it."""

    task_id: int
    turn: int
    tool: str
    request: str
    key: str = field(default_factory=new_key)
    """The message's nonce or the commit's trailer, by which the change is found after a crash."""
    decision: Literal["pending", "approved", "auto", "denied", "expired", "withdrawn"] = "pending"
    decided_by: int | None = None
    decided_in: int | None = None
    """The message that held the decision."""
    decided_at: float | None = None
    started_at: float | None = None
    outcome: str | None = None


@dataclass(kw_only=True)
class Letter(Record):
    """A message in the outbox. Its body is dropped once it is sent."""

    place: Place
    body: str
    key: str = field(default_factory=new_key)
    task_id: int | None = None
    action_id: int | None = None
    cited: str | None = None
    """For an answer, the ids of its sources, separated by spaces. None for any other message."""
    tried_at: float | None = None
    message_id: int | None = None


@dataclass(kw_only=True)
class Fact(Record):
    place: Place
    owner_id: int
    text: str


@dataclass(kw_only=True)
class Basis(Record):
    """Links a fact to one of its sources."""

    fact_id: int
    source_id: int


@dataclass(kw_only=True)
class Run(Record):
    """A row of the ledger."""

    task_id: int | None
    owner_id: int
    trigger: str
    model: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float | None = 0
    """None when the model's price is unknown."""
    outcome: str = "running"
