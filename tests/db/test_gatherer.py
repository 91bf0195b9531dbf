import trio

from hearth.db import bridge
from hearth.db.gatherer import CONNECTIONS, MAX_GATHERED, Gatherer
from testbed.seeding import Plan
from tests.harness.in_process import on_postgres
from tests.harness.world import together

ECHO = "select $1::integer"


@on_postgres
async def test_callers_share_round_trips_and_each_gets_its_own_row(seeded, monkeypatch):
    trips, cross = [], bridge.call
    async with seeded(Plan()) as pool:
        gatherer = Gatherer(pool)
        await together(*[gatherer.one(ECHO, 0) for _ in range(CONNECTIONS * MAX_GATHERED)])  # Opens the connections.
        monkeypatch.setattr(bridge, "call", lambda coroutine: trips.append(coroutine) or cross(coroutine))
        rows = await together(*[gatherer.one(ECHO, n) for n in range(10 * MAX_GATHERED)])
        assert [row[0] for row in rows] == list(range(10 * MAX_GATHERED))
        assert len(trips) == CONNECTIONS + 10
        gatherer.close()


@on_postgres
async def test_a_caller_who_leaves_strands_nobody(seeded):
    answers = []

    async def ask(n, scope):
        with scope:
            answers.append((await gatherer.one(ECHO, n))[0])

    async with seeded(Plan()) as pool:
        gatherer, scopes = Gatherer(pool), [trio.CancelScope() for _ in range(10)]
        async with trio.open_nursery() as nursery:
            for n, scope in enumerate(scopes):
                nursery.start_soon(ask, n, scope)
                await trio.lowlevel.checkpoint()
            for scope in scopes[:-1]:
                scope.cancel()
        assert 9 in answers
        gatherer.close()


@on_postgres
async def test_callers_who_wait_for_a_connection_can_be_cancelled(seeded):
    """Otherwise a process that is stopping would wait for every group's turn on a Postgres that has frozen."""
    async with seeded(Plan()) as pool, trio.open_nursery() as nursery:
        gatherer, finished = Gatherer(pool), []

        async def occupy():
            finished.append(await gatherer.one("select pg_sleep(2)"))

        for _ in range(CONNECTIONS):
            nursery.start_soon(occupy)
            await trio.sleep(0.3)
        with trio.move_on_after(0.05):
            await gatherer.one(ECHO, 0)
        assert not finished
    gatherer.close()
