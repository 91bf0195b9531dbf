"""A person's mailbox: their seq, their replay buffer, and each connection's token filter. It does no I/O."""

from collections import deque
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

from hearth.core.access import rules
from hearth.core.access.viewer import Viewer
from hearth.core.actor.runs import FrameHeaders, Run, frames, joined
from hearth.log.entries import Effect
from hearth.models.frames import Close

REPLAY_BUFFER = 64


class Outlet(Protocol):
    """What an actor needs of a socket."""

    headers: FrameHeaders

    def write(self, frames: bytes) -> None:
        """Never blocks. An outlet that falls too far behind closes itself."""

    def send(self, text: bytes) -> None:
        """Write one frame."""

    def close(self, code: Close) -> None: ...

    async def drained(self) -> None:
        """Wait until all that was sent has left. Raises `trio.ClosedResourceError` once the outlet is closed."""


@dataclass(slots=True, eq=False)
class Receiver:
    """The actor's record of one connection. Only the actor changes it."""

    outlet: Outlet
    viewer: Viewer
    server_ids: list[int] | None
    """The servers that its token is limited to, kept current from the log."""
    seq: int
    """All that this connection may see up to here has been sent."""
    live: bool = False
    """False while the actor is still replaying what the connection missed."""
    suspended: bool = False
    """Whether it was closed because its account was suspended."""

    def deliver(self, run: Run) -> None:
        """Number the account's next effects, and send them in one write."""
        outlet, account_id = self.outlet, self.viewer.account.id
        if self.server_ids is None:
            data = run.frames(account_id, self.seq, outlet.headers)
        else:  # An effect that the token may not see leaves a gap in the numbers.
            reached = [
                (seq, effect.tails.get(account_id, effect.tail))
                for seq, effect in enumerate(run.effects, self.seq + 1)
                if rules.reaches(self.server_ids, effect.home_id)
            ]
            data = frames(reached, outlet.headers)
        self.seq += len(run.effects)
        if data:
            outlet.write(data)


class Mailbox:
    """Numbers the effects that are posted to a person, keeps the latest, and passes them on to each live receiver."""

    __slots__ = ("_posted", "_receivers", "_recent", "_seq")

    def __init__(self, seq: int) -> None:
        self._seq = seq
        self._posted: list[Run] = []
        self._recent: deque[Effect] = deque(maxlen=REPLAY_BUFFER)
        self._receivers: tuple[Receiver, ...] = ()  # A tuple, since delivering to one may close and remove it.

    @property
    def seq(self) -> int:
        """As of the last flush."""
        return self._seq

    def add(self, receiver: Receiver) -> None:
        self._receivers += (receiver,)

    def remove(self, receiver: Receiver) -> None:
        self._receivers = tuple(each for each in self._receivers if each is not receiver)

    def post(self, *runs: Run) -> None:
        """They wait here, in the log's order, until `flush`."""
        self._posted += runs

    def flush(self) -> int:
        """Deliver what was posted, and return the number of deliveries. Nothing here blocks, so no task is woken."""
        if not (runs := self._posted):
            return 0
        run, receivers = runs[0] if len(runs) == 1 else joined(*runs), self._receivers
        runs.clear()
        self._seq += len(run.effects)
        self._recent += run.effects
        for receiver in receivers:
            if receiver.live:
                receiver.deliver(run)
        return len(run.effects) * len(receivers)

    def buffered(self) -> list[Effect]:
        """The replay buffer, which ends at `seq`."""
        return list(self._recent)

    def buffered_after(self, seq: int, count: int) -> list[Effect] | None:
        """The next `count` effects after `seq`, if the replay buffer reaches back that far."""
        start = len(self._recent) - (self._seq - seq)
        return list(islice(self._recent, start, start + count)) if start >= 0 else None

    def forget_until(self, position: int) -> None:
        """Drop what the log has dropped, so that every gateway gives the same answer to a request for a replay."""
        while self._recent and self._recent[0].position <= position:
            self._recent.popleft()

    def revoke(self, credential_id: int, *, suspended: bool) -> None:
        for receiver in self._opened_with(credential_id):
            receiver.suspended = suspended
            receiver.outlet.close(Close.SIGNED_OUT)

    def limit(self, credential_id: int, server_ids: list[int] | None) -> None:
        for receiver in self._opened_with(credential_id):
            receiver.server_ids = server_ids

    def close_all(self, code: Close) -> None:
        for receiver in self._receivers:
            receiver.outlet.close(code)

    def _opened_with(self, credential_id: int) -> list[Receiver]:
        return [receiver for receiver in self._receivers if receiver.viewer.credential_id == credential_id]
