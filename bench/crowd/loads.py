"""The crowd's moments. Each sets itself up, and yields the function that acts and then says how the crowd fared."""

import asyncio
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from string import ascii_lowercase
from time import monotonic
from urllib.parse import quote

import asyncpg

from bench.clients import Http, Socket
from bench.crowd.town import (
    EVERYONE,
    HUGE,
    LARGE,
    LEFT,
    NEWCOMERS,
    SIGN_INS,
    THOUSAND,
    WITH_ROLE,
    Town,
    at_once,
)
from testbed import text
from testbed.seeding import PASSWORD, Room

LOOP_SECONDS = 6
SLOW_BYTES_PER_SECOND = 250_000  # 2 Mbit/s

Act = Callable[[], Awaitable[str]]
Load = Callable[[Town], AbstractAsyncContextManager[Act]]

LOADS: dict[str, Load] = {}


def load(function: Callable[[Town], AsyncIterator[Act]]) -> None:
    LOADS[function.__name__.replace("_", "-")] = asynccontextmanager(function)


async def in_a_loop(step: Callable[[int], Awaitable[object]], at_once: int = 1) -> str:
    start, done = monotonic(), 0

    async def repeat() -> None:
        nonlocal done
        while monotonic() < start + LOOP_SECONDS:
            await step(done)
            done += 1

    await asyncio.gather(*(repeat() for _ in range(at_once)))
    return f"{done / (monotonic() - start):,.1f} a second"


@load
async def reactions(town: Town) -> AsyncIterator[Act]:
    """1,000 people react to one announcement, on their sockets as the web app does."""
    sockets, id = await town.connect(THOUSAND), await town.announce(LARGE)
    yield lambda: at_once(town.ask(each, type="reaction.add", messageId=id, emoji="🎉") for each in sockets)


@load
async def reactions_by_http(town: Town) -> AsyncIterator[Act]:
    await town.connect(THOUSAND)
    path = f"/messages/{await town.announce(LARGE)}/reactions/{quote('🎉')}"
    yield lambda: at_once(town.request(user, "PUT", path) for user in THOUSAND)


@load
async def joins(town: Town) -> AsyncIterator[Act]:
    """500 people join a server of 10,000, who are all connected."""
    await town.connect([*EVERYONE, *NEWCOMERS])
    yield lambda: at_once(town.request(user, "POST", "/servers/join", {"code": f"code{HUGE.id}"}) for user in NEWCOMERS)


async def _editing(town: Town, room: Room, body: str) -> Act:
    path, http = f"/messages/{await town.announce(room)}", Http(town.server)
    return lambda: in_a_loop(lambda n: town.request(room.members[0], "PATCH", path, {"body": f"{body}{n % 10}"}, http))


@load
async def edits(town: Town) -> AsyncIterator[Act]:
    """One account edits a message in a loop, with 10,000 connected."""
    await town.connect(EVERYONE)
    yield await _editing(town, HUGE, text.bodies(1, seed=1)[0])


@load
async def large_edits(town: Town) -> AsyncIterator[Act]:
    """The same with 2,000 emoji in a room of 1,000, one of whom is on a slow line."""
    slow, *_ = await town.connect(THOUSAND[::-1])
    edit = await _editing(town, LARGE, "🦊" * 1999)
    received = _slow_down(slow)

    async def act() -> str:
        outcome = await edit()
        return f"{outcome}; the slow member got {sum(received) / 1e6:.1f} MB"

    yield act


def _slow_down(member: Socket) -> list[int]:
    """Returns a list that fills with the size of each read."""
    member.transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16 * 1024)
    received = []

    def pause(_: object, data: bytes) -> None:
        received.append(len(data))
        member.transport.pause_reading()
        asyncio.get_running_loop().call_later(len(data) / SLOW_BYTES_PER_SECOND, member.transport.resume_reading)

    member.watch = pause
    return received


@load
async def searches(town: Town) -> AsyncIterator[Act]:
    """One account runs 120 searches at once over 20 sign-ins, for a rare phrase of common words."""
    yield _searching(town, f"/search?q={quote(text.RARE_PHRASE)}")


@load
async def word_searches(town: Town) -> AsyncIterator[Act]:
    """One account runs 120 word searches at once over 20 sign-ins, each for every letter of the alphabet."""
    yield _searching(town, f"/search/words?q={quote(' '.join(ascii_lowercase))}")


def _searching(town: Town, path: str) -> Act:
    return lambda: at_once(
        town.request(f"Cookie: hearth_session=searcher{n % SIGN_INS}", "GET", path) for n in range(120)
    )


@load
async def held_account(town: Town) -> AsyncIterator[Act]:
    """Something holds an account's lock for 3 seconds, while that account marks read."""
    [own], db = await town.connect(THOUSAND[:1]), await asyncpg.connect(town.server.dsn)

    async def act() -> str:
        await db.execute("select pg_advisory_lock($1)", -own.user.id)
        asyncio.get_running_loop().call_later(3, db.terminate)
        by_http = town.request(own.user, "POST", f"/channels/{LARGE.general}/read")
        return await at_once([town.ask(own, type="read.mark", channelId=LARGE.general), by_http])

    yield act


@load
async def role_deletion(town: Town) -> AsyncIterator[Act]:
    """A role with 1,000 holders, all connected, is deleted in a server of 50 channels."""
    await town.connect(WITH_ROLE.members)
    path = f"/servers/{WITH_ROLE.id}/roles/{WITH_ROLE.id + 1}"
    yield lambda: at_once([town.request(WITH_ROLE.members[0], "DELETE", path)])


@load
async def leaving(town: Town) -> AsyncIterator[Act]:
    """1,000 of a server's 2,000 members leave it at once."""
    await town.connect(LEFT.members)
    yield lambda: at_once(town.request(user, "POST", f"/servers/{LEFT.id}/leave") for user in LEFT.members[1001:])


@load
async def opening(town: Town) -> AsyncIterator[Act]:
    """1,000 people open one channel at once: each reads its latest page, and marks it read."""
    sockets = await town.connect(THOUSAND)

    async def open_channel(each: Socket) -> None:
        await town.ask(each, type="get", path=f"/channels/{LARGE.general}/messages")
        await town.ask(each, type="read.mark", channelId=LARGE.general)

    yield lambda: at_once(map(open_channel, sockets))


@load
async def flood(town: Town) -> AsyncIterator[Act]:
    """An owner's program sends to 10,000 connected people by HTTP, 16 at a time, as fast as it can."""
    await town.connect(EVERYONE)
    path, bodies = f"/channels/{HUGE.general}/messages", text.bodies(1000, seed=2)
    yield lambda: in_a_loop(lambda n: town.request(EVERYONE[0], "POST", path, {"body": bodies[n % 1000]}), at_once=16)


@load
async def sign_ins(town: Town) -> AsyncIterator[Act]:
    """150 people sign in at once."""
    asked = [{"username": user.name, "password": PASSWORD} for user in THOUSAND[:150]]
    yield lambda: at_once(town.request("Accept: */*", "POST", "/auth/signin", each) for each in asked)
