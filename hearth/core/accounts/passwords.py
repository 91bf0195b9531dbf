"""Argon2, off the event loop. Each hash takes 19 MiB, so they take turns and the queue is capped."""

import secrets
from collections.abc import Callable
from functools import cache
from typing import TypeVar
from unicodedata import normalize

import trio
from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from hearth.models.errors import Unavailable

T = TypeVar("T")

MAX_WAITING = 200

HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)  # As OWASP recommends for Argon2id.
_threads = trio.CapacityLimiter(1)  # There is an API process for each core.


async def hash_of(password: str) -> str:
    return await _in_thread(lambda: HASHER.hash(normalize("NFC", password)))


async def matches(password_hash: str | None, password: str) -> bool:
    """Takes as long with no hash as with one, so that timing doesn't tell which accounts exist."""
    # The first release hashed a password in whichever form it was typed.
    forms = dict.fromkeys([normalize("NFC", password), password, normalize("NFD", password)])
    return await _in_thread(lambda: any(_verify(password_hash or _decoy(), form) for form in forms))


def _verify(password_hash: str, password: str) -> bool:
    try:
        return HASHER.verify(password_hash, password)
    except VerifyMismatchError:
        return False


@cache
def _decoy() -> str:
    return HASHER.hash(secrets.token_hex())


async def _in_thread(work: Callable[[], T]) -> T:
    if _threads.statistics().tasks_waiting >= MAX_WAITING:
        raise Unavailable("Too many people are signing in right now; try again in a moment.", "busy")
    return await trio.to_thread.run_sync(work, limiter=_threads)
