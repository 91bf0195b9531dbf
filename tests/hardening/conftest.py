import resource

import psutil
import pytest

from testbed.launcher import Hearth
from tests.harness.processes import children_of_kind
from tests.harness.world import open_world

HEADROOM = 256 * 2**20


@pytest.fixture(scope="package")
def capped_hearth(postgres):
    """No process may grow by more than `HEADROOM`."""
    _, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))
    with Hearth(postgres.new_database()) as hearth:
        hearth.capped = {name: children_of_kind(hearth.supervisor(), name)[0] for name in ("api", "gateway")}
        for process in hearth.capped.values():
            process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + HEADROOM,) * 2)
        yield hearth


@pytest.fixture
def hearth(capped_hearth):
    yield capped_hearth
    capped_hearth.check_log()
    assert all(process.is_running() for process in capped_hearth.capped.values())


@pytest.fixture
async def world(hearth):
    async with open_world(hearth) as world:
        yield world
