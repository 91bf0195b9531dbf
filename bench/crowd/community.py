"""The moments of a community that runs itself: a busy thread, everyone typing, reports, and a spammer's ban."""

import asyncio
from collections.abc import AsyncIterator

import asyncpg
import orjson

from bench.crowd.loads import LOOP_SECONDS, Act, load
from bench.crowd.town import LARGE, SEARCHED, THOUSAND, Town, at_once

SPAM = 5000
TYPING_SECONDS = 3  # As often as the web app says so.


@load
async def replies(town: Town) -> AsyncIterator[Act]:
    """1,000 people reply under one announcement, and so all follow it."""
    sockets, id = await town.connect(THOUSAND), await town.announce(LARGE)
    yield lambda: at_once(town.ask(each, type="message.send", parentId=id, body="Count me in.") for each in sockets)


@load
async def typing(town: Town) -> AsyncIterator[Act]:
    """1,000 people type in one channel, which all of them watch."""
    sockets = await town.connect(THOUSAND)
    await at_once(town.ask(each, type="watch", ids=[LARGE.general]) for each in sockets)
    frame, reads = orjson.dumps({"type": "draft", "channelId": LARGE.general, "text": ""}), []
    sockets[0].watch = lambda _, data: reads.append(data.count(b'"type":"draft"'))

    async def act() -> str:
        for _ in range(LOOP_SECONDS // TYPING_SECONDS):
            for start in range(0, len(sockets), 10):
                for each in sockets[start : start + 10]:
                    each.send(frame)
                await asyncio.sleep(TYPING_SECONDS * 10 / len(sockets))
        return f"each was shown {sum(reads) / LOOP_SECONDS:.0f} signs a second"

    yield act


@load
async def reports(town: Town) -> AsyncIterator[Act]:
    """1,000 people report one message."""
    await town.connect(THOUSAND)
    path = f"/messages/{await town.announce(LARGE)}/reports"
    yield lambda: at_once(town.request(user, "POST", path, {"reason": "A scam."}) for user in THOUSAND[1:])


@load
async def spammer(town: Town) -> AsyncIterator[Act]:
    """A ban deletes a spammer's 5,000 messages, with 1,000 people connected."""
    author, db = SEARCHED.members[1], await asyncpg.connect(town.server.dsn)
    await town.request(author, "POST", "/servers/join", {"code": f"code{LARGE.id}"})
    await db.execute(
        f"""insert into messages (id, server_id, channel_id, author_id, agent_traffic, body)
            select first + n, $1, $2::bigint + n % $3, $4, false, 'Cheap tokens here!'
            from take_ids({SPAM}) first, generate_series(0, {SPAM - 1}) n""",
        *(LARGE.id, LARGE.general, LARGE.channels, author.id),
    )
    await town.connect(THOUSAND)

    async def act() -> str:
        path = f"/servers/{LARGE.id}/bans/{author.id}"
        outcome = await at_once([town.request(LARGE.members[0], "PUT", path, {"deleteSeconds": 3600})])
        sql = "select count(*) from messages where home_id = $1 and author_id = $2"
        return f"{outcome}; {await db.fetchval(sql, LARGE.id, author.id)} messages are left"

    yield act
    await db.close()
