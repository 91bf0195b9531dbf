"""The workloads that Hearth and its peers are compared on. Each returns its figures by name."""

import asyncio
import random
import re
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import cycle
from time import perf_counter, process_time

import numpy as np
import orjson

from bench.clients import Http, Socket, connect
from bench.contenders import Contender, cpu_seconds
from bench.traffic import Sender, Talk, Way
from testbed.seeding import Plan, Room

Figures = dict[str, float]
Step = Callable[[], Awaitable[object]]

WARM_UP_SECONDS = 2

plan = Plan()
_crowd, _mixed = plan.add_users(1000), plan.add_users(1000, agent_every=3)
_mixed_people = [user for user in _mixed if user.kind == "human"]
BIG_ROOM = plan.add_room(_crowd, _crowd[:200])
MIXED_ROOM = plan.add_room(_mixed, _mixed_people[:16])
plan.blocks += [(blocker, MIXED_ROOM.moderators[n % 16]) for n, blocker in enumerate(_mixed_people[-50:])]
HISTORY_ROOMS = [plan.add_room(five := plan.add_users(5), five, messages=250) for _ in range(200)]
SMALL_ROOMS = [plan.add_room(five := plan.add_users(5), five[: 5 if n < 200 else 1]) for n in range(2000)]
"""In the first 200, everyone is a moderator."""


@contextmanager
def measuring(server: Contender, **counters: Callable[[], float]) -> Iterator[Figures]:
    """Fills in each counter's rise per second over the block, and the CPU used, in percent of a core."""
    counters |= {
        "server CPU": lambda: 100 * cpu_seconds(server.process),
        "database CPU": lambda: 100 * cpu_seconds(server.postgres.process),
        "generator CPU": lambda: 100 * process_time(),
    }
    figures: Figures = {}
    before = {name: (read(), perf_counter()) for name, read in counters.items()}
    yield figures
    figures |= {
        name: (read() - before[name][0]) / (perf_counter() - before[name][1]) for name, read in counters.items()
    }


async def closed_loop(
    server: Contender, steps: Sequence[Step], seconds: float, **counters: Callable[[], float]
) -> Figures:
    """Repeat each step as soon as it has finished."""
    going = True

    async def repeat(step: Step) -> None:
        while going:
            await step()

    async with asyncio.TaskGroup() as group:
        for step in steps:
            group.create_task(repeat(step))
        await asyncio.sleep(WARM_UP_SECONDS)
        with measuring(server, **counters) as figures:
            await asyncio.sleep(seconds)
        going = False
    return figures


def in_turn(steps: Iterable[Step], at_once: int) -> list[Step]:
    """A few steps that go round many."""
    turns = deque(steps)

    async def take_next() -> None:
        await (step := turns.popleft())()
        turns.append(step)

    return [take_next] * at_once


async def flat_out(talk: Talk, senders: list[Sender], at_once: int, seconds: float) -> Figures:
    """A message counts only as far as it has been delivered, so no backlog can pass for speed."""
    steps, size = in_turn([sender.send for sender in senders], at_once), len(talk.rooms[0].members)
    figures = await closed_loop(talk.server, steps, seconds, deliveries=lambda: talk.deliveries)
    await talk.check()
    return figures | {"messages": figures["deliveries"] / size}


async def at_rate(senders: list[Sender], rate: float, seconds: float) -> None:
    """Send at a fixed rate. It drops while every sender awaits an answer, which flatters an overloaded server."""
    idle: asyncio.Queue[Sender] = asyncio.Queue()
    for sender in senders:
        idle.put_nowait(sender)

    async def send(sender: Sender) -> None:
        await sender.send()
        idle.put_nowait(sender)

    start = perf_counter()
    async with asyncio.TaskGroup() as group:
        for n in range(int(rate * seconds)):
            await asyncio.sleep(start + n / rate - perf_counter())
            if perf_counter() > start + seconds:
                break
            group.create_task(send(await idle.get()))


def percentiles(delays: list[float]) -> Figures:
    return {f"p{rank}": float(np.percentile(delays, rank)) * 1000 for rank in (50, 99)}


async def big_room(server: Contender, seconds: float, way: Way) -> Figures:
    talk = await Talk.open(server, [BIG_ROOM])
    return await flat_out(talk, talk.senders(16, way), 16, seconds)


async def small_rooms(server: Contender, seconds: float, way: Way) -> Figures:
    talk = await Talk.open(server, SMALL_ROOMS[:200])
    return await flat_out(talk, talk.senders(64, way), 64, seconds)


async def members(server: Contender, seconds: float, way: Way) -> Figures:
    """7,200 ordinary members, in 1,800 rooms of 5, send in turn. The sending limit allows each one message a second."""
    talk = await Talk.open(server, SMALL_ROOMS[200:])
    senders = [Sender(talk, room, talk.sockets[room.members[n]], way, 1.05) for n in range(1, 5) for room in talk.rooms]
    return await flat_out(talk, senders, 64, seconds)


async def edits(server: Contender, seconds: float, way: Way) -> Figures:
    """1,000 people, in 200 rooms of 5, each edit a message in turn."""
    talk = await Talk.open(server, SMALL_ROOMS[:200])
    senders = talk.senders(1000, way)
    for sender in senders:
        await sender.start_editing()
    return await flat_out(talk, senders, 64, seconds)


async def reactions(server: Contender, seconds: float, way: Way) -> Figures:
    """The same people each add a reaction to a message of their own, or take it back."""
    talk, asked, told = await Talk.open(server, SMALL_ROOMS[:200]), 0, 0

    def count(_: object, data: bytes) -> None:
        nonlocal told
        told += data.count("🎉".encode())

    async def reactor(room: Room, socket: Socket) -> Step:
        id = await talk.post(room, socket)
        frames = cycle([server.change_frame(change, room, id, "🎉") for change in ("react", "unreact")])
        talk.watch(socket, count)

        async def react() -> None:
            nonlocal asked
            assert (await socket.request(next(frames), b'"status":')).startswith(b"2")
            asked += 1

        return react

    steps = [await reactor(room, talk.sockets[room.members[n]]) for n in range(5) for room in talk.rooms]
    figures = await closed_loop(server, in_turn(steps, 64), seconds, reactions=lambda: told / 5)
    await asyncio.sleep(1)
    assert told == 5 * asked
    return figures


async def mixed_room(server: Contender, seconds: float, way: Way) -> Figures:
    """Everyone marks what they have received as read, once a second."""
    talk = await Talk.open(server, [MIXED_ROOM])
    talk.blocked = dict(plan.blocks)
    frame = orjson.dumps({"type": "read.mark", "ref": 0, "channelId": MIXED_ROOM.general})

    async def keep_marking(socket: Socket) -> None:
        await asyncio.sleep(random.random())
        while True:
            socket.send(frame)
            await asyncio.sleep(1)

    marking = [asyncio.create_task(keep_marking(socket)) for socket in talk.sockets.values()]
    figures = await flat_out(talk, talk.senders(16, way), 16, seconds)
    for task in marking:
        task.cancel()
    return figures


async def delay(server: Contender, seconds: float, way: Way, rate: int, room: Room = BIG_ROOM) -> Figures:
    talk = await Talk.open(server, [room])
    senders, delays = talk.senders(len(room.moderators), way), talk.time_deliveries()
    await at_rate(senders, min(rate, 20), WARM_UP_SECONDS)
    delays.clear()
    with measuring(server) as figures:
        await at_rate(senders, rate, seconds)
    await talk.check()
    return figures | percentiles(delays)


async def history(server: Contender, seconds: float, way: Way, unshared: bool = False) -> Figures:
    """32 readers go round 200 channels, while 100 messages a second are written to those."""
    pages, messages, talk = 0, 0, await Talk.open(server, HISTORY_ROOMS)
    readers = await connect(server, [room.members[-1] for room in HISTORY_ROOMS])
    links = deque(Http(server) for _ in range(32))

    def count(_: object, data: bytes) -> None:
        nonlocal messages
        messages += data.count(b'"author"')

    async def read(room: Room, socket: Socket) -> None:
        nonlocal pages
        if way == "socket":
            await socket.request(server.page_frame(room, unshared), server.paged)
        else:
            http = links.popleft()
            count(None, await http.request(socket.user, "GET", f"/channels/{room.general}/messages"))
            links.append(http)
        pages += 1

    for socket in readers:
        socket.watch = count
    steps = in_turn([partial(read, *each) for each in zip(HISTORY_ROOMS, readers, strict=True)], len(links))
    writing = at_rate(talk.senders(len(HISTORY_ROOMS), "socket"), 100, WARM_UP_SECONDS + seconds)
    figures, _ = await asyncio.gather(closed_loop(server, steps, seconds, pages=lambda: pages), writing)
    await talk.check()
    assert messages >= 50 * pages and talk.messages >= 95 * (WARM_UP_SECONDS + seconds)
    return figures


async def idle(server: Contender, seconds: float, way: Way) -> Figures:
    """Connect 10,000 sockets, and leave them idle for long enough that each is pinged."""
    await connect(server, BIG_ROOM.members[:200])
    before, start = server.memory(), perf_counter()
    sockets = await connect(server, [user for room in SMALL_ROOMS for user in room.members])
    connects = len(sockets) / (perf_counter() - start)
    with measuring(server) as figures:
        await asyncio.sleep(max(seconds, 26))
    assert not any(socket.lost for socket in sockets)
    return figures | {"connects": connects, "KiB each": (server.memory() - before) / len(sockets) / 1024}


def since(socket: Socket) -> str:
    """The query that resumes from where a socket of Hearth's began."""
    found = re.search(rb'"lastSeq":(\d+)', socket.opened.result())
    assert found
    return f"?since={int(found[1])}"


async def resume(server: Contender, seconds: float, way: Way) -> Figures:
    """Everyone reconnects to a restarted server, having missed one message."""
    talk = await Talk.open(server, SMALL_ROOMS)
    for sender in talk.senders(len(SMALL_ROOMS), "socket"):
        await sender.send()
    await talk.check()
    await asyncio.to_thread(server.stop)
    start = perf_counter()
    await asyncio.to_thread(server.start)
    sockets = await connect(server, list(talk.sockets), [since(socket) for socket in talk.sockets.values()])
    took = perf_counter() - start
    assert [socket.checksum for socket in sockets] == [socket.checksum for socket in talk.sockets.values()]
    return {"seconds": took}


async def replay(server: Contender, seconds: float, way: Way) -> Figures:
    """One client replays 50,000 events, again and again, while the big room talks at 20 messages a second."""
    missed = await Talk.open(server, SMALL_ROOMS[-1:])
    reader = next(iter(missed.sockets.values()))
    for start in range(0, 50_000, 250):
        for n in range(start, start + 250):
            reader.send(server.send_frame(missed.rooms[0], f"{missed.bodies[n % 10_000]} ^{n:08}", n))
        while reader.count < start:  # noqa: ASYNC110
            await asyncio.sleep(0.005)
    talk = await Talk.open(server, [BIG_ROOM])
    senders, delays = talk.senders(16, way), talk.time_deliveries()
    await at_rate(senders, 20, seconds / 2)
    quiet, times = percentiles(delays)["p99"], []
    delays.clear()
    talking = asyncio.create_task(at_rate(senders, 20, seconds / 2))
    while not talking.done():
        began = perf_counter()
        (again,) = await connect(server, [reader.user], [since(reader)])
        times.append(perf_counter() - began)
        assert (again.count, again.checksum) == (50_000, reader.checksum)
        again.transport.close()
    await talking
    await talk.check()
    return {"seconds": float(np.median(times)), "p99 ratio": percentiles(delays)["p99"] / quiet}
