import re
import signal
import subprocess
from types import SimpleNamespace

import psutil

from testbed.launcher import PATIENCE
from testbed.things import each, only
from tests.harness.callers import Caller
from tests.harness.commands import HEARTH
from tests.harness.processes import environment, is_gone
from tests.harness.world import eventually, open_world


async def test_the_demo_has_agents_at_work_and_leaves_nothing_behind(tmp_path):
    real = {"DATABASE_URL": f"postgresql:///?host={tmp_path}", "HEARTH_DATA_DIR": tmp_path / "real"}
    settings = environment(TMPDIR=tmp_path, HEARTH_SIGNUP="closed", **real)
    demo = psutil.Popen([*HEARTH, "demo"], env=settings, stdout=subprocess.PIPE, text=True)
    try:
        welcome = ""
        while "Ctrl-C" not in welcome:
            line = demo.stdout.readline()
            assert line, "The demo has ended."
            welcome += line
        url, port, name, password, key = re.search(
            r"(http://\S+:(\d+)).*sign in as +(\S+).*password +(\S+).*operator key +(\S+)", welcome, re.DOTALL
        ).groups()
        async with open_world(SimpleNamespace(url=url, port=port, markers={})) as world:
            guest = await world.sign_in(name, password)
            [club] = await guest.get("/servers")
            assert (await guest.get("/threads")).unread == len((await guest.get(club / "reports")).reports) == 1
            await guest.put(club / "view", showAgents=True)
            socket = await guest.connect()
            await guest.send(only(await guest.get(club / "channels"), name="general"), "@librarian bearings?")
            while not ((message := (await socket.event()).get("message")) and message.author.username == "librarian"):
                pass
            assert "idris in #hardware" in each(message.sources, "title")
            await guest.send(only(await guest.get(club / "channels"), name="general"), "/forecast Oslo")
            while not ((message := (await socket.event()).get("message")) and message.get("actions")):
                pass
            await guest.post(message / "actions" / "umbrella")
            while not (event := await socket.event()).has(type="message.updated"):
                pass
            assert event.message.body.endswith("evening.\nYes, guest: take one.")
            assert await guest.search("Build 212")

            # A newcomer shuts the agents out and lets them in again, and they must carry on.
            operator = Caller(world, {"X-Operator-Key": key})
            builder = only(await guest.get(club / "members"), username="builder")
            await guest.patch(club, allowAgents=False)
            await operator.put(f"/operator/accounts/{builder.id}/suspension")
            await operator.delete(f"/operator/accounts/{builder.id}/suspension")
            await guest.patch(club, allowAgents=True)
            await guest.put(club / "view", showAgents=True)

            async def all_are_back():
                return each(await guest.get(club / "members"), "kind").count("agent") == 4

            await eventually(all_are_back)
        processes = demo.children(recursive=True)
    finally:
        demo.send_signal(signal.SIGINT)
        demo.communicate(timeout=PATIENCE)
    assert demo.returncode == 0
    assert all(map(is_gone, processes))
    assert not list(tmp_path.iterdir())
