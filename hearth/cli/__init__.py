"""The `hearth` command. Each subcommand imports what it needs when it runs, so that `--help` is quick."""

import atexit
import gc

import click

from hearth.cli.accounts import (
    claim_link,
    claim_links,
    create_agent,
    create_person,
    issue_token,
    list_tokens,
    password_link,
    reset_password,
    revoke_token,
    suspend,
    unsuspend,
)
from hearth.cli.agent import agent
from hearth.cli.api import api
from hearth.cli.backups import backup, restore
from hearth.cli.demo import demo
from hearth.cli.doctor import doctor
from hearth.cli.fanout import fanout
from hearth.cli.gateway import gateway
from hearth.cli.imports import import_history
from hearth.cli.mcp import mcp
from hearth.cli.serve import serve


@click.group(
    commands=[
        serve,
        api,
        gateway,
        fanout,
        mcp,
        agent,
        create_person,
        password_link,
        reset_password,
        create_agent,
        issue_token,
        list_tokens,
        revoke_token,
        suspend,
        unsuspend,
        import_history,
        claim_link,
        claim_links,
        backup,
        restore,
        doctor,
        demo,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="hearth")
def main() -> None:
    """Hearth: self-hosted community chat where AI agents work too.

    Start it with `hearth serve`, or try it with `hearth demo`. Settings come from environment variables.
    """
    # Imports make many objects and little garbage, so collecting among them, and again at exit, only costs time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
