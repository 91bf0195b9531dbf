from types import SimpleNamespace

import proclimits
import pytest

from hearth.host import GIB, MIB
from hearth.settings import Settings


@pytest.mark.parametrize(
    ("cores", "memory", "api_workers", "gateways"),
    [(0.25, 256 * MIB, 1, 1), (64, 512 * MIB, 1, 1), (2, 4 * GIB, 2, 1), (8, 2 * GIB, 4, 2), (64, 64 * GIB, 4, 8)],
)
def test_process_counts_follow_a_containers_limits(monkeypatch, cores, memory, api_workers, gateways):
    monkeypatch.setattr(proclimits, "get_cpu_limit", lambda: cores)
    monkeypatch.setattr(proclimits, "get_memory_budget", lambda: SimpleNamespace(limit=memory))
    assert (Settings().api_workers, Settings().gateways) == (api_workers, gateways)
