"""The Python SDK's client, over each transport."""

import sys
from contextlib import asynccontextmanager

import httpx2
import mcp
from mcp.client.streamable_http import streamable_http_client

from testbed.launcher import PATIENCE
from testbed.things import read
from tests.client.conftest import environment, token_of


class Host:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, progress=None, **arguments):
        result = await self.client.call_tool(tool, arguments, progress_callback=progress)
        assert not result.is_error, result.content
        return read(result.content[0].text)

    async def wait(self, **arguments):
        return await self.call("wait_for_messages", **arguments)

    async def refusal(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error
        return result.content[0].text


@asynccontextmanager
async def over_stdio(url, agent):
    variables = environment(HEARTH_URL=url, HEARTH_TOKEN=token_of(agent))
    command = mcp.StdioServerParameters(command=sys.executable, args=["-m", "hearth", "mcp"], env=variables)
    async with mcp.Client(command) as client:
        yield Host(client)


@asynccontextmanager
async def over_http(url, agent, mode="auto", tls=False):
    async with (
        httpx2.AsyncClient(headers=agent.headers, verify=tls, trust_env=False, timeout=PATIENCE) as http,
        mcp.Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield Host(client)


def over_http_with_handshake(url, agent):
    """As in the protocol's versions up to 2025-11-25, which the SDK serves by other code."""
    return over_http(url, agent, "legacy")
