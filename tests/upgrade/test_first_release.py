"""What the first release stored opens whole. `make_fixture.py` says what is in it."""

import gzip
import json
from unicodedata import normalize

import pytest
import trio

from testbed.postgres import sql
from tests.faults.machines import Database
from tests.harness.callers import Caller
from tests.harness.commands import command
from tests.harness.world import open_world
from tests.upgrade.make_fixture import DECOMPOSED_PASSWORD, DECOMPOSED_TEXT, FIXTURE, ask

RECORDS = json.loads(gzip.decompress((FIXTURE / "answers.json.gz").read_bytes()))
EPOCH_OF_THE_RELEASE = """
    select left(encode(sha256(convert_to(concat_ws(' ',
        (select system_identifier from pg_control_system()), left(pg_walfile_name(pg_current_wal_lsn()), 8),
        (select oid from pg_database where datname = current_database()), to_regclass('log')::oid
    ), 'UTF8')), 'hex'), 16)
"""


@pytest.fixture(scope="module")
def postgres():
    with Database() as database:
        yield database


def stored_database(postgres):
    url = postgres.new_database()
    postgres.run(
        "psql", "-v", "ON_ERROR_STOP=1", url, input=gzip.decompress((FIXTURE / "database.sql.gz").read_bytes())
    )
    sql(url, "update log set at = now()")  # As if the release had only just been stopped.
    return url


def restored_backup(postgres):
    url = postgres.new_database()
    command("restore", FIXTURE / "backup.zip", DATABASE_URL=url)
    return url


def without_additions(now, then):
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: without_additions(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(without_additions, now, then))
    return now


async def find_old_words(ana, url):
    """They are found at once, and still when the index has them."""
    expected = {"results": await ana.get("/search", q="résumé"), "hasMore": False}
    assert await ana.get("/search/words", q="RESUM") == expected
    indexed = "select from word_segments where $1 between first_id and last_id and home_id = $2"
    message = expected["results"][0].message
    while not sql(url, indexed, message.id, message.serverId or message.conversationId):  # noqa: ASYNC110
        await trio.sleep(0.05)
    assert await ana.get("/search/words", q="RESUM") == expected


@pytest.mark.parametrize("storage", [stored_database, restored_backup])
async def test_every_account_gets_the_answers_that_the_release_gave(postgres, launch, storage):
    url = storage(postgres)
    epoch = sql(url, EPOCH_OF_THE_RELEASE)[0][0]
    async with open_world(launch(url)) as world:
        for record in RECORDS:
            request = record["method"], record["path"], record["body"]
            now, then = (await ask(Caller(world, record["headers"]), *request))["answer"], record["answer"]
            if then["status"] >= 400:
                assert now["status"] == then["status"], request
            else:
                assert without_additions(now, then) == then, request

        ana = await world.sign_in("ana")
        await world.sign_in("cyd", normalize("NFC", DECOMPOSED_PASSWORD))
        assert await ana.search("résumé") == [DECOMPOSED_TEXT]
        await find_old_words(ana, url)
        if storage is stored_database:
            socket = await ana.connect(since=0, epoch=epoch)
            assert not socket.resynced
            assert len(socket.replayed) == socket.ready.lastSeq > 0
