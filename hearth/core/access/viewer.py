"""Who is asking: an account, as limited by the credential that it came with."""

from collections.abc import Collection
from dataclasses import dataclass
from hashlib import sha256
from typing import Literal

from hearth.core.access import rules
from hearth.db.connection import DbConnection, Row
from hearth.models.errors import Forbidden, NotFound, Unauthorized
from hearth.models.shapes import Account, Kind

SIGN_IN_DAYS = 400  # The longest that browsers keep a cookie.

EXPIRED = f"cr.name is null and cr.used_at < now() - interval '{SIGN_IN_DAYS} days'"
ACCOUNT = "a.id, a.username, a.kind, a.display_name"
"""What `account_from` reads."""
COLUMNS = f"""
    {ACCOUNT}, cr.id as credential_id, cr.name as token_name, cr.scope, cr.server_ids,
    cr.name is null and cr.used_at < now() - interval '1 hour' as renewal_due,
    {rules.blocked_by("a.id")} as blocked, {rules.blockers_of("a.id")} as blockers
"""
SOURCE = f"credentials cr join accounts a on a.id = cr.account_id and not a.suspended and not ({EXPIRED})"


def digest_of(kind: Kind | Literal["browser", "password link", "webhook"], secret: str) -> bytes:
    """Secrets are long and random, so a quick hash is enough. The kind keeps a cookie from working as a token."""
    return sha256(f"{kind} {secret}".encode(errors="replace")).digest()


def signed_out() -> Unauthorized:
    return Unauthorized("Sign in, or send a valid token, to do that.")


def account_from(row: Row) -> Account:
    return Account(id=row["id"], username=row["username"], kind=row["kind"], display_name=row["display_name"])


@dataclass(frozen=True, slots=True)
class Viewer:
    account: Account
    credential_id: int
    token_name: str | None
    read_only: bool
    server_ids: list[int] | None
    blocked: list[int]
    blockers: list[int]
    renewal_due: bool = False
    """Whether this is a sign-in whose use was last noted over an hour ago."""

    @classmethod
    def from_row(cls, row: Row) -> "Viewer":
        return cls(
            account_from(row),
            row["credential_id"],
            row["token_name"],
            row["scope"] == "read",
            row["server_ids"],
            row["blocked"],
            row["blockers"],
            row["renewal_due"],
        )

    @property
    def id(self) -> int:
        return self.account.id

    @property
    def is_agent(self) -> bool:
        return self.account.kind == "agent"

    def reaches(self, home_id: int) -> bool:
        return rules.reaches(self.server_ids, home_id)

    def has_block_with(self, account_id: int) -> bool:
        return account_id in self.blocked or account_id in self.blockers

    def require_human(self) -> None:
        if self.is_agent:
            raise NotFound

    def require_unlimited(self) -> None:
        """Refuse a server-limited token, which sees nothing outside its servers."""
        if self.server_ids is not None:
            raise NotFound

    def require_writing(self) -> None:
        if self.read_only:
            raise Forbidden("This token is read-only.", "read_only")


async def authenticate(db: DbConnection, digest: bytes) -> Viewer:
    row = await db.row(f"select {COLUMNS} from {SOURCE} where cr.digest = $1", digest)
    if row is None:
        raise signed_out()
    return Viewer.from_row(row)


async def load_viewers(db: DbConnection, credential_ids: Collection[int]) -> list[Viewer]:
    """The viewers of those credentials that still work."""
    rows = await db.rows(f"select {COLUMNS} from {SOURCE} where cr.id = any($1)", credential_ids)
    return [Viewer.from_row(row) for row in rows]
