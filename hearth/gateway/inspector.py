"""The gateway's side of the dashboard: its reports, and its answers to the operator's questions."""

import os
import socket
from typing import Any

import orjson
import trio

from hearth.dashboard import processes, records
from hearth.dashboard.questions import Question
from hearth.db.connection import DbConnection
from hearth.fanout.follower import Follower
from hearth.gateway import pages
from hearth.gateway.registry import Registry
from hearth.gateway.roster import Roster
from hearth.log import reading
from hearth.models.frames import Close
from hearth.models.operator import ConnectionQuery, Levels

AGENTS_SEEN_SECONDS = 60


class Inspector:
    def __init__(self, roster: Roster, registry: Registry, follower: Follower) -> None:
        self._roster, self._registry, self._follower = roster, registry, follower
        self._agents_due = 0.0

    @property
    def closed_on_stopping(self) -> int:
        return self._roster.closed_for_restart

    async def report(self, db: DbConnection) -> Levels:
        roster = self._roster
        if trio.current_time() > self._agents_due:  # Connected agents are noted too, in case this process is killed.
            self._agents_due = trio.current_time() + AGENTS_SEEN_SECONDS
            roster.agents_seen.update(roster.sockets["agent"])
        await self._registry.written.report(db)
        for news, note in (
            (roster.disconnects, records.note_disconnects),
            (roster.agents_seen, records.note_agents_seen),
        ):
            taken: list[Any] = list(news)
            news.clear()
            if taken:
                await note(db, taken)
        await processes.note_connected_agents(db, roster.sockets["agent"])
        head, pruned = await db.one(f"select {reading.HEAD}, {reading.PRUNED}")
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
                return await pages.page(
                    self._roster, ConnectionQuery(**question.about["query"]), after and tuple(after)
                )
            case "actor":
                return self._actor(question.about)
            case "agents":
                return list(self._roster.sockets["agent"])
            case "disconnect":
                if listing := self._roster.listings.get(question.about):
                    listing.connection.wire.close(Close.BY_OPERATOR)
                return listing is not None

    def _actor(self, account_id: int) -> object:
        if (person := self._registry.people.get(account_id)) is None:
            return None
        start, end = self._roster.named(person.account.username.lower(), whole=True)
        connections = [each.describe() for each in self._roster.by_name[start:end] if each.connection.person is person]
        last_seq, recent = person.mailbox.seq, person.mailbox.buffered()
        return {
            "gateway": f"{socket.gethostname()}, pid {os.getpid()}",
            "seq": last_seq,
            "streams": len(self._registry.streams.of(person)),
            "replay_buffer": [
                {"seq": seq, "type": orjson.loads(b"{" + effect.tail)["type"], "bytes": len(effect.tail)}
                for seq, effect in enumerate(recent, last_seq - len(recent) + 1)
            ],
            "connections": connections,
        }
