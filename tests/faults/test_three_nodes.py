"""A short run on a cluster passes the checker."""

from tests.faults.checker import check
from tests.faults.machines import Deployment
from tests.faults.run import SETTINGS, Schedule, resumes_on_another_node, run, summary


def test_three_nodes_keep_their_promises_under_faults():
    faults = ("rolling restart", "lose a node", "lose Valkey", "flush Valkey", "silence a link to Postgres")
    schedule = Schedule(seed=2, operations=1500, machine_faults=len(faults), link_faults=4, accounts=9, only=faults)
    with Deployment(cluster=True, **SETTINGS) as cluster:
        history = run(cluster, schedule)
    verdict = check(history)
    assert not verdict.breaches, f"{summary(history)}\n{verdict}"
    assert resumes_on_another_node(history)
