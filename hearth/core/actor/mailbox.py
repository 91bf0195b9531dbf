"""A person's mailbox: their seq, their replay buffer, and each connection's token filter. It does no I/O."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

from hearth.core.access import rules
from hearth.core.access.viewer import Viewer
from hearth.log.entries import Effect
from hearth.models.frames import Close

REPLAY_BUFFER = 64


class Outlet(Protocol):
    """What an actor needs of a socket."""

    def send(self, texts: list[bytes]) -> None:
        """Never blocks. An outlet that falls too far behind closes itself."""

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

    def deliver(self, effects: Iterable[Effect]) -> None:
        """Number and send the account's next effects. One that the token may not see leaves a gap."""
        account_id, server_ids, seq = self.viewer.account.id, self.server_ids, self.seq
        texts = []
        for effect in effects:
            seq += 1
            if server_ids is None or rules.reaches(server_ids, effect.home_id):
                texts.append(b'{"seq":%d,%b' % (seq, effect.tails.get(account_id, effect.tail)))
        self.seq = seq
        if texts:
            self.outlet.send(texts)


class Mailbox:
    """Numbers the effects that are posted to a person, keeps the latest, and passes them on to each live receiver."""

    __slots__ = ("_receivers", "_recent", "_seq")

    def __init__(self, seq: int) -> None:
        self._seq = seq
        self._recent: deque[Effect] = deque(maxlen=REPLAY_BUFFER)
        self._receivers: tuple[Receiver, ...] = ()  # A tuple, since delivering to one may close and remove it.

    @property
    def seq(self) -> int:
        return self._seq

    def add(self, receiver: Receiver) -> None:
        self._receivers += (receiver,)

    def remove(self, receiver: Receiver) -> None:
        self._receivers = tuple(each for each in self._receivers if each is not receiver)

    def post(self, effects: Sequence[Effect]) -> int:
        """Returns the number of deliveries. Nothing here blocks, so posting wakes no task."""
        receivers = self._receivers
        self._seq += len(effects)
        self._recent += effects
        for receiver in receivers:
            if receiver.live:
                receiver.deliver(effects)
        return len(effects) * len(receivers)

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
