"""Guesses at passwords and at the operator key: whose allowance each one uses, and logging the wrong ones."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from hashlib import sha256

import structlog
from cachetools import TTLCache

from hearth.core.access import lookup
from hearth.core.accounts import browsers
from hearth.core.accounts.attempts import WRONG_KEYS, WRONG_PASSWORDS, Counter, IpAddress, reserved
from hearth.core.accounts.browsers import Browser
from hearth.db.pool import Pool
from hearth.models.errors import Refusal, Unauthorized
from hearth.models.shapes import Account

LOGGED_A_MINUTE = 100

logger = structlog.get_logger()
_logged = TTLCache[str, list[int]](2, 60)


@asynccontextmanager
async def signing_in(pool: Pool, username: str, browser: Browser) -> AsyncIterator[None]:
    """A browser that the account has used before draws on an allowance that strangers can't use up."""
    async with pool.connection() as db:
        account = await lookup.account_named(db, "human", username)
        is_known = await browsers.is_known(db, browser, account["id"] if account else None)
    if account and is_known:
        first, second = None, _of_account(account["id"])
    else:
        first, second = WRONG_PASSWORDS.by_address(browser.address), _of_name(username)
    # What was typed as a name may be a password, so only an account's own name is logged.
    logging = _logging_wrong_password(browser.address, account["username"] if account else None)
    async with reserved(pool, first), reserved(pool, second), logging:
        yield


@asynccontextmanager
async def confirming(pool: Pool, account: Account, address: IpAddress) -> AsyncIterator[None]:
    """For someone who is signed in, and gives their password again."""
    async with reserved(pool, _of_account(account.id)), _logging_wrong_password(address, account.username):
        yield


async def judge_operator_key(pool: Pool, address: IpAddress, *, is_right: bool) -> None:
    """Past the limit the right key is refused too, or else the refusal would tell it from a wrong one."""
    counter = WRONG_KEYS.by_address(address)
    assert counter
    if is_right:
        await counter.require_room(pool)
        return
    await counter.add(pool)
    _log("wrong operator key", address=str(address))
    raise wrong_operator_key()


def wrong_operator_key() -> Unauthorized:
    return Unauthorized("That operator key is wrong.", "wrong_operator_key")


def _of_name(username: str) -> Counter:
    return Counter(WRONG_PASSWORDS, f"name {sha256(username.lower().encode()).hexdigest()}", "with that username")


def _of_account(account_id: int) -> Counter:
    return Counter(WRONG_PASSWORDS, f"account {account_id}", "at your password")


@asynccontextmanager
async def _logging_wrong_password(address: IpAddress, username: str | None) -> AsyncIterator[None]:
    try:
        yield
    except Refusal as refusal:
        if refusal.code == WRONG_PASSWORDS.counts:
            _log("wrong password", address=str(address), username=username)
        raise


def _log(event: str, **fields: str | None) -> None:
    """Guesses from ever new addresses pass every limit, so the log has one of its own."""
    count = _logged.setdefault(event, [0])  # Assigning a new count would put off its expiry.
    count[0] += 1
    if count[0] <= LOGGED_A_MINUTE:
        logger.warning(event, **fields)
    elif count[0] == LOGGED_A_MINUTE + 1:
        logger.warning("too many guesses to log for the rest of this minute", kind=event)
