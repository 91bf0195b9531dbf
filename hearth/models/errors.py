"""Refusals: raised by the server's rules, and again by the client library when it reads one."""

from typing import ClassVar

from hearth.models.base import Model, Omitted


class Error(Model):
    error: str
    """One sentence for a person."""
    code: str
    """A stable name for a program."""
    retry_after: Omitted[int] = None
    """With 429: the seconds to wait."""


class Refusal(Exception):
    status: ClassVar[int]
    default_code: ClassVar[str]

    def __init__(self, sentence: str, code: str | None = None, retry_after: int | None = None) -> None:
        super().__init__(sentence)
        self.code = code or self.default_code
        self.retry_after = retry_after

    @property
    def headers(self) -> dict[str, str]:
        return {"Retry-After": str(self.retry_after)} if self.retry_after else {}

    def to_error(self) -> Error:
        return Error(error=str(self), code=self.code, retry_after=self.retry_after)


class Invalid(Refusal):
    status, default_code = 400, "invalid"


class Unauthorized(Refusal):
    status, default_code = 401, "unauthorized"


class Forbidden(Refusal):
    status, default_code = 403, "forbidden"


class NotFound(Refusal):
    """Missing, or hidden from this viewer: the two are never told apart."""

    status, default_code = 404, "not_found"

    def __init__(
        self,
        sentence: str = "That doesn't exist, or you don't have access to it.",
        code: str | None = None,
        retry_after: int | None = None,
    ) -> None:
        super().__init__(sentence, code, retry_after)


class Conflict(Refusal):
    status, default_code = 409, "conflict"


class TooLarge(Refusal):
    status, default_code = 413, "too_large"


class TooMany(Refusal):
    status, default_code = 429, "too_many"


class Fault(Refusal):
    status, default_code = 500, "fault"


class Unavailable(Refusal):
    """A write refused with this may still have been stored; repeat it with the same nonce."""

    status, default_code = 503, "unavailable"
