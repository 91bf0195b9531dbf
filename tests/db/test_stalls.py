"""A process that stops in the middle of a statement doesn't keep its locks."""

from contextlib import closing

import pytest

from hearth.db import bridge, stalls
from hearth.db.connection import DbConnection
from hearth.log.appending import Appender
from hearth.models.errors import Unavailable
from tests.harness.in_process import on_postgres


@on_postgres
async def test_a_session_that_prepared_a_statement_and_went_silent_is_ended(postgres):
    dsn = postgres.new_database()
    with closing(await DbConnection.open(dsn)) as silent, closing(await DbConnection.open(dsn)) as db:
        await silent.execute("begin; select pg_advisory_xact_lock(7)")
        await bridge.call(silent._raw.prepare("select 1"))
        await stalls.end_stalled(db)
        assert not await db.value("select pg_try_advisory_lock(7)")
        await stalls.end_stalled(db, seconds=0)
        await db.execute("select pg_advisory_lock(7)")


@on_postgres
async def test_a_commit_on_a_lost_connection_is_an_outage_and_not_a_fault(postgres):
    db, appender = await DbConnection.open(postgres.new_database()), Appender()
    appender.post(1, 1, b"{}")
    db.close()
    with pytest.raises(Unavailable):
        await appender.commit(db)
