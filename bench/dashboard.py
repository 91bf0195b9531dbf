"""The dashboard over 10,000 sockets, of which 50 reconnect each second: how current it is, and what watching costs.

The watcher makes the page's requests at the page's pace. A browser would take its CPU from the server.
"""

import asyncio
import random
from collections.abc import Awaitable, Callable
from itertools import cycle
from time import perf_counter
from typing import Any, get_args

import numpy as np
import orjson
import uvloop

from bench.clients import Http, Socket, connect
from bench.contenders import OPERATOR_KEY, Hearth, Postgres
from bench.traffic import Talk
from bench.workloads import WARM_UP_SECONDS, at_rate, measuring, percentiles, since
from hearth.models.operator import Sort
from testbed.seeding import Plan

RECONNECTS_PER_SECOND = 50
MESSAGES_PER_SECOND = 200
OVERVIEW_SECONDS = 0.7
LEAVING = 200
STEPS = 10

plan = Plan()
ROOMS = [plan.add_room(five := plan.add_users(5, agent_every=5), five) for _ in range(2000)]
TALKING, RESTLESS = ROOMS[:1000], ROOMS[1000:]


async def _every(seconds: float, step: Callable[[], Awaitable[object]]) -> None:
    due = perf_counter()
    while True:
        await step()
        await asyncio.sleep((due := due + seconds) - perf_counter())


class Watcher:
    """An operator at the dashboard, who changes the filter every second, and half the time the order too."""

    def __init__(self, server: Hearth) -> None:
        self._server = server
        self._since = 0
        self.sockets = 0
        self.filter_seconds: list[float] = []

    async def watch(self) -> None:
        overview, table, lists = (Http(self._server) for _ in range(3))
        await asyncio.gather(
            _every(OVERVIEW_SECONDS, lambda: self._overview(overview)),
            _every(1, lambda: self._filter(table)),
            _every(5, lambda: self._lists(lists)),
        )

    async def _get(self, http: Http, path: str) -> Any:
        return orjson.loads(await http.request(f"X-Operator-Key: {OPERATOR_KEY}", "GET", f"/operator{path}"))

    async def _overview(self, http: Http) -> None:
        overview = await self._get(http, f"/overview?since={self._since}")
        self._since, self.sockets = overview["history"][-1]["at"], overview["now"]["sockets"]

    async def _filter(self, http: Http) -> None:
        name, start = random.choice(plan.users).name[: random.choice([0, 4, 5, 7])], perf_counter()
        sort = random.choice(["account", random.choice(get_args(Sort))])
        page = await self._get(http, f"/connections?limit=25&q={name}&sort={sort}")
        self.filter_seconds.append(perf_counter() - start)
        if page["silentGateways"]:
            print(f"The gateway did not answer within {self.filter_seconds[-1]:.1f} s.")
        assert all(row["account"]["username"].startswith(name) for row in page["connections"])

    async def _lists(self, http: Http) -> None:
        await self._get(http, "/offline-agents?limit=50")
        await self._get(http, "/accounts?suspended=true&limit=50")


async def _keep_reconnecting(server: Hearth, sockets: list[Socket]) -> None:
    turns = cycle(range(len(sockets)))

    async def reconnect() -> None:
        old = sockets[turn := next(turns)]
        old.transport.close()
        [sockets[turn]] = await connect(server, [old.user], [since(old)])

    await _every(1 / RECONNECTS_PER_SECOND, reconnect)


async def _time_totals(server: Hearth, watcher: Watcher, leaving: list[Socket]) -> list[float]:
    """Seconds until the total shows that sockets left or came back. It may lack the one that is reconnecting."""
    times = []
    for step in range(STEPS):
        await asyncio.sleep(random.random())
        if step % 2:
            leaving = await connect(server, [socket.user for socket in leaving])
        else:
            for socket in leaving:
                socket.transport.close()
        right, start = len(plan.users) - (0 if step % 2 else len(leaving)), perf_counter()
        async with asyncio.timeout(30):
            while watcher.sockets not in (right, right - 1):  # noqa: ASYNC110
                await asyncio.sleep(0.01)
        times.append(perf_counter() - start)
    return times


async def _run(server: Hearth, rounds: int, seconds: float) -> None:
    talk = await Talk.open(server, TALKING)
    restless = await connect(server, [user for room in RESTLESS for user in room.members])
    senders, delays, watcher = talk.senders(len(TALKING), "socket"), talk.time_deliveries(), Watcher(server)
    results: dict[bool, list[dict[str, float]]] = {False: [], True: []}
    async with asyncio.TaskGroup() as group:
        reconnecting = group.create_task(_keep_reconnecting(server, restless[LEAVING:]))
        await at_rate(senders, MESSAGES_PER_SECOND, WARM_UP_SECONDS)
        for round in range(rounds):
            for watched in (True, False) if round % 2 else (False, True):
                watching = group.create_task(watcher.watch() if watched else asyncio.sleep(0))
                delays.clear()
                with measuring(server) as figures:
                    await at_rate(senders, MESSAGES_PER_SECOND, seconds)
                results[watched].append(figures | percentiles(delays))
                watching.cancel()
        watching = group.create_task(watcher.watch())
        totals = await _time_totals(server, watcher, restless[:LEAVING])
        watching.cancel()
        reconnecting.cancel()
    await talk.check()
    _show(results, totals, watcher.filter_seconds)


def _show(results: dict[bool, list[dict[str, float]]], totals: list[float], filters: list[float]) -> None:
    print(f"Totals right after: median {np.median(totals):.2f} s, worst {max(totals):.2f} s")
    median, p95, worst = 1000 * np.percentile(filters, [50, 95, 100])
    print(f"Filter answers in: median {median:.0f} ms, p95 {p95:.0f} ms, worst {worst:.0f} ms")
    for name, unit in (("p50", "ms"), ("p99", "ms"), ("server CPU", "%"), ("database CPU", "%")):
        unwatched, watched = ([figures[name] for figures in results[each]] for each in (False, True))
        shown = [f"{np.median(each):.1f} {unit} ({min(each):.1f} to {max(each):.1f})" for each in (unwatched, watched)]
        print(f"{name}: unwatched {shown[0]}, watched {shown[1]}, {np.median(watched) / np.median(unwatched) - 1:+.0%}")


def time_dashboard(postgres: Postgres, rounds: int, seconds: float) -> None:
    server = Hearth(postgres, plan)
    with server.running():
        uvloop.run(_run(server, rounds, seconds))
