import click

from hearth.cli.startup import starting


@click.command()
def demo() -> None:
    """Try a throwaway Hearth, with people and agents in it.

    It prints where to sign in and how. It touches no data of yours, and Ctrl-C removes it. It listens on a free port,
    unless PORT is set.
    """
    from hearth.demo import run_demo

    with starting("demo") as settings:
        run_demo(settings)
