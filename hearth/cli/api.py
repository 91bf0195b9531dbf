from typing import TYPE_CHECKING

import click

from hearth.cli.startup import starting

if TYPE_CHECKING:
    from hearth.api.mcp import McpAnswer


@click.command()
@click.option("--fd", type=int, help="Accept on this inherited socket instead of binding PORT.")
def api(fd: int | None) -> None:
    """Run one API process: HTTP, MCP and the web app."""
    import socket

    from hearth.api.process import serve
    from hearth.serve.port import listen
    from hearth.serve.worker import run_worker

    with (
        starting("api") as settings,
        listen(settings.host, settings.port) if fd is None else socket.socket(fileno=fd) as listener,
    ):
        run_worker(settings, lambda: serve(settings, listener, _load_mcp))


def _load_mcp() -> "McpAnswer":
    """The API and the MCP server know nothing of each other, and meet here."""
    from hearth.mcp.http import answer

    return answer
