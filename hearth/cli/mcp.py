import sys

import click


@click.command()
@click.option("--url", help="Hearth's address, in place of HEARTH_URL.")
def mcp(url: str | None) -> None:
    """Offer Hearth to a coding agent, as an MCP server on stdio.

    \b
    HEARTH_URL    the address of your Hearth
    HEARTH_TOKEN  an agent's token; a read-only one offers no writing tools
    """
    import anyio

    from hearth.client import Misconfigured, Refusal
    from hearth.mcp.stdio import serve

    try:
        anyio.run(serve, url)
    except (Misconfigured, Refusal) as reason:
        sys.exit(str(reason))
