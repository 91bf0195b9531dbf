"""How many things one account or server may have. The limits exist because each of these lists is read whole."""

from typing import NamedTuple

from hearth.db.connection import DbConnection
from hearth.models.errors import Conflict

PAGE = 50  # Of a list that is paged by `before` alone.


class Limit(NamedTuple):
    maximum: int
    rows: str
    """SQL for what counts against the holder `$1`."""
    sentence: str

    async def enforce(self, db: DbConnection, holder_id: int, adding: int = 0) -> None:
        """Call this with the holder locked, after adding a row or before `adding` some."""
        if await db.value(f"select count(*) from {self.rows}", holder_id) + adding > self.maximum:
            raise self.refusal()

    def refusal(self) -> Conflict:
        return Conflict(self.sentence.format(f"{self.maximum:,}"), "limit_reached")


OWNED_SERVERS = Limit(
    100,
    "members where account_id = $1 and (select owner_id from servers where id = server_id) = $1",
    "You can't create a server while you own {}; delete or hand over one first.",
)
SERVERS = Limit(1000, "members where account_id = $1", "You can be in {} servers at most; leave one first.")
CHANNELS = Limit(500, "channels where server_id = $1", "A server can have {} channels at most; delete one first.")
ROLES = Limit(250, "roles where server_id = $1", "A server can have {} roles at most; delete one first.")
WEBHOOKS = Limit(15, "webhooks where channel_id = $1", "A channel can have {} webhooks at most; revoke one first.")
TOKENS = Limit(1000, "credentials where account_id = $1", "An agent can have {} tokens at most; revoke one first.")
BLOCKS = Limit(1000, "blocks where blocker_id = $1", "You can block {} accounts at most; unblock one first.")
# Agent traffic is counted apart, so that it can't use up the pins of those who don't see it.
PINS = Limit(
    250,
    """messages m, messages pin where m.id = $1 and pin.pin_id is not null and pin.agent_traffic = m.agent_traffic
        and coalesce(pin.channel_id, pin.conversation_id) = coalesce(m.channel_id, m.conversation_id)""",
    "There can be {} pinned messages here at most; unpin one first.",
)
