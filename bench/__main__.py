import resource
import tempfile
from pathlib import Path

import click

from bench import comparison, crowd, growth, importing, interfaces, routes
from bench.browser import time_browser
from bench.contenders import throwaway_postgres
from bench.dashboard import time_dashboard
from bench.drafts import time_drafts
from bench.loading import time_loading
from bench.small_host import serve_under_cap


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
def peers(workloads: tuple[str, ...], runs: int, seconds: int, alone: bool) -> None:
    """Compare Hearth with Socket.IO and Bun, by default on every workload. Needs Node."""
    with throwaway_postgres() as postgres:
        comparison.compare(postgres, workloads or list(comparison.WORKLOADS), runs, seconds, alone)


@main.command("crowd")
@click.argument("loads", nargs=-1, type=click.Choice(list(crowd.LOADS)))
@click.option("--gateways", type=click.IntRange(1, 16), help="Run this many, and not Hearth's default.")
def time_crowd(loads: tuple[str, ...], gateways: int | None) -> None:
    """Time a bystander beside each of a crowd's moments, by default all."""
    with throwaway_postgres() as postgres:
        crowd.run(postgres, loads or list(crowd.LOADS), gateways)


@main.command()
@click.option("--seconds", default=10, type=click.IntRange(1, 600), show_default=True)
def drafts(seconds: int) -> None:
    """Time tokens from 100 streaming agents to 10 watchers each, on one node and across two. Needs Valkey."""
    with throwaway_postgres() as postgres:
        time_drafts(postgres, seconds)


@main.command("routes")
@click.option("--messages", default=1_000_000, type=click.IntRange(400_000, 20_000_000), show_default=True)
def time_routes(messages: int) -> None:
    """Time every route in a small service, a busy one and one large server."""
    with throwaway_postgres() as postgres:
        routes.time_routes(postgres, messages)


@main.command()
@click.option("--seconds", default=5, type=click.IntRange(1, 600), show_default=True)
def rooms(seconds: int) -> None:
    """Time rooms of 100, 1,000 and 10,000, with everyone connected."""
    with throwaway_postgres() as postgres:
        growth.room_sizes(postgres, seconds)


@main.command()
@click.option("--minutes", default=10, type=click.IntRange(1, 600), show_default=True)
def soak(minutes: int) -> None:
    """Watch memory, the log and delay under a steady load."""
    with throwaway_postgres() as postgres:
        growth.soak(postgres, minutes)


@main.command()
@click.option("--rounds", default=6, type=click.IntRange(1, 50), show_default=True)
@click.option("--seconds", default=10, type=click.IntRange(1, 600), show_default=True)
def dashboard(rounds: int, seconds: int) -> None:
    """Time the dashboard over 10,000 sockets, and delivery with and without a watcher."""
    with throwaway_postgres() as postgres:
        time_dashboard(postgres, rounds, seconds)


@main.command()
@click.option("--loading", is_flag=True, help="Time the first paint and switching, near and far, instead.")
def browser(loading: bool) -> None:
    """Time the web app in Chromium, in the busy service. Run `bin/test` first, which builds it."""
    if loading:
        time_loading()
    else:
        with throwaway_postgres() as postgres:
            time_browser(postgres)


@main.command("interfaces")
@click.argument("names", nargs=-1, type=click.Choice(list(interfaces.INTERFACES)))
def time_interfaces(names: tuple[str, ...]) -> None:
    """Time start-up, the commands, the MCP server and the client library, by default all."""
    interfaces.time_interfaces(names or interfaces.INTERFACES)


@main.command("import")
@click.argument("shapes", nargs=-1, type=click.Choice(list(importing.SHAPES)))
@click.option("--messages", default=100_000, type=click.IntRange(1000, 5_000_000), show_default=True)
@click.option("--keep", type=click.Path(path_type=Path), help="Keep the exports in this folder, and use them again.")
def time_imports(shapes: tuple[str, ...], messages: int, keep: Path | None) -> None:
    """Time `hearth import` beside a bystander, by default on every shape of export."""
    with throwaway_postgres() as postgres, tempfile.TemporaryDirectory(prefix="hearth-exports-") as folder:
        importing.time_imports(postgres, keep or Path(folder), shapes or list(importing.SHAPES), messages)


@main.command("small-host")
@click.option("--seconds", default=300, type=click.IntRange(1, 600), show_default=True)
def small_host(seconds: int) -> None:
    """Serve 1,000 people at 50 messages a second, with Hearth and its Postgres capped at 512 MB. Needs root."""
    serve_under_cap(seconds)


main()
