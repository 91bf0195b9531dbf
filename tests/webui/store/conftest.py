import json
import subprocess

import pytest
import trio

from testbed.launcher import PATIENCE
from testbed.node import bundle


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
    app = WebApp(bundle("driver"))
    yield app
    app.stop()
