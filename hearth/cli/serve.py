import click

from hearth.cli.startup import starting


@click.command()
def serve() -> None:
    """Start all of Hearth and print its URL.

    Runs the api, gateway and fanout processes, and restarts any that dies. Ctrl-C or SIGTERM stops them.

    \b
    PORT             the port to listen on (3000; 0 picks a free one)
    HEARTH_HOST      the address to listen on (127.0.0.1)
    DATABASE_URL     a Postgres 15 or later; unset, Hearth runs its own
    HEARTH_DATA_DIR  where that one lives (your user data folder)
    """
    from hearth.serve.node import run_node

    with starting("serve") as settings:
        run_node(settings)
