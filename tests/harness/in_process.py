"""Runs the core in the test's own process, on a database that `testbed.seeding` has filled."""

from contextlib import asynccontextmanager, closing

import pytest
import trio
import uvloop

from hearth.core.access import transactions
from hearth.core.access.viewer import authenticate, digest_of
from hearth.core.writes.batcher import Batcher
from hearth.core.writes.jobs import Job
from hearth.db import bridge
from hearth.db.migrate import migrate
from hearth.db.pool import Pool
from hearth.models.requests import Unchecked
from hearth.runtime.tasks import shielded_nursery
from hearth.settings import Settings
from testbed.seeding import seed_hearth

on_postgres = pytest.mark.trio(run=bridge.run)


@pytest.fixture
def seeded(postgres):
    """`async with seeded(plan) as pool`."""

    @asynccontextmanager
    async def seeded(plan):
        dsn = postgres.new_database()
        await migrate(dsn)
        await trio.to_thread.run_sync(uvloop.run, seed_hearth(dsn, plan))
        with closing(Pool(dsn, 8)) as pool:
            yield pool

    return seeded


def given(model, **fields):
    return Unchecked(model, lambda: fields)


async def viewer_of(pool, user):
    async with pool.connection() as db:
        return await authenticate(db, digest_of(user.kind, user.secret))


async def act(pool, user, action, *args):
    async with transactions.change(pool, await viewer_of(pool, user)) as change:
        return await action(change, *args)


async def read(pool, user, action, *args):
    async with transactions.snapshot(pool, digest_of(user.kind, user.secret)) as snapshot:
        return await action(snapshot, *args)


async def value(pool, sql, *args):
    async with pool.connection() as db:
        return await db.value(sql, *args)


async def finish(pool, step):
    """Repeat a background chore until it has no more to do."""
    async with pool.connection() as db:
        while await step(db):
            pass


@asynccontextmanager
async def batching(pool, **settings):
    batcher = Batcher(pool.dsn, Settings(**settings))
    async with shielded_nursery() as nursery:
        nursery.start_soon(batcher.run)
        yield batcher


async def write(pool, user, action, target, request=None, **settings):
    """Run one job, and return its outcome."""
    answers, answered = trio.open_memory_channel(1)
    async with batching(pool, **settings) as batcher:
        batcher.submit(Job(action, await viewer_of(pool, user), target, request, answers.send_nowait))
        return await answered.receive()
