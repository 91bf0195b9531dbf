"""A server's agents. It is the one read that joins the chat's data with what the gateways report."""

from hearth.core.access import lookup
from hearth.core.access.transactions import Snapshot
from hearth.core.access.viewer import ACCOUNT, account_from
from hearth.dashboard import processes
from hearth.models.shapes import Agent
from hearth.runtime.tasks import in_portions


async def list_agents(at: Snapshot, server_id: int) -> list[Agent]:
    """The server's agents in name order, with their commands. It is empty unless you see agents there."""
    if not (await lookup.server(at, server_id)).sees_agents:
        return []
    rows = await at.db.rows(
        f"""select {ACCOUNT}, commands from members m join accounts a on a.id = account_id
            where server_id = $1 and m.kind = 'agent' order by m.name_key""",
        server_id,
    )
    online = await processes.connected_agents(at.db) if rows else set()
    return [
        Agent(account=account_from(row), online=row["id"] in online, commands=row["commands"])
        async for portion in in_portions(rows)
        for row in portion
    ]
