"""Files that were put back call for a resync. Restarts and crashes don't."""

import shutil

import pytest

from hearth.db.migrate import connected
from hearth.fanout import epochs
from testbed.launcher import Hearth
from testbed.postgres import sql
from tests.faults.machines import Database
from tests.harness.in_process import on_postgres
from tests.harness.processes import frozen
from tests.harness.world import open_world


@pytest.fixture
def database():
    with Database() as database:
        yield database


def copy_of(database, path):
    """While Postgres runs, this is what a disk snapshot holds."""
    with frozen(database.processes() if (database.folder / "postmaster.pid").exists() else []):
        return shutil.copytree(database.folder, path, ignore=shutil.ignore_patterns(".s.PGSQL.*"))


def put_back(copy, database):
    database.stop()
    shutil.rmtree(database.folder)
    shutil.copytree(copy, database.folder)
    database.start()


async def resume(caller, since, epoch):
    """What is replayed, or None for a resync."""
    socket = await caller.connect(since=since, epoch=epoch)
    await socket.close()
    return None if socket.resynced else [event.message.body for event in socket.replayed]


async def test_restarts_replay_for_a_client_that_keeps_its_first_epoch_but_a_copy_put_back_does_not(database, tmp_path):
    with Hearth(database.url) as hearth:
        async with open_world(hearth) as world:
            ana, ben = await world.person("ana"), await world.person("ben")
            general = (await ana.new_server(ben)).general
            first = (await ben.connect()).ready
            seq = first.lastSeq
            for end, body in ((database.crash, "after a crash"), (database.stop, "after a stop")):
                hearth.stop()
                end()
                if end == database.stop:
                    copy = copy_of(database, tmp_path / "copy")
                database.start()
                hearth.start()
                await ana.send(general, body)
                assert await resume(ben, seq, first.epoch) == [body]
                seq += 1
            latest = (await ben.connect()).ready

            hearth.stop()
            put_back(copy, database)
            hearth.start()
            await ana.fill(general, ["one", "two"])
            assert await resume(ben, seq, latest.epoch) is None
            assert await resume(ben, seq, first.epoch) is None
            assert await resume(ben, seq - 1, first.epoch) == ["one", "two"]


async def test_a_snapshot_of_a_running_database_is_noticed_also_by_a_hearth_that_kept_running(database, tmp_path):
    with Hearth(database.url) as hearth:
        async with open_world(hearth) as world:
            ana, ben = await world.person("ana"), await world.person("ben")
            general = (await ana.new_server(ben)).general
            snapshot = copy_of(database, tmp_path / "snapshot")
            await ana.send(general, "lost")
            ahead = (await ben.connect()).ready

            hearth.stop()
            put_back(snapshot, database)
            hearth.start()
            snapshot = copy_of(database, tmp_path / "another")
            await ana.send(general, "also lost")
            assert await resume(ben, ahead.lastSeq, ahead.epoch) is None

            live = await ben.connect()
            with frozen([hearth.gateway()]):  # So the log has grown past the gateway's position before it looks.
                put_back(snapshot, database)
                for body in ("one", "two"):
                    await ana.send(general, body)
            assert (await live.closed(), live.unread) == (1012, [])
            hearth.wait_healthy()
            assert await resume(ben, live.seq, live.ready.epoch) is None


async def test_a_socket_that_outlasts_a_restart_of_postgres_can_resume(database):
    with Hearth(database.url) as hearth:
        async with open_world(hearth) as world:
            ana = await world.person("ana")
            general = (await ana.new_server()).general
            socket = await ana.connect()
            database.crash()
            database.start()
            hearth.wait_healthy()
            await ana.send(general, "live")
            await socket.event()
            await ana.send(general, "missed")
            assert await resume(ana, socket.seq, socket.ready.epoch) == ["missed"]


@on_postgres
async def test_only_the_latest_epochs_are_kept(launch):
    hearth = launch()

    async def restart_often():
        hearth.stop()
        async with connected(hearth.database_url, "test") as db:
            for _ in range(epochs.KEPT // 2 + 1):
                await db.execute("update epochs set started = started - interval '1 day'")
                await epochs.begin(db)
        hearth.start()

    async with open_world(hearth) as world:
        ana = await world.person("ana")
        await ana.new_server()
        idle, other = (await ana.connect()).ready, await ana.other_browser()
        await restart_often()
        assert await resume(ana, idle.lastSeq, idle.epoch) == []
        await restart_often()
        assert await resume(ana, idle.lastSeq, idle.epoch) == []
        assert await resume(other, idle.lastSeq, idle.epoch) is None
    counts = "select (select count(*) from epochs), (select count(*) from epoch_ends)"
    assert tuple(sql(hearth.database_url, counts)[0]) == (epochs.KEPT, 1)
