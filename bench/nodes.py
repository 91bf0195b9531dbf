"""What one more node costs, and how much the single log can take: `python -m bench.nodes`."""

import asyncio
import os
from collections.abc import Awaitable
from contextlib import closing
from time import perf_counter

import psutil
import trio
import uvloop

from bench.contenders import Node, cpu_seconds, throwaway_postgres
from bench.traffic import Talk
from bench.workloads import at_rate, closed_loop
from hearth.db import bridge
from hearth.db.connection import DbConnection
from hearth.log.appending import Appender
from testbed.seeding import Plan
from testbed.valkey import Valkey

SECONDS = 10
RATE = 100
WRITERS = 8
PAYLOAD = b'{"body":"%b"}' % (b"x" * 450)

plan = Plan()
ROOMS = [plan.add_room(five := plan.add_users(5), five) for _ in range(200)]


def sessions_of(node: Node) -> list[psutil.Process]:
    """The Postgres sessions that began after the node did. They are all its own only until a client connects."""
    started = node.process.create_time()
    sessions = [each for each in node.postgres.process.children() if "hearth nodes" in " ".join(each.cmdline())]
    return [session for session in sessions if session.create_time() >= started]


async def cost(busy: Node, extra: Node) -> None:
    """All clients use the busy node, so what the extra one spends is the price of following the log."""
    sessions = sessions_of(extra)
    clocks = [lambda: cpu_seconds(extra.process), lambda: sum(map(cpu_seconds, sessions)), perf_counter]
    talk = await Talk.open(busy, ROOMS)
    senders = talk.senders(64, "socket")

    async def measure(work: Awaitable[object]) -> tuple[list[float], float, int]:
        before, messages = [clock() for clock in clocks], talk.messages
        await work
        *spent, seconds = [clock() - start for clock, start in zip(clocks, before, strict=True)]
        return spent, seconds, talk.messages - messages

    spent, seconds, _ = await measure(asyncio.sleep(SECONDS))
    idle = [cpu / seconds for cpu in spent]
    print(f"  idle: {idle[0]:.1%} of a core on the node, {idle[1]:.1%} in Postgres")
    for work in (at_rate(senders, RATE, SECONDS), closed_loop(busy, [each.send for each in senders], SECONDS)):
        spent, seconds, messages = await measure(work)
        node, postgres = (1e6 * (cpu - share * seconds) / messages for cpu, share in zip(spent, idle, strict=True))
        print(f"  {messages / seconds:,.0f} messages/s: {node:.0f} µs each on the node, {postgres:.0f} in Postgres")
    await talk.check()
    memory = sum(each.memory_full_info().pss for each in [extra.process, *extra.process.children(recursive=True)])
    print(f"  {memory / 2**20:.0f} MiB, {len(sessions)} Postgres sessions")


async def ceiling(dsn: str, batch: int) -> None:
    """Measure how fast the log takes durable appends, from several connections, with no other work."""
    commits = 0

    async def append(deadline: float) -> None:
        nonlocal commits
        appender = Appender()
        for n in range(batch):
            appender.post(ROOMS[n % len(ROOMS)].id, None, PAYLOAD)
        with closing(await DbConnection.open(dsn)) as db:
            while perf_counter() < deadline:
                await db.execute("begin")
                await appender.commit(db)
                commits += 1

    start = perf_counter()
    async with trio.open_nursery() as nursery:
        for _ in range(WRITERS):
            nursery.start_soon(append, start + SECONDS / 2)
    rate = commits / (perf_counter() - start)
    print(f"  {batch} to a commit: {rate:,.0f} commits/s, {rate * batch:,.0f} effects/s")


def main() -> None:
    with throwaway_postgres() as postgres, Valkey() as valkey:
        for bus_url in ("", valkey.url):
            print(f"One more node, {'with' if bus_url else 'without'} Valkey")
            busy = Node(postgres, plan, None, bus_url)
            with busy.running(), (extra := Node(postgres, plan, busy, bus_url)).running():
                uvloop.run(cost(busy, extra))
        print("The log alone")
        for batch in (1, 16, 256):
            bridge.run(ceiling, busy.dsn, batch)
    print(f"Load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
