"""`hearth agent do`: a command from the command line."""

from hearth.resident import commands
from hearth.resident.access import Declined
from hearth.resident.audience import top_of
from hearth.resident.commands.call import Call
from hearth.resident.home import Home
from hearth.resident.starter import find_account


async def obey_in_terminal(home: Home, name: str, channel_id: int | None, text: str) -> str:
    if not (command := commands.find(text, home.me.username)):
        raise Declined("That isn't a command; /help lists them.")
    for channel in (await home.audiences.channels()).values():
        if channel.id == channel_id if channel_id else not channel.private:
            return await commands.obey(Call(home, await find_account(home.client, name), top_of(channel)), *command)
    raise Declined("The agent is in no such channel; `hearth agent check` lists them.")
