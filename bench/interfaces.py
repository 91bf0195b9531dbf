"""Hearth through its other interfaces: start-up, the `hearth` command, the client library and the MCP server."""

import asyncio
import os
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from itertools import cycle, product
from statistics import median
from typing import NamedTuple

import orjson

from hearth.client import Client, Place, Position
from testbed.launcher import Hearth
from testbed.postgres import Postgres
from testbed.seeding import PASSWORD, Plan, Room, seed_hearth, wait_for_search_index
from testbed.text import RARE_PHRASE

RUNS = 5
CALLS = 100
SENDS_AT_ONCE, SENDS = 100, 2000
HEARTH = (sys.executable, "-m", "hearth")


class Service(NamedTuple):
    hearth: Hearth
    rooms: dict[str, Room]
    """By size. In each, the first member is a person who owns it, and the second an agent."""


@contextmanager
def small_and_large() -> Iterator[Service]:
    """A server of 60 members and 2,000 messages; and one of 5,000 and 50,000, whose owner and agent are in 100."""
    plan = Plan()
    small = plan.add_room(plan.add_users(60, agent_every=60), channels=6, messages=2000)
    large = plan.add_room(crowd := plan.add_users(5000, agent_every=5000), channels=20, messages=50_000)
    for _ in range(99):
        plan.add_room(crowd[:10], channels=5, messages=50)
    with Postgres() as postgres, Hearth(database := postgres.new_database()) as hearth:
        asyncio.run(seed_hearth(database, plan))
        asyncio.run(wait_for_search_index(database))
        yield Service(hearth, {"small": small, "large": large})


def report(what: str, figures: list[float], unit: str) -> None:
    middle = median(figures)
    form = ",.2f" if middle < 10 else ",.0f"
    print(f"{what:58} {middle:7{form}} {unit} ({min(figures):{form}} to {max(figures):{form}})", flush=True)


def ms_since(start: float) -> float:
    return 1000 * (time.perf_counter() - start)


def ms_of(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return ms_since(start)


def time_start_up(service: Service) -> None:
    def restart(hearth: Hearth) -> None:
        stops, starts = zip(*[(ms_of(hearth.stop), ms_of(hearth.start)) for _ in range(RUNS)], strict=True)
        storage = "DATABASE_URL" if hearth.database_url else "its own Postgres"
        report(f"hearth serve with {storage}: start", list(starts), "ms")
        report(f"hearth serve with {storage}: stop", list(stops), "ms")

    restart(service.hearth)
    with Hearth(None) as alone:
        restart(alone)


def time_commands(service: Service) -> None:
    environment = os.environ | {"DATABASE_URL": service.hearth.database_url}
    agent = service.rooms["large"].members[1]
    for arguments in (["--help"], ["list-tokens", agent.name], ["issue-token", agent.name]):
        run = partial(subprocess.run, [*HEARTH, *arguments], env=environment, capture_output=True, check=True)
        report(f"hearth {arguments[0]}", [ms_of(run) for _ in range(RUNS)], "ms")


def time_client(service: Service) -> None:
    run = partial(subprocess.run, [sys.executable, "-c", "import hearth.client"], check=True)
    report("Client: starting Python and importing it", [ms_of(run) for _ in range(RUNS)], "ms")
    for size, room in service.rooms.items():
        asyncio.run(_time_client(service.hearth.url, room, f"Client, {size}"))


async def _time_client(url: str, room: Room, title: str) -> None:
    async def time_calls(what: str, call: Callable[[], Awaitable[object]], calls: int = CALLS) -> None:
        async def run() -> float:
            start = time.perf_counter()
            for _ in range(calls):
                await call()
            return ms_since(start) / calls

        report(f"{title}: {what}", [await run() for _ in range(RUNS)], "ms")

    general = Place(channel_id=room.general)
    async with Client.without_token(url) as client:
        await client.sign_in(room.members[0].name, PASSWORD)
        [message] = (await client.page(general, limit=1)).messages

        async def react() -> None:
            await next(reacting)(message, "👍")

        await time_calls("a search for a rare phrase", partial(client.search, RARE_PHRASE), calls=10)
        reacting = cycle([client.react, client.unreact])
        for way in ("by HTTP", "on the socket"):
            await time_calls(f"a page of 50 {way}", partial(client.page, general))
            await time_calls(f"all channels {way}", client.channels, calls=10)
            await time_calls(f"a reaction {way}", react)
            send = client.post if way == "by HTTP" else client.send
            await time_calls(f"a send {way}", partial(send, general, "hello"))
            await client.send(general, "This opens the socket.")
        async with client.events() as stream:
            since = stream.position
        report(
            f"{title}: sends, {SENDS_AT_ONCE} at once", [await _send_many(client, general) for _ in range(RUNS)], "/s"
        )
        report(f"{title}: replayed events", [await _replay(client, since) for _ in range(RUNS)], "/s")


async def _send_many(client: Client, place: Place) -> float:
    async def keep_sending() -> None:
        for _ in range(SENDS // SENDS_AT_ONCE):
            await client.send(place, "hello")

    start = time.perf_counter()
    await asyncio.gather(*[keep_sending() for _ in range(SENDS_AT_ONCE)])
    return SENDS / (time.perf_counter() - start)


async def _replay(client: Client, since: Position) -> float:
    start = time.perf_counter()
    async with client.events(since) as stream:
        for _ in range(RUNS * SENDS):
            await anext(stream)
    return RUNS * SENDS / (time.perf_counter() - start)


class McpHost:
    """Speaks JSON-RPC itself, so that a host's SDK isn't timed too. `exchange` sends a message and gives any answer."""

    def __init__(self, exchange: Callable[[dict[str, object]], bytes]) -> None:
        self._exchange = exchange

    def ask(self, method: str, **parameters: object) -> None:
        answer = orjson.loads(self._exchange({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}))
        assert "result" in answer and not answer["result"].get("isError"), answer

    def start(self) -> None:
        host = {"name": "bench", "version": "1"}
        self.ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=host)
        self._exchange({"jsonrpc": "2.0", "method": "notifications/initialized"})
        self.ask("tools/list")

    def ms_of_tool(self, name: str, **arguments: object) -> float:
        return median(ms_of(partial(self.ask, "tools/call", name=name, arguments=arguments)) for _ in range(20))


@contextmanager
def over_stdio(hearth: Hearth, token: str) -> Iterator[McpHost]:
    def exchange(message: dict[str, object]) -> bytes:
        server.stdin.write(orjson.dumps(message) + b"\n")
        server.stdin.flush()
        return server.stdout.readline() if "id" in message else b""

    environment = os.environ | {"HEARTH_URL": hearth.url, "HEARTH_TOKEN": token}
    with subprocess.Popen([*HEARTH, "mcp"], env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        yield McpHost(exchange)
        server.stdin.close()


@contextmanager
def over_http(hearth: Hearth, token: str) -> Iterator[McpHost]:
    def exchange(message: dict[str, object]) -> bytes:
        connection.request("POST", "/mcp", orjson.dumps(message), headers)
        return connection.getresponse().read().partition(b"data:")[2]

    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json", "Accept": "*/*"}
    with closing(HTTPConnection("127.0.0.1", hearth.port)) as connection:
        yield McpHost(exchange)


def time_mcp(service: Service) -> None:
    for (size, room), hosting in product(service.rooms.items(), (over_stdio, over_http)):
        calls = {
            "read_messages": {"channel_id": room.general + 1},
            "list_channels": {},
            "wait_for_messages": {"seconds": 0},
        }
        figures = defaultdict(list)
        for _ in range(RUNS):
            with hosting(service.hearth, room.members[1].secret) as host:
                figures["start, until tools are listed"].append(ms_of(host.start))
                for tool, arguments in calls.items():
                    figures[tool].append(host.ms_of_tool(tool, **arguments))
        for what, times in figures.items():
            report(f"MCP {hosting.__name__}, {size}: {what}", times, "ms")


INTERFACES = {"start-up": time_start_up, "commands": time_commands, "mcp": time_mcp, "client": time_client}


def time_interfaces(names: Iterable[str]) -> None:
    with small_and_large() as service:
        for name in names:
            INTERFACES[name](service)
