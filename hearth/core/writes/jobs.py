"""A job is one frequent write, from when it is asked for until it is answered."""

from collections.abc import Callable
from enum import IntEnum, auto
from typing import Any, Literal, NamedTuple

import orjson

from hearth.core.access.rules import Feed
from hearth.core.access.viewer import Viewer
from hearth.core.messages import inbox
from hearth.models.base import Model
from hearth.models.errors import Invalid, Refusal
from hearth.models.requests import Join, Unchecked


class Action(IntEnum):
    SEND = auto()
    MARK = auto()
    EDIT = auto()
    DELETE = auto()
    REACT = auto()
    UNREACT = auto()
    JOIN = auto()
    LEAVE = auto()
    SWEEP = auto()
    """Deleting a message along with its author's ban."""
    FOLLOW = auto()
    UNFOLLOW = auto()
    MUTE = auto()
    UNMUTE = auto()
    PIN = auto()
    UNPIN = auto()
    REPORT = auto()
    DISMISS = auto()
    PRESS = auto()
    POST = auto()
    """A webhook's."""


# Roughly how long each takes to apply, counted in sends.
_WORK = {
    **dict.fromkeys([Action.EDIT, Action.JOIN, Action.LEAVE, Action.DELETE, Action.SWEEP], 2),
    **dict.fromkeys([Action.MUTE, Action.UNMUTE, Action.PIN, Action.UNPIN, Action.REPORT, Action.DISMISS], 4),
}
_WITH_TEXT = {Action.SEND, Action.EDIT}


class Target(NamedTuple):
    """What a request names. A reply names the message that it goes under."""

    kind: Literal["channel", "conversation", "message", "server", "invite"]
    key: int | str


class Location(NamedTuple):
    """The home and feed that a target belongs to."""

    home_id: int
    feed_id: int = 0
    participants: tuple[int, ...] = ()
    """A conversation's two accounts."""


NOWHERE = Location(0)
"""The location of a target that doesn't exist."""


class Done(NamedTuple):
    status: int
    json: bytes = b""
    message_id: int | None = None


NO_CONTENT = Done(204)
Outcome = Done | Refusal


class Job:
    """One account's jobs are applied in the order that they were submitted. `done` is called once, after the commit."""

    __slots__ = (
        "account",
        "action",
        "credential_id",
        "done",
        "extras",
        "feed",
        "location",
        "locked_since",
        "mentions",
        "nonce",
        "outcome",
        "passed_over",
        "paused",
        "request",
        "size",
        "target",
        "viewer",
        "work",
    )

    location: Location
    # Its batch sets these two, under its locks.
    viewer: Viewer
    feed: Feed

    def __init__(
        self,
        action: Action,
        viewer: Viewer,
        target: Target | None,
        request: Model | Unchecked[Any] | None,
        done: Callable[[Outcome], object],
    ) -> None:
        self.action = action
        # Only these two are kept, since the rest of the viewer may change before the job's locks are held.
        self.account = viewer.account
        self.credential_id = viewer.credential_id
        self.done = done
        self.outcome: Outcome | None = None
        self.passed_over = 0
        """How many batches have found its home locked."""
        self.locked_since: float | None = None
        self.paused = False
        self.request: Any
        try:
            self.request = request.check() if isinstance(request, Unchecked) else request
        except Invalid as invalid:  # Kept for later, since a refusal of access ranks before it.
            self.request = invalid.with_traceback(None)
        # A join names its target in its request.
        self.target = target or Target("invite", self.request.code if isinstance(self.request, Join) else "")
        self.nonce: str | None = getattr(self.request, "nonce", None) if action is Action.SEND else None
        body = getattr(self.request, "body", "") if action in _WITH_TEXT else ""
        self.extras: dict[str, Any] = self.request.extras if body else {}
        self.size = len(body.encode()) + (len(orjson.dumps(self.extras)) if self.extras else 0)
        """The bytes of its text, buttons and sources."""
        self.mentions = inbox.mentioned(self.account.kind, body) if self.target.kind != "conversation" else set()
        self.work = _WORK.get(action, 1) + len(self.mentions)

    def checked(self) -> Any:
        """The request, or its refusal as invalid. Call this once the refusals that rank before 400 are ruled out."""
        if isinstance(self.request, Invalid):
            raise self.request
        if any(self.extras.values()) and self.account.kind != "agent":
            raise Invalid("Only an agent's message can have buttons or sources.")
        return self.request

    def __enter__(self) -> None:
        """Within `with job:`, a refusal becomes this job's outcome, and the rest of its batch goes on."""

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> bool:
        if isinstance(error, Refusal):
            self.outcome = error.with_traceback(None)
            return True
        return False
