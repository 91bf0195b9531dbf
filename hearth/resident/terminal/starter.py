"""`hearth agent init`: writing a profile."""

import json
from importlib.resources import files
from pathlib import Path

from dulwich.repo import Repo
from jinja2 import Environment

from hearth.client import Client, Misconfigured, NotFound
from hearth.models.shapes import Account, Server
from hearth.resident.policy.profile import PERSONA, SETTINGS, parse_settings
from hearth.resident.wording import without_mention_signs

_PERSONA = "You help the members of this community find what was said and decided. You are brief, friendly and exact.\n"


async def find_account(client: Client, name: str) -> Account:
    """Find a member of the agent's servers by name or id. A person wins over an agent of the same name."""
    name = without_mention_signs(name.strip()).lower()
    found = [
        member
        for server in await client.servers()
        for member in await client.members(server, prefix=None if name.isdigit() else name)
        if name in (member.username.lower(), str(member.id))
    ]
    if not found:
        raise Misconfigured(f"No member of the agent's servers is called {name}.")
    return min(found, key=lambda member: (str(member.id) != name, member.kind != "human"))


async def write_profile(
    folder: Path, client: Client, *, model: str, url: str | None, invite: str | None, tiers: dict[str, str]
) -> list[str]:
    """Write a profile, and return the lines to print. Hearth is contacted only for an invite or a grant."""
    if (folder / SETTINGS).exists():
        raise Misconfigured(f"{folder} holds a profile already; edit its {SETTINGS}, or name another folder.")
    servers: list[Server] = []
    grants: dict[int, tuple[Account, str]] = {}
    if invite or tiers:
        async with client:
            servers = [await join_server(client, invite)] if invite else await client.servers()
            for name, tier in tiers.items():
                account = await find_account(client, name)
                grants[account.id] = account, tier
    readers = [server.id for server in servers] if len(servers) == 1 else []
    _write(folder, model=model.strip(), url=url, grants=grants.values(), servers=readers)
    return [
        *(f"The agent is a member of {server.name}." for server in servers),
        *(f"{account.username} (account {account.id}) may {tier}." for account, tier in grants.values()),
        f"Wrote {folder / SETTINGS}. The conversation that the agent reads will be sent to {url or model}.",
        f"Start it with: hearth agent run {folder}"
        if grants
        else "Add a grant to it: until then, nobody can use the agent.",
    ]


async def join_server(client: Client, invite: str) -> Server:
    try:
        return await client.join(invite)
    except NotFound:
        raise Misconfigured("That invite doesn't work; check it, and that the owner has ticked Allow agents.") from None


def _write(folder: Path, **values: object) -> None:
    templates = Environment(trim_blocks=True, keep_trailing_newline=True)
    templates.filters["toml"] = lambda text: json.dumps(text, ensure_ascii=False)
    settings = templates.from_string(files(__package__).joinpath("profile.toml.jinja").read_text()).render(values)
    parse_settings(settings)
    try:
        (folder / "library").mkdir(parents=True, exist_ok=True)
        if not (folder / "library/.git").exists():
            Repo.init(folder / "library").close()
        if not (folder / PERSONA).exists():
            (folder / PERSONA).write_text(_PERSONA)
        (folder / SETTINGS).write_text(settings, "utf-8")
    except OSError as error:
        raise Misconfigured(f"Can't write a profile in {folder}: {error.strerror}.") from None
