"""One HTTP request, and what it has to work with."""

from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from functools import cached_property
from secrets import compare_digest

from cachetools import TTLCache

from hearth.api.pacer import Pacer
from hearth.core.access import transactions
from hearth.core.access.transactions import Change
from hearth.core.access.viewer import Viewer
from hearth.core.accounts import attempts, guesses, sign_ins
from hearth.core.writes.batcher import Batcher
from hearth.db.pool import Pool
from hearth.ingress import cookies
from hearth.ingress.caller import Caller
from hearth.ingress.reader import Reader
from hearth.ingress.turns import Turns
from hearth.models.errors import NotFound
from hearth.settings import Settings

WRITER_SECONDS = 3600  # A remembered viewer is read again this often, so that its use is noted.


@dataclass(frozen=True)
class Services:
    settings: Settings
    pool: Pool
    batcher: Batcher
    turns: Turns = field(default_factory=Turns)
    pacer: Pacer = field(default_factory=Pacer)
    writers: TTLCache[bytes, Viewer] = field(default_factory=lambda: TTLCache(10_000, WRITER_SECONDS))

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.pool, self.turns)


@dataclass
class Call:
    """The request itself, for a handler that needs more than a `Snapshot` or a `Change`."""

    services: Services
    caller: Caller
    status: int
    headers: dict[str, str] = field(default_factory=dict)
    cookies: dict[str, str] = field(default_factory=dict)
    """The answer's `Set-Cookie` values, by the cookie's name."""
    viewer: Viewer = field(init=False)

    async def sign_in_to_write(self, *, remembered: bool) -> None:
        """Set `viewer`, or raise one of the refusals that rank first: 401, a foreign origin, a read-only token.

        With `remembered`, a cached viewer is enough, because a batch checks the credential again under its lock.
        """
        digest, known = self.caller.digest, self.services.writers
        if remembered and (viewer := known.get(digest)) and self.caller.is_own_origin:
            self.viewer = viewer
            self.caller.require_account(self.viewer.id)
            return
        self.viewer = await self.services.reader.authenticate(digest)
        self.caller.require_account(self.viewer.id)
        self.caller.require_own_origin()
        self.viewer.require_writing()
        known[digest] = self.viewer
        await self.renew(self.viewer)

    async def renew(self, viewer: Viewer) -> None:
        """Note a sign-in's use and renew its cookies, if that is due."""
        if viewer.renewal_due:
            async with self.services.pool.connection() as db:
                await sign_ins.note_use(db, [viewer])
            self.cookies |= self.caller.renewed_cookies()

    def change(self) -> AbstractAsyncContextManager[Change]:
        return transactions.change(self.services.pool, self.viewer)

    def limited(self, limit: attempts.AttemptLimit) -> AbstractAsyncContextManager[None]:
        return attempts.limited(self.services.pool, limit.by_address(self.caller.address))

    async def require_operator(self, key: str) -> None:
        expected = self.services.settings.operator_key
        if expected is None:
            raise NotFound
        if not key:
            raise guesses.wrong_operator_key()  # A missing key is no guess.
        is_right = compare_digest(key.encode("latin-1"), expected.get_secret_value().encode())
        await guesses.judge_operator_key(self.services.pool, self.caller.address, is_right=is_right)

    def set_cookie(self, name: str, secret: str | None) -> None:
        """With None, clear the cookie."""
        self.cookies[name] = cookies.header(self.services.settings, name, secret)
