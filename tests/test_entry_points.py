"""The benchmarks and the long fault run are too slow to run here, but a rename in `hearth/` must not break them."""

import subprocess
import sys

import pytest

from tooling.steps import ROOT


@pytest.mark.parametrize(
    "arguments",
    [["-m", "bench", "--help"], ["-c", "import bench.nodes, bench.resident"], ["-m", "tests.faults", "--help"]],
    ids=" ".join,
)
def test_it_loads(arguments):
    subprocess.run([sys.executable, *arguments], cwd=ROOT, check=True)


def test_the_servers_processes_start_without_their_heaviest_libraries():
    script = "import sys, hearth.cli, hearth.serve.node, hearth.api.process, hearth.gateway.process\n"
    script += "import hearth.fanout.process; print(*{'numpy', 'coredis', 'httpx2', 'mcp'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []
