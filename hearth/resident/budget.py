"""Sharing the model: turns between people, and the spending cap."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from hearth.resident.access import Declined, permit
from hearth.resident.home import Home

DAY = 24 * 3600


def spent(home: Home, owner_id: int | None = None) -> tuple[int, float]:
    """The tokens and dollars of the last 24 hours: everyone's, or one person's."""
    sums = "select total(input_tokens + output_tokens), total(dollars) from runs"
    tokens, dollars = home.store.read(
        f"{sums} where at > ? and owner_id = coalesce(?, owner_id)", time.time() - DAY, owner_id
    ).fetchone()
    return int(tokens), dollars


def is_spent(home: Home, owner_id: int | None = None) -> bool:
    settings = home.profile.settings
    limits, (tokens, dollars) = settings.limits, spent(home, owner_id)
    share = limits.share_per_person if owner_id and len(settings.grants) > 1 else 1
    return tokens >= share * limits.tokens_per_day or dollars >= share * limits.dollars_per_day


class Budget:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._calls = asyncio.Semaphore(home.profile.settings.limits.calls_at_once)
        self._people: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)

    @asynccontextmanager
    async def turn(self, owner_id: int) -> AsyncIterator[None]:
        """A person holds one place in the queue however many tasks they have, so people take turns."""
        async with self._people[owner_id], self._calls:
            permit(self._home.profile, owner_id, "read")
            if is_spent(self._home):
                raise Declined("I have reached my spending cap for the last 24 hours.")
            if is_spent(self._home, owner_id):
                raise Declined("You have used your share of my spending cap for the last 24 hours.")
            yield
