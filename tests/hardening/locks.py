from contextlib import asynccontextmanager

import asyncpg
import pytest
import trio

from testbed.postgres import sql
from tests.harness.world import eventually


@asynccontextmanager
async def locked(url, lock):
    """Hold a server's lock, as a stuck process would."""
    holders = "select pid from pg_locks where locktype = 'advisory' and granted and objid = ($1::bigint % 4294967296)"

    async def is_held():
        return sql(url, holders, lock)

    def hold():
        with pytest.raises(asyncpg.QueryCanceledError):
            sql(url, "select pg_advisory_xact_lock($1), pg_sleep(60)", lock)

    async with trio.open_nursery() as nursery:
        nursery.start_soon(trio.to_thread.run_sync, hold)
        [(pid,)] = await eventually(is_held)
        try:
            yield
        finally:
            sql(url, "select pg_cancel_backend($1)", pid)
