"""Hearth and its own Postgres on a small disk: a tmpfs in a private mount namespace, which takes root on Linux."""

import random
import shutil
import subprocess
from base64 import b64encode
from pathlib import Path

import pytest

from testbed.launcher import Hearth
from testbed.things import each
from tests.harness.commands import command
from tests.harness.world import open_world


@pytest.fixture
def small_disk(tmp_path):
    """Yields the command that runs another in the namespace, where `tmp_path / "disk"` is the disk."""
    (disk := tmp_path / "disk").mkdir()
    if not (shutil.which("unshare") and shutil.which("nsenter")):
        pytest.skip("needs Linux's mount namespaces")
    holding = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs -o size=170m tmpfs "$0" && echo && read _', disk]
    with subprocess.Popen(holding, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("may not mount a tmpfs")
        yield ["nsenter", f"--target={holder.pid}", "--mount", f"--wd={Path.cwd()}"]


async def test_a_flood_of_text_is_refused_before_the_disk_is_full(small_disk, tmp_path):
    data, noise = tmp_path / "disk/data", random.Random(1)
    with Hearth(None, wrapper=small_disk, HEARTH_DATA_DIR=data) as hearth:
        assert f"created a new, empty Hearth in the data folder {data}" in hearth.log
        async with open_world(hearth) as world:
            ana = await world.person("ana")
            general = (await ana.new_server()).general
            first, socket = await ana.send(general, "first"), await ana.connect()
            for _ in range(200):
                acks = await socket.send_all(general, [b64encode(noise.randbytes(1500)).decode() for _ in range(100)])
                if set(each(acks, "status")) != {201}:
                    break
            assert (acks[-1].status, acks[-1].code) == (503, "disk_full")
            assert len(await ana.history(general)) == 50
            await ana.delete(first)
            await world.visitor.get("/health", 200)
        command("backup", tmp_path / "disk/backup.zip", wrapper=small_disk, HEARTH_DATA_DIR=data)
        doctor = command("doctor", status=1, wrapper=small_disk, HEARTH_DATA_DIR=data).stdout
        assert [line.split()[1] for line in doctor.splitlines() if line.startswith("FAULT")] == ["Disk"]
        assert hearth.health() == 200
        assert '"process": "postgres"' not in hearth.log
