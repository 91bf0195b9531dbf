"""The state of one connected person's actor. It is synchronous and does no I/O; `person.py` gives it a life."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

from hearth.core.access import rules
from hearth.core.access.viewer import Viewer
from hearth.log.entries import Effect
from hearth.models.frames import Close

REPLAY_BUFFER = 64


class Outlet(Protocol):
    """One connection, as an actor sees it."""

    def send(self, texts: list[bytes]) -> None:
        """Never blocks. An outlet that falls too far behind closes itself."""

    def close(self, code: Close) -> None: ...

    async def drained(self) -> None:
        """Wait until all that was sent has left. Raises `trio.ClosedResourceError` once it is closed."""


@dataclass(slots=True, eq=False)
class Link:
    outlet: Outlet
    viewer: Viewer
    server_ids: list[int] | None
    """The scope filter, kept current from the log."""
    seq: int
    """All that this link may see up to here has been sent."""
    live: bool = False
    """Until then, the actor's task sends what it has missed."""

    def deliver(self, effects: Iterable[Effect]) -> None:
        """Number and send the account's next effects. One that the filter holds back leaves a gap."""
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
    """Numbers the effects that are posted to a person, keeps the latest, and passes them on to each live link."""

    __slots__ = ("links", "recent", "seq", "waiting")

    def __init__(self, seq: int) -> None:
        self.seq = seq
        self.waiting: list[Effect] = []
        self.recent: deque[Effect] = deque(maxlen=REPLAY_BUFFER)
        self.links: list[Link] = []

    def handle(self) -> None:
        """Nothing here can block, so the poster calls it, which spares waking a task for each person."""
        effects, self.waiting = self.waiting, []
        self.seq += len(effects)
        self.recent += effects
        for link in self.links:
            if link.live:
                link.deliver(effects)

    def buffered_after(self, seq: int, count: int) -> list[Effect] | None:
        """The next `count` effects after `seq`, if the replay buffer reaches back that far."""
        start = len(self.recent) - (self.seq - seq)
        return list(islice(self.recent, start, start + count)) if start >= 0 else None

    def forget_until(self, position: int) -> None:
        """The buffer keeps nothing that the log has dropped, so that a replay doesn't depend on where it is asked."""
        while self.recent and self.recent[0].position <= position:
            self.recent.popleft()

    def revoke(self, credential_id: int) -> None:
        for link in self._opened_with(credential_id):
            link.outlet.close(Close.SIGNED_OUT)

    def limit(self, credential_id: int, server_ids: list[int] | None) -> None:
        for link in self._opened_with(credential_id):
            link.server_ids = server_ids

    def _opened_with(self, credential_id: int) -> list[Link]:
        return [link for link in self.links if link.viewer.credential_id == credential_id]
