import click

from hearth.cli.startup import starting


@click.command()
def fanout() -> None:
    """Run the fanout process: upkeep of the effect log."""
    from hearth.fanout.process import serve
    from hearth.serve.worker import run_worker

    with starting("fanout") as settings:
        run_worker(settings, lambda: serve(settings))
