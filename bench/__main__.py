import json
import resource
from pathlib import Path

import click

from bench import comparison, routes
from bench.contenders import throwaway_postgres


@click.group()
def main() -> None:
    """Hearth's benchmarks. Each makes a throwaway Postgres, and sends load only to this machine."""
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 65536), hard))


@main.command()
@click.argument("workloads", nargs=-1, type=click.Choice(list(comparison.WORKLOADS)))
@click.option("--runs", default=3, type=click.IntRange(1, 20), show_default=True)
@click.option("--seconds", default=10, type=click.IntRange(1, 600), show_default=True)
@click.option("--alone", is_flag=True, help="Leave the peers out.")
@click.option("--save", type=click.Path(path_type=Path), help="Write every run's figures here, as JSON.")
def peers(workloads: tuple[str, ...], runs: int, seconds: int, alone: bool, save: Path | None) -> None:
    """Compare Hearth with Socket.IO and Express, by default on every workload. Needs Node."""
    with throwaway_postgres() as postgres:
        results = comparison.compare(postgres, workloads or list(comparison.WORKLOADS), runs, seconds, alone)
    if save:
        save.write_text(json.dumps(results, indent=1))


@main.command("routes")
@click.option("--messages", default=1_000_000, type=click.IntRange(400_000, 20_000_000), show_default=True)
def time_routes(messages: int) -> None:
    """Time every route in a busy service and in a small one."""
    with throwaway_postgres() as postgres:
        routes.time_routes(postgres, messages)


main()
