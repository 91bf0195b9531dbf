"""Sharing the model: turns between people, and the spending cap."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from hearth.resident.policy.access import Declined, permit
from hearth.resident.resident import Resident

DAY = 24 * 3600


def spent(resident: Resident, owner_id: int | None = None) -> tuple[int, float]:
    """The tokens and dollars spent in the last 24 hours, by one person or by everyone."""
    sums = "select total(input_tokens + output_tokens), total(dollars) from runs"
    tokens, dollars = resident.store.read(
        f"{sums} where at > ? and owner_id = coalesce(?, owner_id)", time.time() - DAY, owner_id
    ).fetchone()
    return int(tokens), dollars


def is_spent(resident: Resident, owner_id: int | None = None) -> bool:
    settings = resident.profile.settings
    limits, (tokens, dollars) = settings.limits, spent(resident, owner_id)
    share = limits.share_per_person if owner_id and len(settings.grants) > 1 else 1
    return tokens >= share * limits.tokens_per_day or dollars >= share * limits.dollars_per_day


class Budget:
    def __init__(self, resident: Resident) -> None:
        self._resident = resident
        self._calls = asyncio.Semaphore(resident.profile.settings.limits.calls_at_once)
        self._people: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)

    @asynccontextmanager
    async def turn(self, owner_id: int) -> AsyncIterator[None]:
        """Wait for a turn at the model. Only one task of each person queues at a time, so people alternate."""
        async with self._people[owner_id], self._calls:
            permit(self._resident.profile, owner_id, "read")
            if is_spent(self._resident):
                raise Declined("I have reached my spending cap for the last 24 hours.")
            if is_spent(self._resident, owner_id):
                raise Declined("You have used your share of my spending cap for the last 24 hours.")
            yield
