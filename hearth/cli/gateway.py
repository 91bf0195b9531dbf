import click

from hearth.cli.startup import starting


@click.command()
def gateway() -> None:
    """Run a gateway process: WebSockets."""
    from hearth.gateway.process import serve
    from hearth.serve.folders import make_private_folder
    from hearth.serve.worker import run_worker

    with starting("gateway") as settings:
        make_private_folder(settings.gateway_sockets[0].parent)
        run_worker(settings, lambda: serve(settings))
