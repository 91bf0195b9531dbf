"""Trouble in Postgres gives 503, never a false success, and Hearth recovers from it."""

import os
import subprocess
import tempfile
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil
import pytest
import trio

from hearth.db import statistics
from hearth.db.connection import DbConnection
from hearth.models.errors import Unavailable
from testbed.postgres import sql
from testbed.seeding import Plan
from testbed.things import each
from tests.harness.in_process import on_postgres
from tests.harness.world import eventually


@on_postgres
async def test_a_connection_lost_just_before_the_commit_is_no_success(postgres):
    with closing(await DbConnection.open(postgres.url)) as db, pytest.raises(Unavailable):
        async with db.transaction():
            sql(postgres.url, "select pg_terminate_backend($1)", await db.value("select pg_backend_pid()"))
            while not db._raw.is_closed():  # noqa: ASYNC110
                await trio.sleep(0.01)


@on_postgres
async def test_a_statement_whose_process_has_gone_stops_in_postgres_too(postgres):
    db = await DbConnection.open(postgres.url, statement_seconds=2)
    pid = db._raw.get_server_pid()

    async def has_stopped():
        return not sql(postgres.url, "select from pg_stat_activity where pid = $1", pid)

    # The link goes as soon as the statement has started. As with a kill, asyncpg gets no chance to cancel it.
    db._raw.add_log_listener(lambda *_: db._raw._transport.abort())
    with pytest.raises(Unavailable):
        await db.execute("do $$ begin raise notice 'started'; perform pg_sleep(100); end $$")
    await eventually(has_stopped)


@contextmanager
def small_disk():
    with tempfile.TemporaryDirectory() as folder:
        if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", folder], check=False).returncode:
            pytest.skip("This user can't mount a small disk.")
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


async def test_a_full_disk_gives_503_loses_nothing_and_passes(hearth, ana, ben, general):
    """The messages lie on a disk of their own, which then fills up."""
    url, reader, stored = hearth.database_url, await ben.connect(), []

    async def send():
        answer = await ana.request("POST", general / "messages", json={"body": "w" * 1900})
        stored.extend([answer.json()["id"]] if answer.is_success else [])
        return answer.status_code

    async def is_refused():
        return await send() == 503

    with small_disk() as disk:
        [(backend,)] = sql(url, "select pid from pg_stat_activity where backend_type = 'checkpointer'")
        os.chown(disk, psutil.Process(backend).uids().real, -1)
        sql(url, f"create tablespace small location '{disk}'")
        sql(url, "alter table messages set tablespace small")
        try:
            with suppress(OSError), (disk / "ballast").open("wb", buffering=0) as ballast:
                while ballast.write(bytes(4096)):
                    pass
            await eventually(is_refused)
            assert (await (await ana.connect()).send(general, "w" * 1900)).status == 503
            assert each(await ben.history(general), "id") == stored
            (disk / "ballast").unlink()
            assert await send() == 201
            assert [event.message.id for event in await reader.events()] == stored
        finally:
            sql(url, "alter table messages set tablespace pg_default")
            sql(url, "drop tablespace small")


@on_postgres
async def test_a_plan_made_for_an_empty_table_is_replaced_once_it_fills(seeded):
    async with seeded(Plan()) as pool, pool.connection() as db:

        async def reads_an_index_whole():
            plan = "\n".join(await db.column("explain execute lookup(1)"))
            return "messages_pkey" not in plan

        async def is_mended():
            await statistics.refresh(db)
            return not await reads_an_index_whole()

        await db.execute("alter table messages set (autovacuum_enabled = false)")
        await db.execute("prepare lookup as select * from messages where id = $1")
        await reads_an_index_whole()
        await db.execute("""
            insert into messages (id, server_id, channel_id, agent_traffic, body)
            select n, 1, 2, false, 'x' from generate_series(1, 1000) n
        """)
        assert await reads_an_index_whole()
        await eventually(is_mended)
