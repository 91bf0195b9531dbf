"""The sending limit. It lives in Postgres under the account's lock, so it holds across processes and restarts."""

from collections.abc import Collection

from hearth.core.ids import SECOND
from hearth.db.connection import DbConnection
from hearth.models.errors import TooMany

MESSAGES = 5
WINDOW = 5 * SECOND


class Allowances:
    """When some locked accounts last sent. The times are kept as message ids."""

    def __init__(self, sent: dict[int, list[int]]) -> None:
        self._sent = sent
        self._changed: set[int] = set()

    @classmethod
    async def load(cls, db: DbConnection, account_ids: Collection[int]) -> "Allowances":
        rows = await db.rows("select * from allowances where account_id = any($1)", account_ids) if account_ids else []
        return cls({row["account_id"]: row["sent"] for row in rows})

    def spend(self, account_id: int, now: int) -> None:
        sent = self._sent.get(account_id, [])
        if len(sent) == MESSAGES and (wait := sent[0] + WINDOW - now) > 0:
            raise TooMany("You're sending messages too fast.", "too_fast", retry_after=-(-wait // SECOND))
        self._sent[account_id] = [*sent, now][-MESSAGES:]
        self._changed.add(account_id)

    async def store(self, db: DbConnection) -> None:
        if self._changed:
            await db.execute(
                """insert into allowances select * from jsonb_to_recordset($1) changed(account_id bigint, sent bigint[])
                   on conflict (account_id) do update set sent = excluded.sent""",
                [{"account_id": id, "sent": self._sent[id]} for id in self._changed],
            )
