"""Backups and restores that are cut short, and what `hearth serve` does afterwards."""

import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from testbed.launcher import PATIENCE, wait_until
from testbed.postgres import sql
from tests.backup.test_backups import backup, content  # noqa: F401 - a fixture
from tests.harness.commands import HEARTH, command, refusal
from tests.harness.processes import environment


@contextmanager
def started(*arguments, **settings):
    with subprocess.Popen([*HEARTH, *arguments], env=environment(**settings), stderr=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


def test_after_a_killed_restore_hearth_refuses_to_start_until_it_is_repeated(backup, tmp_path):  # noqa: F811
    folder = {"HEARTH_DATA_DIR": tmp_path / "data"}
    with started("restore", backup, **folder) as restore:
        assert restore.stderr.readline() == b"Checking the file\n"
    assert "run `hearth restore` again" in refusal("serve", **folder)
    with started("restore", backup, **folder) as restore:
        assert b"Copying\n" in restore.stderr
    assert "run `hearth restore` again" in refusal("serve", **folder)
    command("restore", backup, **folder)
    command("issue-token", "dice", **folder)


def test_a_new_hearth_says_so_and_can_be_restored_into_once_it_is_stopped(backup, launch):  # noqa: F811
    hearth = launch()
    assert hearth.log.count("created a new, empty Hearth in the database at DATABASE_URL") == 1
    storage = {"DATABASE_URL": hearth.database_url}
    assert "stop it" in refusal("restore", backup, **storage)
    hearth.stop()
    sql(hearth.database_url, "create table theirs as select 1")
    assert "is in use" in refusal("restore", backup, **storage)
    sql(hearth.database_url, "drop table theirs")
    command("restore", backup, **storage)
    assert len(content(hearth.database_url)["accounts"]) == 1
    assert "is in use" in refusal("restore", backup, **storage)


@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGQUIT, signal.SIGKILL])
def test_a_backup_that_is_ended_leaves_no_file(hearth, tmp_path, ending):
    waiting = "select from pg_stat_activity where query like '%pg_table_size%' and wait_event_type = 'Lock'"
    holding = "do $$ begin lock purges; perform pg_sleep(60); end $$"
    url = hearth.database_url
    with ThreadPoolExecutor(1) as thread:
        thread.submit(sql, url, holding)
        try:
            wait_until(lambda: sql(url, "select from pg_stat_activity where wait_event = 'PgSleep'"), "the lock")
            with started("backup", tmp_path / "file", DATABASE_URL=url) as process:
                wait_until(lambda: sql(url, waiting), "the backup to wait")
                assert list(tmp_path.iterdir())
                process.send_signal(ending)
                assert process.wait(PATIENCE) == (-ending if ending == signal.SIGKILL else 1)
        finally:
            sql(url, "select pg_cancel_backend(pid) from pg_stat_activity where query = $1", holding)
    wait_until(lambda: not list(tmp_path.iterdir()) and not sql(url, waiting), "the partial file to go")
