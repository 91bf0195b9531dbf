"""`hearth agent do`: a command from the command line."""

from hearth.resident import commands
from hearth.resident.commands.invocation import Invocation
from hearth.resident.policy.access import Declined
from hearth.resident.policy.visibility import top_of
from hearth.resident.resident import Resident
from hearth.resident.terminal.starter import find_account


async def obey_in_terminal(resident: Resident, name: str, channel_id: int | None, text: str) -> str:
    if not (command := commands.find(text, resident.me.username)):
        raise Declined("That isn't a command; /help lists them.")
    for channel in (await resident.visibility.channels()).values():
        if channel.id == channel_id if channel_id else not channel.private:
            return await commands.obey(
                Invocation(resident, await find_account(resident.client, name), top_of(channel)), *command
            )
    raise Declined("The agent is in no such channel; `hearth agent check` lists them.")
