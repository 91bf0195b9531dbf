"""The commands that an agent declares. Hearth only lists them; a command is sent as an ordinary message."""

from hearth.core.access.audience import Audience
from hearth.core.access.transactions import Change
from hearth.models.events import CommandsUpdated
from hearth.models.shapes import Command


async def declare(change: Change, commands: list[Command]) -> None:
    await change.lock(changes_access=False)
    change.viewer.require_unlimited()
    account_id, stored = change.viewer.id, [command.model_dump() for command in commands]
    if await change.db.execute(
        "update accounts set commands = $2 where id = $1 and commands <> $2", account_id, stored
    ):
        for server_id in await change.db.column("select server_id from members where account_id = $1", account_id):
            event = CommandsUpdated(server_id=server_id, account_id=account_id, commands=commands)
            change.effects.tell(Audience.server(server_id), event, agent_traffic=True)
