"""The cores and memory that Hearth may use: the machine's, or less where a container or a service is limited."""

import proclimits
import psutil

MIB = 2**20
GIB = 2**30


def cores() -> int:
    return max(1, round(proclimits.get_cpu_limit() or proclimits.get_machine_cpu_count() or 1))


def memory_bytes() -> int:
    budget = proclimits.get_memory_budget()
    return budget.limit if budget else psutil.virtual_memory().total


def api_workers() -> int:
    return max(1, min(cores(), memory_bytes() // (512 * MIB), 4))


def gateways() -> int:
    """Half of the cores are left to Postgres and the API processes."""
    return max(1, min(cores() // 2, memory_bytes() // GIB, 8))
