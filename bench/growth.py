"""How cost grows: with a room's size, and with time."""

import asyncio
from statistics import median
from time import perf_counter

import asyncpg
import orjson
import uvloop

from bench import workloads
from bench.clients import Http
from bench.contenders import Hearth, Postgres
from bench.traffic import Talk
from testbed.seeding import Plan, Room

SOAK_RATE = 1000
SOAK_REPLAY_SECONDS = 60  # Short, so that the log is pruned for most of the soak.


def room_sizes(postgres: Postgres, seconds: float) -> None:
    plan = Plan()
    rooms = [plan.add_room(people := plan.add_users(size), people[:16]) for size in (100, 1000, 10_000)]
    server = Hearth(postgres, plan)
    print(
        "| Connected | Deliveries a second | Delay p50, ms | Join, ms | Ban, ms | Role change, ms |\n|---:"
        + "|---:" * 5
        + "|"
    )
    for room in rooms:
        with server.running():
            cells = uvloop.run(_one_room(server, room, seconds))
        print(f"| {len(room.members):,} | {' | '.join(cells)} |", flush=True)


async def _one_room(server: Hearth, room: Room, seconds: float) -> list[str]:
    talk = await Talk.open(server, [room])
    deliveries = (await workloads.flat_out(talk, talk.senders(16, "socket"), 16, seconds))["deliveries"]
    delays = talk.time_deliveries()
    await workloads.at_rate(talk.senders(16, "socket"), 2, seconds)
    await talk.check()

    http, owner, path = Http(server), room.members[0], f"/servers/{room.id}"
    times: dict[str, list[float]] = {"join": [], "ban": [], "role": []}
    for guest in room.members[-10:]:
        for name, who, method, route in [
            ("ban", owner, "PUT", f"{path}/bans/{guest.id}"),
            (None, owner, "DELETE", f"{path}/bans/{guest.id}"),
            ("join", guest, "POST", "/servers/join"),
            ("role", owner, "PUT", f"{path}/members/{guest.id}/roles/{room.id + 1}"),
        ]:
            start = perf_counter()
            await http.request(who, method, route, orjson.dumps({"code": f"code{room.id}"}))
            if name:
                times[name].append(perf_counter() - start)
            await asyncio.sleep(0.25)  # Lets the change reach everyone first.
    return [f"{deliveries:,.0f}", *(f"{median(each) * 1000:.1f}" for each in [delays, *times.values()])]


def soak(postgres: Postgres, minutes: int) -> None:
    server = Hearth(postgres, workloads.plan)
    server.settings = {"HEARTH_REPLAY_SECONDS": str(SOAK_REPLAY_SECONDS)}
    with server.running():
        uvloop.run(_soak(server, minutes))


async def _soak(server: Hearth, minutes: int) -> None:
    talk = await Talk.open(server, workloads.SMALL_ROOMS[:200])
    senders, delays = talk.senders(1000, "socket"), talk.time_deliveries()
    db = await asyncpg.connect(server.dsn)
    print(
        "| Minute | Memory, MiB | Log, entries | Log, MiB | p50, ms | p99, ms | Worst, ms |\n|---:" + "|---:" * 6 + "|"
    )
    for minute in range(1, minutes + 1):
        delays.clear()
        await workloads.at_rate(senders, SOAK_RATE, 60)
        (log,) = await db.fetch("select head - pruned, pg_total_relation_size('log') from log_head, log_tail")
        p50, p99 = workloads.percentiles(delays).values()
        print(
            f"| {minute} | {server.memory() >> 20} | {log[0]:,} | {log[1] >> 20} "
            f"| {p50:.1f} | {p99:.1f} | {max(delays) * 1000:.0f} |",
            flush=True,
        )
    await db.close()
    await talk.check()
