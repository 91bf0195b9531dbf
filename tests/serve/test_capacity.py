import proclimits
import pytest

from hearth import host
from hearth.api import process as api
from hearth.core.writes import batcher
from hearth.core.writes.queue import Lane
from hearth.db import gatherer
from hearth.gateway import process as gateway
from hearth.serve import capacity
from hearth.settings import Settings
from testbed.postgres import sql
from tests.harness.processes import children_of_kind


def test_the_counts_follow_the_pools():
    writing = batcher.BATCHES_PER_LANE * len(Lane) + 1
    assert capacity.CONNECTIONS["api"] == api.CONNECTIONS + gatherer.CONNECTIONS + writing + 1
    reading = gateway.READS_AT_ONCE + gateway.REPLAYS_AT_ONCE + gatherer.CONNECTIONS
    assert capacity.CONNECTIONS["gateway"] == reading + writing + 3


@pytest.mark.parametrize(
    ("room", "given", "expected"),
    [(500, {}, (4, 8)), (95, {}, (3, 2)), (95, {"gateways": 4}, (1, 4)), (20, {}, (1, 1))],
)
def test_a_large_machines_defaults_are_lowered_to_fit(monkeypatch, room, given, expected):
    monkeypatch.setattr(proclimits, "get_cpu_limit", lambda: 64)
    monkeypatch.setattr(host, "memory_bytes", lambda: 64 * host.GIB)
    fitted = capacity.fitted(Settings(**given), room)
    assert (fitted.api_workers, fitted.gateways) == expected


def test_serve_runs_the_fewest_processes_on_too_small_a_postgres_and_says_so(postgres, launch):
    url = postgres.new_database()
    sql(url, f"alter database {sql(url, 'select current_database()')[0][0]} connection limit 30")
    hearth = launch(url, HEARTH_API_WORKERS=None)
    assert [len(children_of_kind(hearth.supervisor(), kind)) for kind in ("api", "gateway")] == [1, 1]
    assert "can open 38 connections, and Postgres has room for 28" in hearth.log
