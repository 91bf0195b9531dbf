"""The operator's routes that ask the gateways, and /metrics."""

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from quart import Response

from hearth.api.call import Call
from hearth.dashboard import connections, directory, metrics
from hearth.models.operator import AccountDetail, ConnectionQuery, Connections, NameQuery, OfflineAgents
from hearth.models.requests import Unchecked


async def list_connections(call: Call, query: Unchecked[ConnectionQuery]) -> Connections:
    """The sockets that are open now, on all nodes."""
    return await connections.page(call.services.pool, query.check())


async def disconnect(call: Call, connection_id: int) -> None:
    """Close a socket with 4409. Its client may connect again."""
    await connections.disconnect(call.services.pool, connection_id)


async def account(call: Call, account_id: int) -> AccountDetail:
    """An account with its actors: their sockets and replay buffers."""
    return await directory.detail(call.services.pool, account_id)


async def offline_agents(call: Call, query: Unchecked[NameQuery]) -> OfflineAgents:
    """Agents with no socket open, the last seen first."""
    return await directory.offline_agents(call.services.pool, query.check())


async def scrape(call: Call) -> Response:
    """Prometheus sends the key as a bearer token."""
    await call.require_operator(call.caller.bearer or call.caller.header("X-Operator-Key"))
    async with call.services.pool.connection() as db:
        body = await metrics.exposition(db)
    return Response(body, headers={"Cache-Control": "no-store"}, content_type=CONTENT_TYPE_PLAIN_0_0_4)
