"""Finding the home that a job's target is in, so that the job can wait its turn there."""

from collections.abc import Collection

from cachetools import TTLCache
from lru import LRU

from hearth.core.writes.jobs import Location, Target
from hearth.db.connection import DbConnection

MAX_CACHED = 50_000
MAX_COUNTED = 20_000
COUNT_SECONDS = 60

# Each gives the key, the home, the feed and a conversation's accounts.
_LOCATIONS = {
    "channel": "select id, server_id, id, '{}'::bigint[] from channels where id = any($1)",
    "conversation": """select conversation_id, conversation_id, conversation_id, array[account_id, other_id]
                       from participants where conversation_id = any($1)""",
    "message": """select id, home_id, coalesce(channel_id, home_id),
                      array(select account_id from participants where conversation_id = home_id)
                  from messages where id = any($1)""",
    "server": "select id, id, 0, '{}'::bigint[] from servers where id = any($1)",
    "invite": "select invite_code, id, 0, '{}'::bigint[] from servers where invite_code = any($1)",
}


class Locations:
    """A target never moves, so its location is cached. Whether it still exists is checked under the batch's locks."""

    def __init__(self) -> None:
        self.known: LRU[Target, Location] = LRU(MAX_CACHED)
        self.members: TTLCache[int, int] = TTLCache(MAX_CACHED, COUNT_SECONDS)
        """By home: roughly how many members it has."""

    async def find(self, db: DbConnection, targets: Collection[Target]) -> dict[Target, Location]:
        """Targets that don't exist are left out."""
        found = {}
        for kind in {target.kind for target in targets}:
            keys = [target.key for target in targets if target.kind == kind]
            for key, home_id, feed_id, participants in await db.rows(_LOCATIONS[kind], keys):
                found[Target(kind, key)] = Location(home_id, feed_id, tuple(participants))
        self.known.update(found)
        return found

    async def count_members(self, db: DbConnection, home_ids: Collection[int]) -> None:
        if unknown := [id for id in home_ids if id not in self.members]:
            counted = f"select count(*) from (select from members where server_id = id limit {MAX_COUNTED}) m"
            for id, count in await db.rows(f"select id, ({counted}) from unnest($1::bigint[]) id", unknown):
                self.members[id] = count
