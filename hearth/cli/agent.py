import sys
from collections.abc import Callable, Coroutine
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

DEFAULT_MODEL = "anthropic:claude-sonnet-5-6"
PATIENCE = 5  # Seconds, for the commands that someone is waiting on.

_folder = click.argument("folder", type=click.Path(file_okay=False, path_type=Path))


@click.group(invoke_without_command=True)
@click.pass_context
def agent(context: click.Context) -> None:
    """Run the resident agent, an assistant that lives in a server.

    \b
    HEARTH_URL    the address of your Hearth
    HEARTH_TOKEN  the agent's token, from `hearth create-agent`
    """
    if not all(map(find_spec, ("pydantic_ai", "dulwich", "feedparser", "cronsim", "tabulate"))):
        sys.exit("The resident agent is an optional extra: run `pip install '.[agent]'` in Hearth's checkout.")
    if context.invoked_subcommand is None:
        click.echo(context.get_help())


def _run(main: Callable[[], Coroutine[Any, Any, object]]) -> None:
    """Run a command's coroutine. If it is refused or misconfigured, exit with a sentence that says why."""
    import asyncio

    from hearth.client import Misconfigured, Refusal
    from hearth.resident.policy.access import Declined

    try:
        asyncio.run(main())
    except (Misconfigured, Refusal, Declined) as reason:
        sys.exit(str(reason))


@agent.command()
@_folder
@click.option("--invite", help="Join the server of this invite code or link.")
@click.option("--read", multiple=True, metavar="NAME", help="Let this member ask questions. Can be repeated.")
@click.option("--change", multiple=True, metavar="NAME", help="Let this member ask for changes too. Can be repeated.")
@click.option("--model", default=DEFAULT_MODEL, show_default=True, help="PROVIDER:NAME, or with --model-url the name.")
@click.option("--model-url", help="An OpenAI-compatible server, such as http://127.0.0.1:8080/v1.")
def init(
    folder: Path, invite: str | None, read: tuple[str, ...], change: tuple[str, ...], model: str, model_url: str | None
) -> None:
    """Write a profile in FOLDER."""
    from hearth.client import Client
    from hearth.resident.terminal.starter import write_profile

    async def main() -> None:
        tiers = dict.fromkeys(read, "read") | dict.fromkeys(change, "change")
        done = await write_profile(
            folder, Client(patience=PATIENCE), model=model, url=model_url, invite=invite, tiers=tiers
        )
        click.echo("\n".join(done))

    _run(main)


@agent.command()
@click.argument("invite")
def join(invite: str) -> None:
    """Join another server, by its invite code or link."""
    from hearth.client import Client
    from hearth.resident.terminal.starter import join_server

    async def main() -> None:
        async with Client(patience=PATIENCE) as client:
            server = await join_server(client, invite)
        click.echo(f"The agent is a member of {server.name}, whose id is {server.id}.")

    _run(main)


@agent.command()
@_folder
@click.argument("names", nargs=-1)
def check(folder: Path, names: tuple[str, ...]) -> None:
    """Validate a profile, and try its token, feeds and models.

    It shows the ids of servers and channels, and of the members called NAMES.
    """
    from hearth.client import Client
    from hearth.resident.resident import open_resident
    from hearth.resident.terminal import checkup

    async def main() -> None:
        async with open_resident(folder, Client(patience=PATIENCE)) as resident:
            await checkup.check(resident, names, click.echo)

    _run(main)


@agent.command()
@_folder
def run(folder: Path) -> None:
    """Run the agent, until Ctrl-C or SIGTERM."""
    import asyncio
    import logging
    import signal
    from math import inf

    from hearth.client import Client
    from hearth.resident.process import serve

    async def main() -> None:
        serving = asyncio.create_task(serve(folder, Client(patience=inf)))
        for each in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(each, serving.cancel)
        with suppress(asyncio.CancelledError):
            await serving

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("hearth").setLevel(logging.INFO)
    _run(main)


@agent.command()
@_folder
@click.option("--last", default=50, show_default=True, type=click.IntRange(1, 10**9), help="How many rows.")
@click.option("--changes", is_flag=True, help="List the changes that were asked for, with their decisions.")
def runs(folder: Path, last: int, changes: bool) -> None:
    """List the ledger: each run's trigger, model, tokens, cost and outcome."""
    from hearth.resident.policy.profile import SETTINGS
    from hearth.resident.state.store import Store
    from hearth.resident.terminal import ledger

    async def main() -> None:
        with closing(Store(folder)) as store:
            click.echo((ledger.changes if changes else ledger.runs)(store, last))

    if not (folder / SETTINGS).exists():
        sys.exit(f"{folder} isn't a profile folder: it has no {SETTINGS}.")
    _run(main)


@agent.command()
@_folder
@click.argument("words", nargs=-1, required=True)
@click.option("--as", "name", required=True, metavar="NAME", help="The member whose grant applies.")
@click.option("--channel", type=int, help="The id of the channel that it is given in; by default the first public one.")
def do(folder: Path, words: tuple[str, ...], name: str, channel: int | None) -> None:
    """Give a /command, under the same permission check as in chat."""
    from hearth.client import Client
    from hearth.resident.resident import open_resident
    from hearth.resident.terminal.do import obey_in_terminal

    async def main() -> None:
        async with open_resident(folder, Client(patience=PATIENCE)) as resident:
            click.echo(await obey_in_terminal(resident, name, channel, " ".join(words)))

    _run(main)
