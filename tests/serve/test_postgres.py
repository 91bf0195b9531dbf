import os
import pwd
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from hearth.serve.postgres import private_postgres
from hearth.serve.postgres.programs import find_programs
from hearth.serve.postgres.user import PostgresUser
from hearth.settings import CannotStart
from testbed.postgres import sql
from tests.harness.processes import children_of_kind, is_gone

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs to change users")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    with private_postgres(folder) as dsn:
        sql(dsn, "create table kept as select 'yes' as answer")
    return folder


@pytest.fixture
def data_dir(made, tmp_path):
    """A copy, as a restore from a file backup would leave it: under root, with the wrong owner."""
    return shutil.copytree(made, tmp_path / "data")


def assert_opens(data_dir):
    with private_postgres(data_dir) as dsn:
        assert sql(dsn, "select answer from kept")[0][0] == "yes"


def test_it_is_durable_and_private_in_any_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PGPORT", "1")
    tmp_path.chmod(0o700)
    data_dir = tmp_path / "é, 100% odd & deep" / ("x" * 120)
    expected = {"fsync": "on", "synchronous_commit": "on", "server_encoding": "UTF8", "listen_addresses": ""}
    with private_postgres(data_dir) as dsn:
        assert {name: sql(dsn, f"show {name}")[0][0] for name in expected} == expected
    assert (data_dir / "postgres").stat().st_mode & 0o777 == 0o700


def test_a_second_user_of_the_folder_shares_the_running_postgres(data_dir):
    with private_postgres(data_dir) as dsn:
        assert_opens(data_dir)
        assert sql(dsn, "select 1")[0][0] == 1


def test_an_interrupted_set_up_is_done_again(tmp_path):
    (tmp_path / "postgres.unfinished-1" / "base").mkdir(parents=True)
    with private_postgres(tmp_path) as dsn:
        assert sql(dsn, "select 1")[0][0] == 1
    assert [path.name for path in tmp_path.iterdir()] == ["postgres"]


def test_lock_files_that_name_an_unrelated_process_are_stale(data_dir):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as unrelated:
        for name in ("postmaster.pid", ".s.PGSQL.5432.lock"):
            (data_dir / "postgres" / name).write_text(f"{unrelated.pid}\n{data_dir}\n9999999999\n5432\n")
        assert_opens(data_dir)
        assert unrelated.poll() is None


def test_an_orphaned_postgres_is_replaced(data_dir):
    hold = "import pathlib, sys; from hearth.serve.postgres import private_postgres as postgres\n"
    hold += "with postgres(pathlib.Path(sys.argv[1])): print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", hold, data_dir], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        holder = psutil.Process(run.pid)
        [orphan] = children_of_kind(holder, "postgres")
        for process in (*children_of_kind(holder, "last-will"), holder):
            process.kill()
    assert not is_gone(orphan)
    assert_opens(data_dir)
    assert is_gone(orphan)


def test_a_failure_to_start_gives_the_reason(data_dir):
    (data_dir / "postgres" / "postgresql.auto.conf").write_text("work_mem = plenty")
    with pytest.raises(CannotStart, match=r"Postgres could not start .* contains errors\.$"):
        assert_opens(data_dir)


@as_root
def test_it_runs_for_an_ordinary_user(made):
    nobody = pwd.getpwnam("nobody")
    # Imports come first, since that user may not be able to read this Python.
    script = "import os, pathlib, sys; from hearth.serve.postgres import private_postgres as postgres\n"
    script += f"os.setgid({nobody.pw_gid}); os.setuid({nobody.pw_uid})\n"
    script += "with postgres(pathlib.Path(sys.argv[1])): pass"
    # If the only Postgres is in root's cache, that user would otherwise download another.
    path = os.pathsep.join([str(find_programs(PostgresUser(made / "postgres"), None)), *os.get_exec_path()])
    with tempfile.TemporaryDirectory() as home:
        shutil.chown(home, nobody.pw_uid)
        subprocess.run([sys.executable, "-c", script, home], check=True, env=os.environ | {"HOME": home, "PATH": path})
        assert Path(home, "postgres", "PG_VERSION").owner() == "nobody"
