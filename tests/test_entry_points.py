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
