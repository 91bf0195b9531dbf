import shutil
from pathlib import Path
from types import SimpleNamespace

import proclimits
import pytest

from hearth.host import GIB, MIB
from hearth.serve.postgres import sizing


@pytest.mark.parametrize(
    ("memory", "free", "expected"),
    [(512 * MIB, GIB, ("32MB", "64MB", "64", 150)), (64 * GIB, 500 * GIB, ("1024MB", "2048MB", "300", 3271))],
)
def test_postgres_is_sized_from_a_containers_memory_and_the_free_disk(monkeypatch, memory, free, expected):
    monkeypatch.setattr(proclimits, "get_memory_budget", lambda: SimpleNamespace(limit=memory))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free))
    settings, reserve = sizing.for_this_host(Path(), processes=2)
    assert (settings["shared_buffers"], settings["max_wal_size"], settings["max_connections"], reserve) == expected
    assert int(sizing.for_this_host(Path(), processes=30).settings["max_connections"]) > 30 * 16
