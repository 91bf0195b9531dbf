"""The moments that programs cause: floods at webhooks' addresses, and an agent that waits over MCP."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Sequence

import httpx
import orjson

from bench.crowd.loads import Act, in_a_loop, load
from bench.crowd.town import THOUSAND, Town, plan
from hearth.api.mcp import MAX_WAITS
from testbed import text
from testbed.seeding import Room

NOBODY = "Accept: */*"
SENDERS = 100

[AGENT] = plan.add_users(2, agent_every=2)[1:]
ALERTED = plan.add_room(THOUSAND, channels=10)
BUSY = plan.add_room([THOUSAND[0], AGENT])
MANY = [plan.add_room([AGENT]) for _ in range(20)]


async def _webhooks(town: Town, room: Room, number: int) -> list[str]:
    """The paths of new ones, spread over the room's channels."""
    paths = [f"/channels/{room.general + n % room.channels}/webhooks" for n in range(number)]
    made = [await town.request(room.members[0], "POST", path, {"name": "Alerts"}) for path in paths]
    return [orjson.loads(each)["url"].partition("/api")[2] for each in made]


def _posting(town: Town, paths: Sequence[str], payload: object, at_once: int) -> Act:
    return lambda: in_a_loop(lambda n: town.request(NOBODY, "POST", paths[n % len(paths)], payload), at_once)


@load
async def webhook_posts(town: Town) -> AsyncIterator[Act]:
    """100 senders ignore every 429 from 30 webhooks, in a server of 1,000 connected people who all show agents."""
    for user in THOUSAND:
        await town.request(user, "PUT", f"/servers/{ALERTED.id}/view", {"showAgents": True})
    await town.connect(THOUSAND)
    yield _posting(town, await _webhooks(town, ALERTED, 30), {"content": text.bodies(1, seed=3)[0]}, SENDERS)


@load
async def large_payloads(town: Town) -> AsyncIterator[Act]:
    """One account has a webhook in each of 20 servers, and posts 800 KB of JSON with nothing to show, in a loop."""
    paths = [f"{path}/github" for room in MANY for path in await _webhooks(town, room, 1)]
    yield _posting(town, paths, {"commits": [{"id": n} for n in range(60_000)]}, len(paths))


@load
async def wrong_secrets(town: Town) -> AsyncIterator[Act]:
    """100 senders post to webhooks' addresses that don't exist, each time to another."""
    yield _posting(town, [f"/hooks/{secrets.token_urlsafe(32)}" for _ in range(50_000)], {"content": "Hi."}, SENDERS)


@load
async def mcp_waits(town: Town) -> AsyncIterator[Act]:
    """An agent has 8 waits for a mention open over MCP, while its server's owner sends as fast as one socket can."""
    [owner], body = await town.connect(BUSY.members[:1]), text.bodies(1, seed=4)[0]
    wait = {"name": "wait_for_messages", "arguments": {"seconds": 50, "mentions_only": True}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": wait}
    headers = {"Authorization": f"Bearer {AGENT.secret}", "Accept": "application/json, text/event-stream"}
    async with httpx.AsyncClient(
        base_url=f"http://127.0.0.1:{town.server.port}", headers=headers, timeout=60, trust_env=False
    ) as http:
        waits = asyncio.gather(*(http.post("/mcp", json=call) for _ in range(MAX_WAITS)))
        await asyncio.sleep(2)  # The first call loads the SDK.

        async def act() -> str:
            rate = await in_a_loop(lambda _: town.ask(owner, type="message.send", channelId=BUSY.general, body=body))
            await town.ask(owner, type="message.send", channelId=BUSY.general, body=f"@{AGENT.name}")
            return f"{rate}; {sum(f'@{AGENT.name}' in each.text for each in await waits)} waits got the mention"

        yield act
