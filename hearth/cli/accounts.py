"""The operator's commands for accounts. A new secret goes alone to standard output; all else to standard error."""

import io
import secrets
import sys
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

import click

from hearth.cli.startup import operate

if TYPE_CHECKING:
    from hearth.db.connection import DbConnection
    from hearth.models.shapes import Kind, PasswordLink, Token

_name = click.argument("name")
_generate = click.option("--generate", is_flag=True, help="Make up a password and print it.")
_person = click.option("--person", "kind", flag_value="human", help="The person, if an agent has the same name.")
_agent = click.option("--agent", "kind", flag_value="agent", help="The agent, if a person has the same name.")


@click.command()
@_name
def create_agent(name: str) -> None:
    """Create an agent, and print its token."""
    from hearth.core.accounts import tokens
    from hearth.models.requests import NewAgent, Unchecked

    request = Unchecked(NewAgent, lambda: {"username": name})
    created, storage = operate(lambda db: tokens.create_agent(db, request), may_create=True)
    _tell(f"Created the agent {created.agent.username} in {storage}. Its token is shown only now.")
    click.echo(created.token)


@click.command()
@_name
def issue_token(name: str) -> None:
    """Print a recovery token for an agent.

    It has no limits. The agent's other tokens go on working until they are revoked.
    """
    from hearth.core.accounts import operating, tokens

    async def issue(db: "DbConnection") -> str:
        return (await tokens.recover(db, (await operating.find(db, name, "agent")).id)).token

    click.echo(operate(issue)[0])


@click.command()
@_name
def list_tokens(name: str) -> None:
    """List an agent's tokens, one a line: id, creation time, scope, servers and name."""
    from hearth.core.accounts import operating, tokens

    async def read(db: "DbConnection") -> "list[Token]":
        return await tokens.list_for_operator(db, (await operating.find(db, name, "agent")).id)

    found, _ = operate(read)
    if not found:
        _tell("That agent has no tokens; `hearth issue-token` makes one.")
    for token in found:
        servers = ",".join(map(str, token.server_ids)) if token.server_ids else "all"
        # The agent chose the name, and `repr` keeps it from steering the terminal.
        click.echo(f"{token.id}\t{token.created_at:%Y-%m-%dT%H:%M:%SZ}\t{token.scope}\t{servers}\t{token.name!r}")


@click.command()
@_name
@click.argument("token_id", metavar="ID")
def revoke_token(name: str, token_id: str) -> None:
    """Revoke an agent's token, and close its sockets.

    ID is from `hearth list-tokens`.
    """
    from hearth.core.accounts import operating, tokens
    from hearth.models.errors import NotFound

    async def revoke(db: "DbConnection") -> str:
        agent = await operating.find(db, name, "agent")
        held = {str(token.id): token for token in await tokens.list_for_operator(db, agent.id)}
        # The refusal doesn't repeat ID, which may be the token's secret by mistake.
        if (token := held.get(token_id.strip())) is None:
            raise NotFound(f"{agent.username} has no token with that id; `hearth list-tokens` shows the ids.")
        await tokens.revoke_for_operator(db, agent.id, token.id)
        last = " It was the last one; `hearth issue-token` makes another." if len(held) == 1 else ""
        return f"Revoked {agent.username}'s token {token.name!r}.{last}"

    _tell(operate(revoke)[0])


@click.command()
@_name
def password_link(name: str) -> None:
    """Print a link with which a person sets a new password.

    It works once, for 24 hours, and replaces any earlier link. Until it is used, their old password still works.
    """
    from hearth.core.accounts import operating, password_links

    async def issue(db: "DbConnection") -> "PasswordLink":
        return await password_links.issue(db, (await operating.find(db, name, "human")).id, _origin())

    _show(operate(issue)[0])


@click.command()
@_name
def claim_link(name: str) -> None:
    """Print a link with which a person claims their imported account.

    It works once, for 30 days, and replaces any earlier link.
    """
    from hearth.core.accounts import operating, password_links
    from hearth.core.servers import imports
    from hearth.models.errors import Conflict

    async def issue(db: "DbConnection") -> "PasswordLink":
        person = await operating.find(db, name, "human")
        if not await imports.is_unclaimed(db, person.id):
            raise Conflict(f"{person.username} is in use already; `hearth claim-links` lists the accounts that aren't.")
        return await password_links.issue(db, person.id, _origin())

    _show(operate(issue)[0])


@click.command()
@click.argument("server", required=False)
@click.option("--replace", is_flag=True, help="Also those who have a link. Their earlier links stop working.")
def claim_links(server: str | None, replace: bool) -> None:
    """Print, as CSV, a claim link for each unclaimed member of an imported server.

    SERVER is its name or id, and is needed only if there are several. Each link works once, for 30 days.
    """
    import csv

    from hearth.core.accounts import claim_links as links

    async def issue(db: "DbConnection") -> tuple[list[links.Listed], int]:
        return await links.issue(db, await links.find_server(db, server), _origin(), replace=replace)

    (listed, passed_over), _ = operate(issue)
    table = csv.writer(text := io.StringIO(), lineterminator="\n")
    table.writerow(links.Listed._fields)
    # People chose these names, and a spreadsheet would run one that looks like a formula.
    table.writerows([f"'{cell}" if cell.startswith(tuple("=+-@")) else cell for cell in row] for row in listed)
    click.echo(text.getvalue().encode(), nl=False)
    _tell(f"Links issued: {len(listed):,}. Give each to its person alone; they are shown only now.")
    if passed_over:
        _tell(f"Passed over, as their links still work: {passed_over:,}. --replace gives them new ones.")


def _origin() -> str:
    from hearth.serve.port import address_of
    from hearth.settings import load_settings

    settings = load_settings()
    if settings.origin is None:
        _tell("HEARTH_PUBLIC_URL is not set, so the link has this machine's own address.")
    return settings.origin or f"http://{address_of(settings.host, settings.port)}"


def _show(link: "PasswordLink") -> None:
    _tell(f"Give this link to that person alone. It works once, until {link.expires_at:%Y-%m-%d %H:%M} UTC.")
    click.echo(link.url)


@click.command()
@_name
@_generate
def create_person(name: str, generate: bool) -> None:
    """Create a person's account, whatever HEARTH_SIGNUP says.

    The password is asked for, or is the first line of standard input.
    """
    from hearth.core.accounts import operating
    from hearth.models.requests import SignUp, parse

    password = _password(generate)
    person, storage = operate(
        lambda db: operating.create_person(db, parse(SignUp, {"username": name, "password": password})), may_create=True
    )
    _tell(f"Created the account {person.username} in {storage}.")
    if generate:
        click.echo(password)


@click.command()
@_name
@_generate
def reset_password(name: str, generate: bool) -> None:
    """Set a person's password, and sign them out everywhere.

    The password is asked for, or is the first line of standard input.
    """
    from hearth.core.accounts import operating
    from hearth.models.requests import SignUp, parse

    async def reset(db: "DbConnection") -> str:
        person = await operating.find(db, name, "human")
        checked = parse(SignUp, {"username": person.username, "password": password})
        await operating.reset_password(db, person, checked.password)
        return person.username

    password = _password(generate)
    _tell(f"{operate(reset)[0]} has the new password, and is signed out everywhere.")
    if generate:
        click.echo(password)


@click.command()
@_name
@_person
@_agent
def suspend(name: str, kind: "Kind | None") -> None:
    """Shut a person or an agent out, keeping all their data."""
    from hearth.core.accounts import suspension

    _tell(f"{_act_on(name, kind, suspension.suspend)} is suspended; `hearth unsuspend` lets them back in.")


@click.command()
@_name
@_person
@_agent
def unsuspend(name: str, kind: "Kind | None") -> None:
    """Let a suspended person or agent back in."""
    from hearth.core.accounts import suspension

    _tell(f"{_act_on(name, kind, suspension.restore)} may use Hearth again.")


def _act_on(name: str, kind: "Kind | None", action: Callable[["DbConnection", int], Awaitable[object]]) -> str:
    from hearth.core.accounts import operating

    async def act(db: "DbConnection") -> str:
        account = await operating.find(db, name, kind)
        await action(db, account.id)
        return account.username

    return operate(act)[0]


def _password(generate: bool) -> str:
    """A password is never a command-line argument, which other users of the machine could see."""
    if generate:
        return secrets.token_urlsafe(15)
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    try:
        return sys.stdin.buffer.readline(8192).decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        sys.exit("The password on standard input is not UTF-8.")


def _tell(sentence: str) -> None:
    click.echo(sentence, err=True)
