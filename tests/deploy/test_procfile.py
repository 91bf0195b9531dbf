import os
import subprocess
import sys
from pathlib import Path

import trio

from testbed.launcher import PATIENCE, Hearth
from tests.harness.processes import environment, wait_gone
from tests.harness.world import open_world, together
from tooling.steps import ROOT


class UnderHoncho(Hearth):
    def start(self):
        settings = {"PORT": self.port, "DATABASE_URL": self.database_url, "HEARTH_RUN_DIR": self._folder.name}
        path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
        with self._stdout.open("a") as stdout, self._stderr.open("a") as stderr:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "honcho", "--env", os.devnull, "start"],
                cwd=ROOT,
                env=environment(PATH=path, **settings, **self.settings),
                stdout=stdout,
                stderr=stderr,
            )
        self.wait_healthy()

    def stop(self):
        """honcho's shells may exit first, and then nobody reaps Hearth's processes."""
        if self._process.poll() is None:
            processes = self._children()
            self._process.terminate()
            self._process.wait(PATIENCE)
            wait_gone(processes)


async def test_the_procfile_runs_under_honcho(postgres):
    with UnderHoncho(postgres.new_database()) as hearth:
        async with open_world(hearth) as world:
            ana, ben = await world.person("ana"), await world.person("ben")
            general = (await ana.new_server(ben)).general
            socket = await ben.connect()
            message = await ana.send(general)
            assert (await socket.event()).message == message
            _, code = await together(trio.to_thread.run_sync(hearth.stop), socket.closed())
            assert code == 1012
