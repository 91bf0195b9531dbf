"""What goes wrong, and how long to wait before trying again."""

import logging
import random
from collections.abc import Iterator
from typing import Any

import anyio

from hearth.models import errors
from hearth.models.errors import Error, Fault, Invalid, Refusal, TooMany, Unavailable

FIRST_PAUSE, MAX_PAUSE = 0.2, 15.0
MAX_QUIET_WAIT = 60

logger = logging.getLogger("hearth.client")

_BY_STATUS = {kind.status: kind for kind in errors.Refusal.__subclasses__()}


class Misconfigured(Exception):
    """The program can't work as it is set up. The message is one sentence for whoever runs it."""


class Unreachable(Unavailable):
    """No answer came from Hearth. A write may still have been stored."""

    default_code = "unreachable"


def refusal_from(status: int, error: Error) -> Refusal:
    kind = _BY_STATUS.get(status, Fault if status >= 500 else Invalid)
    return kind(error.error, error.code, error.retry_after)


def accepted(ack: dict[str, Any]) -> dict[str, Any]:
    """Return an ack, or raise the refusal in it."""
    if ack["status"] >= 400:
        raise refusal_from(ack["status"], Error.model_validate(ack))
    return ack


def reason_for(error: BaseException) -> str:
    """The first message in a chain of network errors, because the outer errors often have none."""
    cause = error.__cause__ or error.__context__
    if str(error) or cause is None or isinstance(error, TimeoutError):
        return str(error).rstrip(".") or type(error).__name__
    return reason_for(cause)


def pauses() -> Iterator[float]:
    """Exponential backoff, with jitter so that the clients of a restarted Hearth don't all return at once."""
    ceiling = FIRST_PAUSE
    while True:
        yield random.uniform(ceiling / 2, ceiling)
        ceiling = min(2 * ceiling, MAX_PAUSE)


class Retries:
    """Decides whether and when to repeat one request or send."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._pauses = pauses()
        self.deadline = anyio.current_time() + patience

    async def wait_out(self, refusal: Refusal) -> None:
        """Return when it is time to try again, or raise the refusal."""
        pause = next(self._pauses)
        if isinstance(refusal, TooMany) and (asked := refusal.retry_after or pause) <= self._patience:
            if asked > MAX_QUIET_WAIT:
                logger.warning("%s Waiting %d minutes.", refusal, asked // 60)
            await anyio.sleep(asked + random.uniform(0, FIRST_PAUSE))
            self.deadline = anyio.current_time() + self._patience  # A rate limit doesn't count as an outage.
        elif isinstance(refusal, Unavailable) and anyio.current_time() + pause < self.deadline:
            await anyio.sleep(pause)
        else:
            raise refusal
