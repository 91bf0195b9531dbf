"""The long run: `python -m tests.faults`."""

import gc
import pickle
import sys

import click
import structlog

from tests.faults.checker import check
from tests.faults.machines import Deployment
from tests.faults.run import SETTINGS, Schedule, run, summary


@click.command(context_settings={"show_default": True})
@click.option("--cluster", is_flag=True, help="Three nodes behind nginx, with Valkey.")
@click.option("--gateways", default=1, type=click.IntRange(min=1), help="On each node.")
@click.option("--seed", default=1)
@click.option("--operations", default=200_000, help="At least this many.")
@click.option("--faults", default=200, help="Half strike machines, and half the clients' network links.")
@click.option("--save", type=click.File("wb"), help="Keep the history here.")
@click.option("--load", type=click.File("rb"), help="Check a history that you saved, and run nothing.")
def main(cluster, gateways, seed, operations, faults, save, load):
    """Drive Hearth through faults, and check what its clients saw."""
    gc.disable()  # The history is millions of objects, and all of them stay.
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("error"))  # Hides Postgres's own log.
    if load:
        sys.exit(judge(pickle.load(load)))
    schedule = Schedule(seed, operations, faults - faults // 2, faults // 2, long_freeze_share=0.1)
    with Deployment(cluster, gateways, **SETTINGS, HEARTH_API_WORKERS=1 if cluster else 2) as deployment:
        history = run(deployment, schedule, lambda line: click.echo(line, err=True))
        if save:
            pickle.dump(history, save)
        status = judge(history)
    sys.exit(status)


def judge(history):
    click.echo(summary(history))
    click.echo(verdict := check(history))
    return 1 if verdict.breaches else 0


main()
