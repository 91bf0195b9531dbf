"""Pacing edits. They have no sending limit, yet each one sends the whole message to everyone again."""

from lru import LRU

BYTES_PER_SECOND = 32 * 1024  # A slow connection can take this from several editors at once.
DELIVERIES_PER_SECOND = 20_000
EVENT_BYTES = 400  # What an event adds to its text.
BURST_SECONDS = 1  # Someone who edits now and then never waits.


class EditPacer:
    """Charges each edit to its account as time: by its bytes, and by the members who are sent it."""

    def __init__(self) -> None:
        self._free_at: LRU[int, float] = LRU(10_000)

    def delay(self, account_id: int, size: int, members: int, now: float) -> float:
        """The seconds that this edit must wait, for those before it."""
        start = max(self._free_at.get(account_id, 0), now - BURST_SECONDS)
        self._free_at[account_id] = start + (size + EVENT_BYTES) / BYTES_PER_SECOND + members / DELIVERIES_PER_SECOND
        return max(start - now, 0)
