import json
import resource
import stat
import struct
from functools import partial
from itertools import chain, repeat
from zipfile import ZipFile

import pytest
import trio
import trio.testing

from hearth.db import bridge
from hearth.db.connection import DbConnection
from hearth.db.migrate import migration_files
from hearth.models.errors import Unavailable
from testbed.postgres import sql
from testbed.things import each, only
from tests.harness.commands import command, refusal
from tests.harness.world import open_world

FAR_AHEAD = 2**52


def content(database_url):
    """Every row of every lasting table, and the schema's indexes and constraints."""
    tables = sql(
        database_url,
        "select relname from pg_class where relnamespace = 'public'::regnamespace "
        "and relkind = 'r' and relpersistence = 'p' and relname <> 'migrations'",
    )
    queries = {name: f"select t::text from {name} t" for (name,) in tables}
    queries["indexes"] = "select indexdef from pg_indexes where schemaname = 'public'"
    queries["keys"] = """select conname || pg_get_constraintdef(oid) from pg_constraint
                         where connamespace = 'public'::regnamespace and contype <> 'n'"""
    return {name: sorted(row[0] for row in sql(database_url, query)) for name, query in queries.items()}


def altered(backup, path, **changes):
    with ZipFile(backup) as source, ZipFile(path, "w") as copy:
        for name in source.namelist():
            data = source.read(name)
            copy.writestr(name, json.dumps(json.loads(data) | changes) if name == "hearth.json" else data)
    return path


@pytest.fixture(scope="module")
def backup(postgres, tmp_path_factory):
    url, file = postgres.new_database(), tmp_path_factory.mktemp("backups") / "whole"
    command("create-agent", "dice", DATABASE_URL=url)
    command("backup", file, DATABASE_URL=url)
    return file


async def test_a_backup_under_load_restores_one_moment_and_old_clients_resync(launch, tmp_path):
    hearth, file = launch(), tmp_path / "backup"
    sql(hearth.database_url, f"select setval('last_id', {FAR_AHEAD})")  # As if the next host's clock were behind.
    async with open_world(hearth) as world:
        ana, ben = await world.person("ana"), await world.person("ben")
        general = (await ana.new_server(ben)).general
        first = await ana.send(general, f"@{ben.name} tab\t, line\n, backslash \\N and 🎉")
        await ben.react(first)
        sender, old, sent = await ana.connect(), await ben.connect(), [first.id]
        await old.close()

        async def keep_sending():
            while True:
                sent.append((await sender.send(general, "load")).messageId)

        async with trio.open_nursery() as nursery:
            nursery.start_soon(keep_sending)
            await trio.to_thread.run_sync(partial(command, "backup", file, DATABASE_URL=hearth.database_url))
            nursery.cancel_scope.cancel()
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        original = await ben.whole_history(general)

        command("restore", file, HEARTH_DATA_DIR=tmp_path / "data")
        hearth.restart(DATABASE_URL=None, HEARTH_DATA_DIR=tmp_path / "data")
        restored = await ben.whole_history(general)
        assert 1 < len(restored) < len(sent)
        assert restored == original[: len(restored)]
        assert await ben.inbox() == [first.body]
        new = await ben.connect(since=old.seq, epoch=old.ready.epoch)
        assert (new.resynced, new.replayed) == (True, [])
        # Counters and messages are in different tables, so they agree only if the backup was of one moment.
        assert new.seq - old.seq == len(restored) - 1
        live = await ana.send(general)
        assert live.id > max(each(restored, "id")) > FAR_AHEAD
        assert only(await new.events()).message == live


async def test_a_round_trip_through_a_stopped_private_postgres_changes_no_row(launch, postgres, tmp_path):
    hearth, copy = launch(), postgres.new_database()
    async with open_world(hearth) as world:
        ana, ben = await world.person("ana"), await world.person("ben")
        lab = await ana.new_server(ben, await world.agent())
        role = await ana.new_role(lab, "Wächter", "banMembers", holders=[ben])
        await ana.put(lab.general / "overrides" / role, send="deny")
        message = await ben.send(await ana.new_private_channel(lab, ben), f"@{ana.name} 日本語", nonce="n")
        await ana.react(await ana.send(message))
        await ben.patch(message, body="edited")
        await ana.send(await ana.converse(ben))
    hearth.stop()
    command("backup", tmp_path / "there", DATABASE_URL=hearth.database_url)
    command("restore", tmp_path / "there", HEARTH_DATA_DIR=tmp_path / "data")
    command("backup", tmp_path / "back", HEARTH_DATA_DIR=tmp_path / "data")
    command("restore", tmp_path / "back", DATABASE_URL=copy)
    assert len(content(copy)["messages"]) == 3
    assert content(copy) == content(hearth.database_url)


def test_an_older_schema_is_restored_and_then_migrated(postgres, tmp_path):
    old, new = postgres.new_database(), postgres.new_database()
    for statement in (
        f"do $old$ begin execute $sql${migration_files()[1].read_text()}$sql$; end $old$",
        "create table migrations as select 1 as number",
        "insert into streams values (7, 42), (8, 1)",
        "insert into subscriptions values (1, 7, 0, 0)",  # A later migration drops stream 8, which has no subscriber.
    ):
        sql(old, statement)
    command("backup", tmp_path / "old", DATABASE_URL=old)
    command("restore", tmp_path / "old", DATABASE_URL=new)
    assert (content(new)["streams"], content(new)["accounts"]) == (["(7,42)"], [])
    assert sql(new, "select max(number) from migrations")[0][0] == max(migration_files())


def test_a_file_that_will_not_do_changes_nothing(backup, tmp_path):
    whole, file = backup.read_bytes(), tmp_path / "file"
    refused = partial(refusal, "restore", HEARTH_DATA_DIR=tmp_path / "data")
    with ZipFile(backup) as archive:
        inside = archive.getinfo("tables/credentials.copy").header_offset + 100
    for data in (whole[: len(whole) // 2], whole[:inside] + b"damage" + whole[inside + 6 :], b"PGDMP"):
        file.write_bytes(data)
        assert refused(file) == f"{file} is not a Hearth backup, or is cut short or damaged."
    assert "newer Hearth" in refused(altered(backup, file, migration=max(migration_files()) + 1))
    assert list(tmp_path.iterdir()) == [file]


def test_storage_that_is_in_use_is_left_alone(backup, postgres):
    url = postgres.new_database()
    sql(url, "create table theirs as select 1")
    assert "needs empty storage" in refusal("restore", backup, DATABASE_URL=url)
    assert content(url) == {"theirs": ["(1)"], "indexes": [], "keys": []}


def test_a_restore_that_fails_midway_leaves_the_storage_empty(backup, postgres, tmp_path):
    url = postgres.new_database()
    assert "table accounts" in refusal("restore", altered(backup, tmp_path / "odd", tables={}), DATABASE_URL=url)
    assert content(url) == {"indexes": [], "keys": []}
    assert "run `hearth restore` again" in refusal("serve", DATABASE_URL=url)


def test_copying_in_gives_up_when_the_connection_ends_while_it_waits_to_write(postgres):
    url = postgres.new_database()

    async def copy():
        db = await DbConnection.open(url, statement_seconds=None)
        await db.execute("begin; create table slow (bytes bytea check (pg_sleep(5) is not null))")
        row = struct.pack("!hi", 1, 2**20) + bytes(2**20)
        async with trio.open_nursery() as nursery:

            async def hang_up():
                await trio.testing.wait_all_tasks_blocked(0.2)
                db.close()

            nursery.start_soon(hang_up)
            with pytest.raises(Unavailable):
                await db.copy_in("slow", ["bytes"], chain([b"PGCOPY\n\xff\r\n\0" + bytes(8)], repeat(row, 100)))

    bridge.run(copy)


def test_a_backup_that_fails_leaves_no_file_and_replaces_none(hearth, backup, tmp_path):
    refused = partial(refusal, "backup", DATABASE_URL=hearth.database_url)
    full_disk = {"preexec_fn": partial(resource.setrlimit, resource.RLIMIT_FSIZE, (2000, 2000))}
    assert "file too large" in refused(tmp_path / "backup", options=full_disk)
    assert not list(tmp_path.iterdir())
    assert "exists already" in refused(backup)
