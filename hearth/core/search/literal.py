"""Finding messages that contain a text, literally."""

from collections.abc import Collection
from functools import partial
from heapq import nlargest

from hearth.core.access import rules
from hearth.core.access.transactions import Snapshot
from hearth.core.messages import history
from hearth.core.search import chunks, scope
from hearth.db.connection import Row
from hearth.models.base import MAX_ID
from hearth.models.requests import Search, Unchecked
from hearth.models.shapes import Found
from hearth.models.text import folded
from hearth.runtime.tasks import in_portions

RESULTS = 50
FIRST_LOOK = 128  # How many ranges of ids the first query asks for. That is enough for a common word.
FIRST_ROUND, MAX_ROUND = 8, 64  # How many ranges are read at once.
BITS_TESTED = 20  # Testing more bits of a filter would rule out hardly any more chunks.

_HAS_BITS = " and ".join(f"get_bit(signature, ${n + 5}) = 1" for n in range(BITS_TESTED))

# The newest $4 ranges of ids before $3 that may hold a match: each home's messages that aren't indexed yet, and the
# chunks whose filters pass.
_RANGES = f"""
    with homes(home) as (
        select server_id from members where account_id = $1
        union all select conversation_id from participants where account_id = $1
    )
    select home, first_id, last_id from homes, lateral (
        (select {chunks.indexed_until("home")} + 1, (select max(id) from messages where home_id = home))
        union all (
            select first_id, last_id from search_chunks
            where home_id = home and last_id < $3
                and (signature is null or {_HAS_BITS})
            order by last_id desc limit $4
        )
    ) ranges(first_id, last_id)
    where {rules.within_limit("home", "$2")} and first_id <= last_id and last_id < $3
    order by last_id desc limit $4
"""

# The only characters outside ASCII whose folded form has any ASCII in it, as "ß" has "ss".
FOLDING_TO_ASCII = "\xdf\u0130\u0149\u017f\u01f0\u037e\u1e96\u1e97\u1e98\u1e99\u1e9a\u1e9e\u1fef\u212a" + "".join(
    map(chr, range(0xFB00, 0xFB07))
)

# $5 is the search's longest run of ASCII. `MAY_NOT_BE_ASCII` spares most texts the regular expression.
_TEXTS = f"""
    select m.id, m.body
    from unnest($2::bigint[], $3::bigint[], $4::bigint[]) ranges(home, first_id, last_id), lateral (
        select {rules.sees_agents_in("home", "$1")},
            home || array(select c.id from {rules.CHANNEL_VIEWERS} where (me.account_id, me.server_id) = ($1, home))
        offset 0
    ) seen(sees_agents, feeds), lateral (
        select id, body from messages
        where home_id = home and id between first_id and last_id and coalesce(channel_id, conversation_id) = any(feeds)
            and {rules.sees("agent_traffic", "sees_agents")} and {rules.not_blocked("author_id", "$1")}
            and ({scope.has_ascii("$5")} or ({scope.MAY_NOT_BE_ASCII} and body ~ '[{FOLDING_TO_ASCII}]'))
        offset 0
    ) m
"""


async def search(at: Snapshot, query: Unchecked[Search]) -> list[Found]:
    """The newest 50 messages that you can see and that contain `q`, in any letter case."""
    asked = query.check()
    wanted = folded(asked.q)
    homes = scope.homes(at.viewer, asked.server_id)
    from hearth.core.search.signatures import bits_of

    bits = bits_of(asked.q).tolist()[::-1]  # The longest runs first, as they rule out the most.
    ranges = partial(_ranges, at, homes, (bits * BITS_TESTED)[:BITS_TESTED])
    newest = await ranges(MAX_ID, FIRST_LOOK)
    matches = await _read(at, wanted, newest, [])
    if len(newest) == FIRST_LOOK and _may_improve(newest[-1], matches):
        matches = await _read(at, wanted, await ranges(newest[-1]["last_id"], None), matches)
    return await history.found_by(at, matches)


async def _ranges(
    at: Snapshot, homes: Collection[int] | None, bits: list[int], before: int, limit: int | None
) -> list[Row]:
    return await at.db.rows(_RANGES, at.viewer.id, homes, before, limit, *bits)


async def _read(at: Snapshot, wanted: str, ranges: list[Row], matches: list[int]) -> list[int]:
    """The newest matches, among those given and those in the ranges."""
    done, size, in_ascii = 0, FIRST_ROUND, scope.longest_ascii(wanted)
    while done < len(ranges) and _may_improve(ranges[done], matches):
        texts = await at.db.rows(_TEXTS, at.viewer.id, *zip(*ranges[done : done + size], strict=True), in_ascii)
        found = [id async for some in in_portions(texts) for id, body in some if wanted in folded(body)]
        matches = nlargest(RESULTS, matches + found)
        done, size = done + size, min(size * 2, MAX_ROUND)
    return matches


def _may_improve(id_range: Row, matches: list[int]) -> bool:
    return len(matches) < RESULTS or bool(id_range["last_id"] > matches[-1])
