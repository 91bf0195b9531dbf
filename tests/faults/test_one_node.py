"""A short run on two gateways passes the checker, and no longer does once a fault is planted in its history."""

import subprocess
import sys

import pytest

from testbed.postgres import sql
from tests.faults.checker import check
from tests.faults.machines import Deployment
from tests.faults.planted import PLANTED, Tamperer, lasting_send
from tests.faults.run import SETTINGS, Schedule, run, summary


@pytest.fixture(scope="module")
def history():
    faults = ("kill api", "kill gateway", "kill fanout", "freeze gateway", "kill hearth serve", "crash Postgres")
    faults += ("cut a link to Postgres", "silence a link to Postgres")
    # Each planted fault checks the whole history again, so a large audience is left to the cluster's run.
    schedule = Schedule(
        seed=1, operations=1200, machine_faults=len(faults), link_faults=4, accounts=9, listeners=6, only=faults
    )
    with Deployment(cluster=False, gateways=2, **SETTINGS) as deployment:
        history = run(deployment, schedule)
        assert sql(deployment.database_url, "select from streams where id < 0"), "The run used no group stream."
    return history


def test_one_node_keeps_its_promises_under_faults(history):
    verdict = check(history)
    assert not verdict.breaches, f"{summary(history)}\n{verdict}"
    assert any(call.in_doubt for call in history.calls)
    framed = {call.action for call in history.calls if call.succeeded and call.connection is not None}
    assert framed >= {"send", "read", "edit", "delete", "react", "fetch"}


def test_the_checker_imports_nothing_of_hearth():
    loaded = subprocess.check_output([sys.executable, "-c", "import sys, tests.faults.checker; print(*sys.modules)"])
    assert b"hearth" not in {name.partition(b".")[0] for name in loaded.split()}


@pytest.fixture(scope="module")
def send_and_page(history):
    return lasting_send(history)


@pytest.mark.parametrize("plant", PLANTED)
def test_the_checker_finds_a_planted_fault(history, send_and_page, plant):
    plant(tamperer := Tamperer(history, *send_and_page))
    assert PLANTED[plant] in check(tamperer.history).breaches


def test_each_check_is_made_and_has_a_planted_fault(history):
    assert set(check(history).checked) == set(PLANTED.values())
