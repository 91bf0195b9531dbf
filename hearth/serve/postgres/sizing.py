"""How much of this host's memory and disk the private Postgres may take."""

import shutil
from pathlib import Path
from typing import NamedTuple

from hearth import host
from hearth.host import MIB
from hearth.serve.capacity import CONNECTIONS

_CONNECTIONS_PER_PROCESS = max(CONNECTIONS.values()) + 2
_WAL_FILE_MIB = 16


class Sizes(NamedTuple):
    settings: dict[str, str]
    reserve_mb: int


def for_this_host(folder: Path, processes: int) -> Sizes:
    """The buffers are small, since the kernel's cache holds the rest, and can give its memory back."""
    memory = host.memory_bytes() // MIB
    wal = _between(2 * _WAL_FILE_MIB, shutil.disk_usage(folder).free // MIB // 16, 2048)
    settings = {
        "shared_buffers": f"{_between(16, memory // 16, 1024)}MB",
        "maintenance_work_mem": f"{_between(8, memory // 32, 64)}MB",
        "max_connections": str(max(min(memory // 8, 300), _CONNECTIONS_PER_PROCESS * (processes + 1))),
        "max_wal_size": f"{wal}MB",
        "min_wal_size": f"{min(wal, 80)}MB",
    }
    return Sizes(settings, reserve_mb(wal))


def reserve_mb(max_wal_mib: int) -> int:
    """The space that new text must leave free. The write-ahead log passes its maximum while a checkpoint runs."""
    return (max_wal_mib * 3 // 2 + 3 * _WAL_FILE_MIB) * MIB // 1_000_000


def _between(least: int, wanted: int, most: int) -> int:
    return max(least, min(wanted, most))
