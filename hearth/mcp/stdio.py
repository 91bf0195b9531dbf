"""`hearth mcp`: the server on standard input and output."""

from functools import partial

import anyio
from mcp.server.stdio import stdio_server

from hearth.client import Client
from hearth.mcp.backlog import Backlog
from hearth.mcp.seat import PATIENCE_SECONDS, Seat
from hearth.mcp.server import server_for


async def serve(url: str | None) -> None:
    """Serve until the host closes standard input. Connecting comes first, so a wrong URL or token fails at once."""
    new_client = partial(Client, url, patience=PATIENCE_SECONDS)
    async with new_client() as client:
        name, can_write = (await client.me()).username, await client.can_write()
        site = (await client.about()).public_url or client.url
        async with client.events() as stream, anyio.create_task_group() as tasks:
            backlog = Backlog(name, stream.position)
            tasks.start_soon(backlog.collect, stream)
            server = server_for(Seat(client, new_client, name, can_write, site, backlog))
            async with stdio_server() as (reading, writing):
                await server.run(reading, writing, server.create_initialization_options())
            tasks.cancel_scope.cancel()
