"""One HTTP request, and what it has to work with."""

from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from secrets import compare_digest

from cachetools import LRUCache
from werkzeug.http import dump_cookie

from hearth.api.turns import Turns
from hearth.core.access import transactions
from hearth.core.access.transactions import Change
from hearth.core.access.viewer import Viewer, authenticate
from hearth.core.accounts import attempts
from hearth.core.writes.batcher import Batcher
from hearth.db.pool import Pool
from hearth.ingress.caller import COOKIE, Caller
from hearth.models.errors import NotFound, Unauthorized
from hearth.settings import Settings

COOKIE_SECONDS = 400 * 86400  # The longest that browsers allow.


@dataclass(frozen=True)
class Services:
    settings: Settings
    pool: Pool
    batcher: Batcher
    turns: Turns = field(default_factory=Turns)
    writers: LRUCache[bytes, Viewer] = field(default_factory=lambda: LRUCache(10_000))


@dataclass
class Call:
    """The request itself, for a handler that needs more than a `Snapshot` or a `Change`."""

    services: Services
    caller: Caller
    status: int
    headers: dict[str, str] = field(default_factory=dict)
    viewer: Viewer = field(init=False)

    async def sign_in_to_write(self, *, remembered: bool) -> None:
        """Set `viewer`, or raise one of the refusals that rank first: 401, a foreign origin, a read-only token.

        With `remembered`, a cached viewer is enough, because a batch checks the credential again under its lock.
        """
        digest, known = self.caller.digest, self.services.writers
        if remembered and digest in known and self.caller.is_own_origin:
            self.viewer = known[digest]
            self.caller.require_account(self.viewer.id)
            return
        async with self.services.pool.connection() as db:
            self.viewer = await authenticate(db, digest)
        self.caller.require_account(self.viewer.id)
        self.caller.require_own_origin()
        self.viewer.require_writing()
        known[digest] = self.viewer

    def change(self) -> AbstractAsyncContextManager[Change]:
        return transactions.change(self.services.pool, self.viewer)

    def limited(self, limit: attempts.AttemptLimit) -> AbstractAsyncContextManager[None]:
        return attempts.limited(self.services.pool, limit, self.caller.address)

    def require_operator(self, key: str) -> None:
        expected = self.services.settings.operator_key
        if expected is None:
            raise NotFound
        if not compare_digest(key.encode("latin-1"), expected.get_secret_value().encode()):
            raise Unauthorized("That operator key is wrong.", "wrong_operator_key")

    def set_cookie(self, secret: str | None) -> None:
        """With None, clear the cookie."""
        self.headers["Set-Cookie"] = dump_cookie(
            COOKIE,
            secret or "",
            max_age=COOKIE_SECONDS if secret else 0,
            secure=(self.services.settings.origin or "").startswith("https:"),
            httponly=True,
            samesite="Lax",
        )
