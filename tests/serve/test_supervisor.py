import json
import signal
from pathlib import Path

import httpx
import pytest

from testbed.launcher import Hearth, wait_until
from tests.harness.processes import children_of_kind, is_gone, wait_gone

ADA = {"username": "ada", "password": "correct horse"}


@pytest.fixture
def alone():
    """A Hearth with its own Postgres."""
    with Hearth(None, HEARTH_API_WORKERS=2) as hearth:
        yield hearth


def post(hearth, route):
    return httpx.post(f"{hearth.url}/api{route}", json=ADA, trust_env=False, timeout=30).status_code


def wait_replaced(supervisor, kind, victims):
    wait_until(lambda: len(set(children_of_kind(supervisor, kind)) - set(victims)) == len(victims), f"a new {kind}")


def test_every_process_that_dies_is_restarted(alone):
    supervisor = alone.supervisor()
    assert post(alone, "/auth/signup") == 201
    for kind, count in {"api": 2, "gateway": 1, "fanout": 1, "postgres": 1}.items():
        victims = children_of_kind(supervisor, kind)
        assert len(victims) == count
        for victim in victims:
            victim.kill()
        wait_replaced(supervisor, kind, victims)
        alone.wait_healthy()
    wait_until(lambda: post(alone, "/auth/signin") == 200, "the account to be there again")
    records = [json.loads(line) for line in alone.log.splitlines() if line.startswith("{")]
    restarted = [record["name"] for record in records if record["event"] == "process died, restarting it"]
    assert set(restarted) == {"api", "gateway", "fanout", "postgres"}


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_stops_everything_cleanly(alone, stop):
    supervisor = alone.supervisor()
    children = supervisor.children(recursive=True)
    run_dir = Path(alone.gateway().environ()["HEARTH_RUN_DIR"])
    data_dir = Path(supervisor.environ()["HEARTH_DATA_DIR"])
    supervisor.send_signal(stop)
    assert supervisor.wait(60) == 0
    assert all(map(is_gone, children))
    assert not run_dir.exists()
    assert not (data_dir / "postgres" / "postmaster.pid").exists()
    assert '"warning"' not in alone.log


def test_nothing_outlives_a_killed_supervisor_and_the_next_one_starts(alone):
    assert post(alone, "/auth/signup") == 201
    supervisor = alone.supervisor()
    children = supervisor.children(recursive=True)
    run_dir = Path(alone.gateway().environ()["HEARTH_RUN_DIR"])
    supervisor.kill()
    wait_gone(children)
    assert not run_dir.exists()
    alone.restart()
    assert post(alone, "/auth/signin") == 200


def test_two_nodes_share_a_database_and_a_data_folder(launch, tmp_path):
    first = launch(HEARTH_DATA_DIR=tmp_path)
    second = launch(first.database_url, HEARTH_DATA_DIR=tmp_path)
    assert post(first, "/auth/signup") == 201
    first.stop()
    assert second.health() == 200
    assert post(second, "/auth/signin") == 200
