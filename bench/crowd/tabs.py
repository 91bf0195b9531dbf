"""The moments when one event reaches 1,000 open tabs. Each tab is the web app's own session, in webui/test/tabs.ts."""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from subprocess import PIPE
from time import monotonic
from typing import Any

import orjson

from bench.crowd.loads import Act, load
from bench.crowd.town import LARGE, THOUSAND, Town, plan
from testbed.node import bundle
from testbed.seeding import PASSWORD

PATIENCE_SECONDS = 180

[DEPARTING] = plan.add_users(1)


class Tabs:
    def __init__(self, node: asyncio.subprocess.Process) -> None:
        self._node = node

    async def ask(self, request: object) -> Any:
        assert self._node.stdin
        assert self._node.stdout
        self._node.stdin.write(orjson.dumps(request) + b"\n")
        return orjson.loads(await asyncio.wait_for(self._node.stdout.readline(), PATIENCE_SECONDS))

    async def follow(self, event: str, *causes: Awaitable[object]) -> str:
        """Wait until every tab has had the event, and has fetched all that it wants to."""
        start = monotonic()
        report, *_ = await asyncio.gather(self.ask(event), *causes)
        return (
            f"the tabs settled in {monotonic() - start:.2f} s and made {report['requests']:,} requests, "
            f"of which {report['failures']:,} failed; Node took {report['cpuSeconds']:.2f} s of CPU"
        )


@asynccontextmanager
async def _open_tabs(town: Town) -> AsyncIterator[Tabs]:
    """Real tabs have machines of their own, so these get only the CPU that Hearth and the bystander leave."""
    node = await asyncio.create_subprocess_exec("nice", "-n19", "node", bundle("tabs"), stdin=PIPE, stdout=PIPE)
    try:
        tabs = Tabs(node)
        await tabs.ask(
            {
                "origin": f"http://127.0.0.1:{town.server.port}",
                "cookies": [f"hearth_session={user.secret}" for user in THOUSAND],
                "serverId": LARGE.id,
                "channelId": LARGE.general,
            }
        )
        yield tabs
    finally:
        if node.returncode is None:
            node.kill()
        await node.wait()


@load
async def account_deletion(town: Town) -> AsyncIterator[Act]:
    """A member whose message is on screen deletes their account, with 1,000 tabs open in that server."""
    await town.request(DEPARTING, "POST", "/servers/join", {"code": f"code{LARGE.id}"})
    await town.request(DEPARTING, "POST", f"/channels/{LARGE.general}/messages", {"body": "Goodbye."})
    async with _open_tabs(town) as tabs:
        yield lambda: tabs.follow(
            "account.deleted", town.request(DEPARTING, "POST", "/me/delete", {"password": PASSWORD})
        )


@load
async def override(town: Town) -> AsyncIterator[Act]:
    """Sending is denied to everyone in the channel that 1,000 tabs have open."""

    def set_sending(setting: str) -> Awaitable[object]:
        return town.request(THOUSAND[0], "PUT", f"/channels/{LARGE.general}/overrides/everyone", {"send": setting})

    async with _open_tabs(town) as tabs:
        yield lambda: tabs.follow("channel.overrides.updated", set_sending("deny"))
    await set_sending("default")


@load
async def resync(town: Town) -> AsyncIterator[Act]:
    """1,000 tabs reconnect together and are told to reload, as after a restored backup."""
    async with _open_tabs(town) as tabs:
        yield lambda: tabs.follow("resync.required")
