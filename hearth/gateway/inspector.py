"""The gateway's side of the dashboard: its reports, and its answers to the operator's questions."""

import os
import socket
from collections.abc import AsyncIterator, Callable
from operator import attrgetter, gt, itemgetter, lt
from typing import Any, TypeVar

import orjson
import trio

from hearth.db.connection import Connection
from hearth.fanout import log as effect_log
from hearth.fanout.follower import Follower
from hearth.gateway.registry import Registry
from hearth.gateway.roster import Listing, Roster
from hearth.models.frames import Close
from hearth.models.operator import ConnectionQuery, Levels, Sort
from hearth.operator import delays, records
from hearth.operator.questions import Question

T = TypeVar("T")

LISTINGS_PER_TURN = 250
ROWS_PER_TURN = 50
AGENTS_SEEN_SECONDS = 60

_KEYS: dict[Sort, Callable[[Listing], Any]] = {
    "account": attrgetter("name_key"),
    "kind": attrgetter("kind"),
    "tokenName": lambda listing: (listing.connection.link.viewer.token_name or "").lower(),
    "address": attrgetter("address"),
    "connectedAt": attrgetter("connected_at"),
    "lastSeq": attrgetter("connection.link.seq"),
    "queuedBytes": attrgetter("connection.wire.queued_bytes"),
    "roundTripMs": lambda listing: listing.connection.wire.round_trip_ms or 0,
}


class Inspector:
    def __init__(self, roster: Roster, registry: Registry, follower: Follower) -> None:
        self._roster, self._registry, self._follower = roster, registry, follower
        self._agents_due = 0.0

    async def report(self, db: Connection) -> Levels:
        roster, batches = self._roster, self._registry.batches
        if trio.current_time() > self._agents_due:  # Those that stay are noted too, in case this process is killed.
            self._agents_due = trio.current_time() + AGENTS_SEEN_SECONDS
            roster.agents_seen.update(roster.sockets["agent"])
        for news, note in (
            (batches, delays.measure),
            (roster.disconnects, records.note_disconnects),
            (roster.agents_seen, records.note_agents_seen),
        ):
            taken: list[Any] = list(news)
            news.clear()
            if taken:
                await note(db, taken)
        head, pruned = await db.one(f"select {effect_log.HEAD}, {effect_log.PRUNED}")
        return Levels(
            people=len(roster.sockets["human"]),
            agents=len(roster.sockets["agent"]),
            sockets=len(roster.listings),
            log_lag=max(head - self._follower.position, 0) if self._follower.epoch else 0,
            log_entries=head - pruned,
        )

    async def answer(self, question: Question) -> object:
        match question.topic:
            case "connections":
                after = question.about["after"]
                return await self._page(ConnectionQuery(**question.about["query"]), after and tuple(after))
            case "actor":
                return await self._actor(question.about)
            case "agents":
                return list(self._roster.sockets["agent"])
            case "disconnect":
                if listing := self._roster.listings.get(question.about):
                    listing.connection.wire.close(Close.BY_OPERATOR)
                return listing is not None

    async def _page(self, query: ConnectionQuery, after: tuple[Any, float] | None) -> object:
        """One row more than was asked for, which tells whether there is another page. Ties go by age."""
        key, prefix, kind, state = _KEYS[query.sort], query.q.lower(), query.kind, query.state
        follows = lt if query.descending else gt
        total = 0
        best: list[tuple[tuple[Any, float], Listing]] = []
        async for portion in _in_turns(list(self._roster.listings.values()), LISTINGS_PER_TURN):
            found = [
                ((key(each), each.connected_at), each)
                for each in portion
                if each.name_key.startswith(prefix) and kind in (None, each.kind) and (not state or each.state == state)
            ]
            total += len(found)
            if after:
                found = [pair for pair in found if follows(pair[0], after)]
            if len(best) > query.limit:
                found = [pair for pair in found if follows(best[-1][0], pair[0])]
            if found:
                best = sorted(best + found, key=itemgetter(0), reverse=query.descending)[: query.limit + 1]
        rows = []
        async for pairs in _in_turns(best, ROWS_PER_TURN):
            rows += [(place, listing.describe()) for place, listing in pairs]
        return {"total": total, "rows": rows}

    async def _actor(self, account_id: int) -> object:
        if (person := self._registry.people.get(account_id)) is None:
            return None
        connections = []
        async for portion in _in_turns(list(self._roster.listings.values()), LISTINGS_PER_TURN):
            connections += [each.describe() for each in portion if each.connection.person is person]
        statistics, recent = person.statistics(), person.mailbox.recent
        return {
            "gateway": f"{socket.gethostname()}, pid {os.getpid()}",
            "seq": statistics.seq,
            "streams": statistics.streams,
            "mailbox": statistics.mailbox,
            "replay_buffer": [
                {"seq": seq, "type": orjson.loads(b"{" + effect.tail)["type"], "bytes": len(effect.tail)}
                for seq, effect in enumerate(recent, statistics.seq - len(recent) + 1)
            ],
            "connections": connections,
        }


async def _in_turns(items: list[T], size: int) -> AsyncIterator[list[T]]:
    """Deliveries go on between the portions."""
    for start in range(0, len(items), size):
        await trio.lowlevel.checkpoint()
        yield items[start : start + size]
