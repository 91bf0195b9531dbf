"""Finding messages by their text."""

from heapq import nlargest

from hearth.core import history, rules, search_index
from hearth.core.transactions import Snapshot
from hearth.models.requests import Search, Unchecked
from hearth.models.shapes import Found

RESULTS = 50
FIRST_ROUND, LARGEST_ROUND = 8, 128  # Chunks read at once.
BITS_TESTED = 64  # More would rule out next to nothing more.

# The ranges of ids that may hold a match, newest first: each home's unindexed end, and the chunks that pass.
_RANGES = f"""
    with homes(home) as (
        select server_id from members where account_id = $1
        union all select conversation_id from participants where account_id = $1
    )
    select home, first_id, last_id from homes, lateral (
        select {search_index.indexed_until("home")} + 1, (select max(id) from messages where home_id = home)
        union all
        select first_id, last_id from search_chunks
        where home_id = home and {" and ".join(f"get_bit(signature, ${n + 3}) = 1" for n in range(BITS_TESTED))}
    ) ranges(first_id, last_id)
    where {rules.within_limit("home", "$2")} and first_id <= last_id
    order by last_id desc
"""

_TEXTS = f"""
    select m.id, m.body
    from unnest($2::bigint[], $3::bigint[], $4::bigint[]) ranges(home, first_id, last_id), lateral (
        select coalesce((select sees_agents from members where (account_id, server_id) = ($1, home)), true),
            home || array(select c.id from {rules.CHANNEL_VIEWERS} where (me.account_id, me.server_id) = ($1, home))
        offset 0
    ) seen(sees_agents, feeds), lateral (
        select id, body from messages
        where home_id = home and id between first_id and last_id and coalesce(channel_id, conversation_id) = any(feeds)
            and {rules.sees("agent_traffic", "sees_agents")} and {rules.not_blocked("author_id", "$1")}
        offset 0
    ) m
"""


async def search(at: Snapshot, query: Unchecked[Search]) -> list[Found]:
    """The newest 50 messages that you can see and that contain `q`, in any letter case."""
    wanted = query.check().q.casefold()
    bits = search_index.bits_of(wanted).tolist()[::-1]  # The longest runs first, as they rule out the most.
    ranges = await at.db.rows(_RANGES, at.viewer.id, at.viewer.server_ids, *(bits * BITS_TESTED)[:BITS_TESTED])

    matches: list[int] = []
    done, size = 0, FIRST_ROUND
    while done < len(ranges) and ranges[done]["last_id"] > _oldest_kept(matches):
        texts = await at.db.rows(_TEXTS, at.viewer.id, *zip(*ranges[done : done + size], strict=True))
        matches = nlargest(RESULTS, matches + [id for id, body in texts if wanted in body.casefold()])
        done, size = done + size, min(size * 2, LARGEST_ROUND)
    return await history.load_found(at.db, [(at.viewer.id, id) for id in matches])


def _oldest_kept(matches: list[int]) -> int:
    return matches[-1] if len(matches) == RESULTS else 0
