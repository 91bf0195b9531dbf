import sys

import click

_COLOURS = {"ok": "green", "note": "yellow", "FAULT": "red"}


@click.command()
def doctor() -> None:
    """Check the settings, the database and the machine.

    Run it as Hearth's user, with Hearth's settings. It changes nothing. A fault makes the exit status 1.
    """
    from hearth.doctor import examine
    from hearth.runtime.logging import set_up_logs

    set_up_logs("doctor")
    faults = 0
    for subject, (verdict, text) in examine():
        faults += verdict == "FAULT"
        click.echo(f"{click.style(f'{verdict:5}', fg=_COLOURS[verdict])}  {subject:11}  {text}")
    sys.exit(1 if faults else 0)
