import click

from hearth.cli.startup import starting


@click.command()
def fanout() -> None:
    """Run the fanout process: it prunes and relays the log, and does background chores."""
    from hearth.fanout.process import serve
    from hearth.serve.worker import run_worker

    with starting("fanout") as settings:
        run_worker(settings, lambda: serve(settings))
