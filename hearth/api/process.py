"""An API process."""

import socket
from contextlib import closing

from hearth.api.app import make_app
from hearth.api.call import Services
from hearth.api.gateways import Gateways
from hearth.api.listener import Listener
from hearth.api.mcp import Loader, McpRoute
from hearth.core.writes.batcher import Batcher
from hearth.dashboard.reporter import reporting
from hearth.db.pool import Pool
from hearth.runtime.tasks import accept_forever, shielded_nursery
from hearth.settings import Settings

CONNECTIONS = 6


async def serve(settings: Settings, sock: socket.socket, load_mcp: Loader) -> None:
    """Runs until cancelled; then finishes the requests in flight."""
    pool, batcher = Pool(settings.dsn, CONNECTIONS), Batcher(settings.dsn, settings)
    services = Services(settings, pool, batcher)
    with closing(pool), closing(services.reader):
        gateways = Gateways(settings, services.reader, services.turns.account_ids)
        app = make_app(services)
        mcp = McpRoute(app, services, load_mcp)
        listener = Listener(app, gateways, services.pacer)
        async with reporting(settings, "api"), shielded_nursery() as lasting:
            lasting.start_soon(batcher.run)
            try:
                await accept_forever(sock, listener.handle, lasting)
            finally:
                sock.close()  # So that a new Hearth can have the port at once.
                mcp.end_waits()
                await listener.finish()
