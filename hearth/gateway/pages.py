"""This gateway's next page of connections, found without holding up delivery."""

from bisect import bisect_left, bisect_right
from collections.abc import AsyncIterator, Callable
from operator import attrgetter, gt, itemgetter, lt
from typing import Any, TypeVar

import trio

from hearth.gateway.roster import Listing, Roster, name_order
from hearth.models.operator import ConnectionQuery, Sort

T = TypeVar("T")

LISTINGS_PER_TURN = 200
ROWS_PER_TURN = 100
PAUSE_SECONDS = 0.001
SHARE_OF_TIME = 0.15

SortKey = tuple[Any, float]
"""The sorted column's value, and the time of connecting, which breaks ties."""

_KEYS: dict[Sort, Callable[[Listing], Any]] = {
    "account": attrgetter("name_key"),
    "kind": attrgetter("kind"),
    "tokenName": lambda listing: (listing.connection.receiver.viewer.token_name or "").lower(),
    "address": attrgetter("address"),
    "connectedAt": attrgetter("connected_at"),
    "lastSeq": attrgetter("connection.receiver.seq"),
    "queuedBytes": attrgetter("connection.wire.queued_bytes"),
    "roundTripMs": lambda listing: listing.connection.wire.round_trip_ms or 0,
}


async def page(roster: Roster, query: ConnectionQuery, after: SortKey | None) -> object:
    """One row more than was asked for, which tells whether there is another page."""
    start, end = roster.named(query.q.lower())
    if query.sort == "account" and not (query.kind or query.state):
        total, found = end - start, _cut(roster.by_name, start, end, query, after)
    else:
        total, found = await _search(roster.by_name[start:end], query, after)
    rows = []
    async for portion in _in_turns(found, ROWS_PER_TURN):
        rows += [(sort_key, listing.describe()) for sort_key, listing in portion]
    return {"total": total, "rows": rows}


def _cut(
    by_name: list[Listing], start: int, end: int, query: ConnectionQuery, after: SortKey | None
) -> list[tuple[SortKey, Listing]]:
    """The default order is a slice of `by_name`, so it costs the same however many are connected."""
    if query.descending:
        end = bisect_left(by_name, after, start, end, key=name_order) if after else end
        start = max(start, end - query.limit - 1)
    else:
        start = bisect_right(by_name, after, start, end, key=name_order) if after else start
        end = min(end, start + query.limit + 1)
    return [(name_order(listing), listing) for listing in by_name[start:end]]


async def _search(
    listings: list[Listing], query: ConnectionQuery, after: SortKey | None
) -> tuple[int, list[tuple[SortKey, Listing]]]:
    key, kind, state, follows = _KEYS[query.sort], query.kind, query.state, lt if query.descending else gt
    total = 0
    best: list[tuple[SortKey, Listing]] = []
    async for portion in _in_turns(listings, LISTINGS_PER_TURN):
        found = [
            ((key(each), each.connected_at), each)
            for each in portion
            if kind in (None, each.kind) and (not state or each.state == state)
        ]
        total += len(found)
        if after:
            found = [pair for pair in found if follows(pair[0], after)]
        if len(best) > query.limit:
            found = [pair for pair in found if follows(best[-1][0], pair[0])]
        if found:
            best = sorted(best + found, key=itemgetter(0), reverse=query.descending)[: query.limit + 1]
    return total, best


async def _in_turns(items: list[T], size: int) -> AsyncIterator[list[T]]:
    """Yield portions with a sleep between them, which is long enough for a whole delivery to run.

    Sleeps run long in an overloaded gateway. So that the answer still comes in time, each sleep is followed by work
    for a share of its length.
    """
    until = 0.0
    for start in range(0, len(items), size):
        if start and (paused := trio.current_time()) > until:
            await trio.sleep(PAUSE_SECONDS)
            now = trio.current_time()
            until = now + SHARE_OF_TIME * (now - paused)
        yield items[start : start + size]
