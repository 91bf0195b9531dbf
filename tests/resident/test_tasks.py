import signal
import sys
import time

import pytest
import trio

from testbed.scripted_model import Gate, use
from testbed.things import each
from tests.client.conftest import environment, until
from tests.harness.proxy import Proxy
from tests.resident.conftest import busy

POST = use("post_message", channel="#general", text="We ship on Friday.")
# Runs the real command, but kills it after a change is made and before its outcome is recorded.
DYING = """
import os, signal
from hearth.cli import main
from hearth.resident.changes import Changes

make = Changes._make
async def make_and_die(*arguments):
    await make(*arguments)
    os.kill(os.getpid(), signal.SIGKILL)
Changes._make = make_and_die
main()
"""


async def test_point_12_its_owner_steers_stops_and_reopens_a_task(sage, model):
    thread, _ = await busy(sage)
    assert "no such task" in await sage.reply(thread, "/stop 1", by=sage.ben)
    model.will(gate := Gate())
    assert await sage.reply(thread, "in French, please") == "Noted for task 1."
    assert each(sage.rows("select * from instructions"), "text")[1:] == ["in French, please"]
    await until(lambda: gate.reached)
    assert await sage.reply(thread, "Stop it, please!") == "Stopped task 1."
    gate.set()
    model.will("Voilà.", "Encore.")
    assert await sage.reply(thread, "/resume") == "Voilà."
    assert await sage.reply(thread, "once more") == "Encore."
    assert model.last.asked[1:] == ["in French, please", "once more"]
    assert each(sage.rows("select * from runs"), "outcome") == ["cut short", "cut short", "answered", "answered"]


async def test_point_12_it_asks_when_two_tasks_could_be_meant(sage, model):
    model.otherwise = POST
    await sage.ask("first job")
    second, _ = await sage.ask("second job")
    thread, question = await sage.ask("stop")
    assert [line[:11] for line in question.splitlines()] == ["Which task?", "#1 (waiting", "#2 (waiting"]
    assert await sage.reply(thread, "/stop 1") == "Stopped task 1."
    model.will("Shorter.")
    assert await sage.reply(thread, "/steer 3 words only") == "Noted for task 2."
    assert (await sage.next_in(second), model.last.asked[-1]) == ("Shorter.", "3 words only")


async def test_point_13_a_restart_pauses_running_tasks_and_misses_no_call(sage, model):
    thread, _ = await busy(sage)
    sage.stop()
    missed = await sage.call("are you back?", by=sage.ben)
    model.will("Back.", "Finished.")
    await sage.start()
    assert "task 1 is paused" in await sage.next_in(thread)
    assert (await sage.next_in(missed), len(model.requests)) == ("Back.", 2)
    assert await sage.reply(thread, "/resume") == "Finished."
    assert model.last.asked == [f"@{sage.account.name} work on it"]


@pytest.mark.parametrize("change", [POST, use("write_note", path="a.md", text="Friday.")], ids=["send", "commit"])
async def test_point_13_a_kill_between_approval_and_outcome_repeats_nothing(sage, model, change):
    model.will(change)
    thread, _ = await sage.ask("announce it")
    sage.stop()
    await sage.ana.send(thread, "/approve")
    command = [sys.executable, "-c", DYING, "agent", "run", sage.folder]
    killed = await trio.run_process(command, env=environment(**sage.environment), check=False)
    assert killed.returncode == -signal.SIGKILL
    await sage.start()
    if change is not POST:
        assert "Wrote a.md" in await sage.next_in(thread)
    assert "paused" in await sage.next_in(thread)
    model.will(change, "Done.")  # The model even asks for it again.
    assert await sage.reply(thread, "/resume") == "Done."
    assert len(await sage.said(sage.general)) + int(sage.git("rev-list", "--all", "--count")) == 1
    assert len(sage.rows("select * from actions")) == 1


async def test_point_13_a_send_that_can_no_longer_be_verified_blocks_the_task(unstarted, model):
    with Proxy(unstarted.world.hearth.port) as proxy:
        grants = [{"account": unstarted.ana.id, "tier": "change", "auto": True}]
        sage = await unstarted.start(proxy.url, grants=grants)
        thread, gate = await busy(sage)
        proxy.drop()
        gate.step = POST
        gate.set()
        await until(lambda: sage.rows("select * from actions where started_at"))
        sage.stop()
    sage.rows(f"update actions set started_at = {time.time() - 2 * 24 * 3600}")
    await sage.start()
    await sage.next_in(thread)
    assert "can't tell whether" in await sage.reply(thread, "/resume")
    assert each(sage.rows("select * from tasks"), "state") == ["blocked"]
    model.will(POST, "Left alone.")
    assert await sage.reply(thread, "/resume") == "Left alone."
    assert await sage.said(sage.general) == []
