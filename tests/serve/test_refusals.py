import socket

import pytest

from hearth.serve.postgres import claim
from testbed.postgres import sql
from tests.harness.commands import refusal


def test_a_data_folder_in_use(tmp_path):
    with claim(tmp_path):
        assert f"already using {tmp_path}" in refusal("serve", HEARTH_DATA_DIR=tmp_path)


def test_a_data_folder_that_is_a_file(tmp_path):
    (tmp_path / "notes").touch()
    assert "not a folder" in refusal("serve", HEARTH_DATA_DIR=tmp_path / "notes")


def test_someone_elses_postgres_folder_is_left_alone(tmp_path):
    (tmp_path / "postgres").mkdir()
    (tmp_path / "postgres" / "notes").write_text("mine")
    assert "not a Postgres data folder" in refusal("serve", HEARTH_DATA_DIR=tmp_path)
    assert (tmp_path / "postgres" / "notes").read_text() == "mine"


def test_a_port_in_use(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is already in use" in refusal("serve", PORT=port, HEARTH_DATA_DIR=tmp_path)


def test_an_unreachable_database():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        sentence = refusal("serve", DATABASE_URL=f"postgresql://ada:secret@127.0.0.1:{deaf.getsockname()[1]}/chat")
    assert "can't reach the database" in sentence
    assert "secret" not in sentence


@pytest.mark.parametrize("command", ["serve", "gateway"])
def test_a_newer_database(postgres, tmp_path, command):
    dsn = postgres.new_database()
    sql(dsn, "create table migrations as select 9999 as number")
    assert "newer Hearth" in refusal(command, DATABASE_URL=dsn, HEARTH_DATA_DIR=tmp_path)


@pytest.mark.parametrize(
    ("variable", "value"),
    [("PORT", "http"), ("HEARTH_OPERATOR_KEY", "short"), ("HEARTH_SIGNUP", "maybe"), ("DATABASE_URL", "mysql://")],
)
def test_a_bad_setting_is_named(tmp_path, variable, value):
    assert variable in refusal("serve", HEARTH_DATA_DIR=tmp_path, **{variable: value})


def test_one_process_type_needs_a_database():
    assert "Set DATABASE_URL" in refusal("fanout")
