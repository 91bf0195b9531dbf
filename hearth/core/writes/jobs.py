"""Sends and read marks: the two actions that are frequent enough to be committed in batches."""

from collections.abc import Callable, Hashable
from typing import Literal, NamedTuple

from hearth.core.access.viewer import Viewer
from hearth.models.errors import Invalid, Refusal
from hearth.models.requests import NewMessage, ReadMark, Unchecked
from hearth.models.shapes import Message


class Target(NamedTuple):
    kind: Literal["channel", "conversation", "thread"]
    id: int


class Sent(NamedTuple):
    message: Message
    is_new: bool
    """False when a nonce brought back an earlier message."""

    @property
    def status(self) -> int:
        return 201 if self.is_new else 200


Outcome = Sent | Refusal | None
"""A read mark's outcome is None."""


class Job:
    """One sender's jobs are applied in order. `done` is called once, after the commit."""

    __slots__ = ("account", "credential_id", "done", "is_send", "request", "sender", "target")

    def __init__(
        self,
        sender: Hashable,
        viewer: Viewer,
        target: Target,
        request: Unchecked[NewMessage] | Unchecked[ReadMark],
        done: Callable[[Outcome], object],
    ) -> None:
        self.sender = sender
        # Only these two are kept, since the rest of the viewer may change before the job's locks are held.
        self.account = viewer.account
        self.credential_id = viewer.credential_id
        self.target = target
        self.done = done
        self.is_send = request.model is NewMessage
        self.request: NewMessage | ReadMark | Invalid
        try:
            self.request = request.check()
        except Invalid as invalid:  # Kept for later, since a refusal of access ranks before it.
            self.request = invalid.with_traceback(None)
