from contextlib import ExitStack

import pytest

from testbed.launcher import Hearth
from testbed.postgres import Postgres
from tests.harness.clock import StoppedClock
from tests.harness.world import open_world

pytest_plugins = ["tests.harness.cast", "tests.harness.in_process"]

SLOWEST_FOLDERS = ("tests/faults/", "tests/webui/")


def pytest_collection_modifyitems(items):
    """The long files go first, so that no worker is left to finish one alone."""
    items.sort(key=lambda item: not item.nodeid.startswith(SLOWEST_FOLDERS))


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as postgres:
        yield postgres


@pytest.fixture(scope="session")
def shared_hearth(postgres):
    with Hearth(postgres.new_database()) as hearth:
        yield hearth


@pytest.fixture(scope="session")
def hearth_for_stopped_clock(postgres):
    with Hearth(postgres.new_database()) as hearth:
        yield hearth


@pytest.fixture(scope="session")
def clock(hearth_for_stopped_clock):
    """A test that asks for this gets a `hearth` whose clock moves only on `clock.advance`."""
    return StoppedClock(hearth_for_stopped_clock.database_url)


@pytest.fixture
def hearth(request):
    """The Hearth that most tests share. A traceback in its log fails the test that caused it."""
    hearth = request.getfixturevalue("hearth_for_stopped_clock" if "clock" in request.fixturenames else "shared_hearth")
    yield hearth
    hearth.check_log()


@pytest.fixture
def launch(postgres):
    """Starts a Hearth of the test's own, by default on a new database: `launch(HEARTH_SIGNUP="closed")`."""
    with ExitStack() as running:

        def launch(database_url=None, **settings):
            return running.enter_context(Hearth(database_url or postgres.new_database(), **settings))

        yield launch


@pytest.fixture
async def world(hearth):
    async with open_world(hearth) as world:
        yield world
