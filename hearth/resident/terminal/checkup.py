"""`hearth agent check`: trying everything that a profile names."""

from collections.abc import Callable, Sequence

from pydantic_ai.messages import ModelRequest
from pydantic_ai.models import ModelRequestParameters

from hearth.client import Misconfigured
from hearth.resident.knowledge.rss import read_rss
from hearth.resident.model.chain import Candidate
from hearth.resident.policy.access import Declined, permit
from hearth.resident.resident import Resident
from hearth.resident.schedules import authorise
from hearth.resident.terminal.starter import find_account


async def check(resident: Resident, names: Sequence[str], say: Callable[[str], object]) -> None:
    """Report each finding through `say`, and raise at the first problem."""
    settings, client = resident.profile.settings, resident.client
    if not await client.can_write():
        raise Misconfigured("HEARTH_TOKEN is read-only, so the agent couldn't answer; use a token that can write.")
    say(f"The token is @{resident.me.username}'s.")
    servers, channels = await client.servers(), (await resident.visibility.channels()).values()
    for server in servers:
        own = ", ".join(f"#{channel.name} {channel.id}" for channel in channels if channel.server_id == server.id)
        say(f"Server {server.name} {server.id}: {own}")
    if not servers:
        say("It is in no server yet; `hearth agent join` takes an invite.")
    known = {member.id: member.username for server in servers for member in await client.members(server)}
    asked = [(await find_account(client, name)).id for name in names]
    for id in dict.fromkeys([*(grant.account for grant in settings.grants), *asked]):
        say(f"Account {id} ({known.get(id, 'in none of its servers')}) {_rights(resident, id)}")
    if not settings.grants:
        say("There is no grant, so nobody can use the agent.")
    if resident.library and settings.library:
        readers = ", ".join(server.name for server in servers if server.id in settings.library.servers)
        say(f"The library has {len(resident.library.notes())} notes, and is read in {readers or 'no server'}.")
    for schedule in settings.schedules:
        try:
            _, channel = await authorise(resident, schedule)
            items = f", and its feed has {len(await read_rss(str(schedule.feed)))} items" if schedule.feed else ""
        except Declined as reason:
            raise Misconfigured(f"Schedule {schedule.name} can't run. {reason}") from None
        say(f"Schedule {schedule.name} posts in #{channel.name}{items}.")
    for candidate in map(Candidate, settings.models):
        question = ModelRequest.user_text_prompt("Say OK.")
        answer = await candidate.ask(
            [question], {"max_tokens": 64}, ModelRequestParameters(), settings.limits.model_seconds
        )
        unpriced = (
            " Its price is unknown, so only tokens_per_day caps it." if candidate.price_of(answer) is None else ""
        )
        say(f"The model {candidate.name} answers.{unpriced}")


def _rights(resident: Resident, account_id: int) -> str:
    try:
        grant = permit(resident.profile, account_id, "read")
    except Declined:
        return "has no grant in force."
    approval = " without approval" if grant.auto and grant.tier == "change" else ""
    return f"may {grant.tier}{approval}{f' until {grant.until}' if grant.until else ''}."
