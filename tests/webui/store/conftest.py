import json
import subprocess
from pathlib import Path

import pytest
import trio

from testbed.launcher import PATIENCE

WEBUI = Path(__file__).parents[3] / "webui"


class WebApp:
    """The web app's store, running in Node. See webui/test/driver.ts."""

    def __init__(self, script):
        self._script = script
        self._node = None

    async def ask(self, request):
        self._node = self._node or subprocess.Popen(  # noqa: ASYNC220
            ["node", self._script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        print(json.dumps(request), file=self._node.stdin, flush=True)
        with trio.fail_after(PATIENCE):
            return json.loads(await trio.to_thread.run_sync(self._node.stdout.readline, abandon_on_cancel=True))

    async def across(self, action, viewers, queries):
        """For each viewer: the snapshots `before` the action and `fresh` after it, and the store's `outcomes`."""
        try:
            await self.ask({"viewers": viewers, "queries": queries})
            await action()
            return await self.ask("done")
        except BaseException:
            self.stop()
            raise

    def stop(self):
        if node := self._node:
            self._node = None
            with node:
                node.kill()


@pytest.fixture(scope="package")
def web_app():
    # The bundle goes inside node_modules, so that Node finds the packages that it imports.
    folder = WEBUI / "node_modules/.cache/driver"
    build = ["npx", "vite", "build", "--ssr", "test/driver.ts", "--outDir", folder, "--logLevel", "error"]
    subprocess.run(build, cwd=WEBUI, check=True)
    app = WebApp(folder / "driver.js")
    yield app
    app.stop()
