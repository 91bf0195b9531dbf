import os
import re
import socket

from hearth.doctor import machine
from hearth.settings import Settings
from testbed.launcher import wait_until
from testbed.postgres import sql
from tests.harness.commands import command, refusal


def findings(**options):
    lines = [re.split(" {2,}", line) for line in command("doctor", **options).stdout.splitlines()]
    return {subject: f"{verdict} {text}" for verdict, subject, text in lines}


def test_a_healthy_hearth(hearth):
    found = findings(DATABASE_URL=hearth.database_url, PORT=hearth.port, HEARTH_SINGUP="open")
    assert found["Port"] == f"ok Hearth is healthy at {hearth.url}."
    assert all(found[subject].startswith("ok") for subject in ("Database", "Durability", "Migrations", "Web app"))
    assert found["Settings"].endswith("did you mean HEARTH_SIGNUP?")


def test_each_fault_says_what_to_do(postgres):
    url = postgres.new_database()
    sql(url, f"alter database {sql(url, 'select current_database()')[0][0]} set synchronous_commit = off")
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        settings = {"PORT": taken.getsockname()[1], "HEARTH_PUBLIC_URL": "https://localhost/chat"}
        found = findings(status=1, DATABASE_URL=url, HEARTH_SIGNUP="closed", **settings)
    assert re.match("FAULT .* turn on synchronous_commit", found["Durability"])
    assert re.match("FAULT .* already in use", found["Port"])
    assert re.match("FAULT .* take /chat off", found["Public URL"])
    assert re.match("note .* create-person", found["Sign-up"])
    assert not sql(url, "select from pg_tables where schemaname = 'public'")


def test_before_the_first_start_it_makes_nothing(tmp_path):
    assert findings(HEARTH_DATA_DIR=tmp_path / "data")["Database"].startswith("note There is none yet")
    assert not list(tmp_path.iterdir())


def test_the_connections_of_all_running_nodes_are_counted(launch):
    one_each = {"HEARTH_API_WORKERS": 1, "HEARTH_GATEWAYS": 1}
    node = launch(**one_each)
    url, settings = node.database_url, {"DATABASE_URL": node.database_url, "PORT": node.port, **one_each}
    sql(url, f"alter database {sql(url, 'select current_database()')[0][0]} connection limit 50")
    assert findings(**settings)["Connections"] == "ok Hearth opens up to 38, and Postgres has room for 48."
    launch(url, **one_each)
    wait_until(lambda: len(sql(url, "select from processes")) == 6, "both nodes' reports")
    assert re.match("FAULT .* 76 connections.* raise max_connections", findings(status=1, **settings)["Connections"])


def test_a_watched_folder_must_exist(hearth, tmp_path):
    settings = {"DATABASE_URL": hearth.database_url, "HEARTH_DISK_FOLDER": tmp_path / "typo"}
    sentence = refusal("serve", PORT=0, **settings)
    assert sentence.endswith("typo: no such file or directory.")
    assert "HEARTH_DISK_FOLDER" in findings(status=1, PORT=hearth.port, **settings)["Disk"]


def test_a_watched_folder_may_be_another_users(monkeypatch, tmp_path):
    monkeypatch.setattr(os, "access", lambda _, mode: mode != os.W_OK)
    assert "GB is free" in str(machine.disk(tmp_path, Settings(disk_folder=tmp_path), None))
