import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import trio

from hearth.client import Bot, Misconfigured, Resync, Unauthorized
from testbed.launcher import PATIENCE
from tests.client.conftest import environment, run_python, serving, token_of, until
from tests.harness.proxy import Proxy
from tests.harness.world import eventually, open_world

EXAMPLE = Path(__file__).parents[2] / "examples" / "dice.py"


def listening(scene, **options):
    bot, heard = Bot(scene.url, scene.token, **options), []

    @bot.message()
    async def hear(message):
        heard.append(message.body)

    return bot, heard


async def test_it_ignores_itself_and_outlives_a_failing_handler(scene, caplog):
    bot, heard = listening(scene)

    @bot.message("^fail")
    async def fail(message):
        await message.say(f"mentioned: {message.mentions_me}")
        raise ValueError("a bug")

    async with serving(bot):
        await scene.ana.send(scene.general, body := f"fail @{scene.agent.name.upper()}!")
        await until(lambda: "a bug" in caplog.text)
        await scene.ana.send(scene.general, "next")
        await until(lambda: "next" in heard)
    assert heard == [body, "next"]
    assert await scene.agent.bodies(scene.general) == [body, "mentioned: True", "next"]


async def test_places_are_handled_side_by_side_up_to_the_limit_and_each_in_order(scene, tmp_path):
    channels = [await scene.ana.new_channel(scene.server, f"c{n}") for n in range(3)]
    position = tmp_path / "position"
    bot, started, go = Bot(scene.url, scene.token, position=position, concurrency=2), [], trio.Event()

    @bot.message()
    async def slow(message):
        started.append(message.body)
        await go.wait()

    async with serving(bot):
        for channel in channels:
            await scene.ana.fill(channel, [f"{channel.name} {n}" for n in range(3)])
        # Once all nine are queued, only the limit holds the third channel back.
        await until(lambda: len(json.loads(position.read_text())["unfinished"]) == 9 and len(started) >= 2)
        assert started == ["c0 0", "c1 0"]
        go.set()
        await until(lambda: len(started) == 9)
    assert sorted(started, key=lambda body: body[:2]) == sorted(started)


async def test_after_a_crash_only_the_unfinished_runs_again_and_its_reply_is_not_doubled(scene, tmp_path):
    other, runs = await scene.ana.new_channel(scene.server), []

    def make(crashing):
        bot = Bot(scene.url, scene.token, position=tmp_path / "position")

        @bot.message()
        async def answer(message):
            await message.reply(f"worded differently each time: {len(runs)}")
            runs.append(message.body)
            if crashing and message.body == "stuck":
                await trio.sleep_forever()

        return bot

    async with trio.open_nursery() as nursery:
        await nursery.start(make(crashing=True).serve)
        stuck = await scene.ana.send(scene.general, "stuck")
        await until(lambda: runs)
        await scene.ana.send(other, "finished")
        await until(lambda: len(runs) == 2)
        nursery.cancel_scope.cancel()
    await scene.ana.send(scene.general, "while away")
    async with serving(make(crashing=False)):
        await until(lambda: "while away" in runs)
    assert runs == ["stuck", "finished", "stuck", "while away"]
    assert len(await scene.agent.history(stuck)) == 1


async def test_a_resync_reaches_its_handler_and_resets_the_position(scene, tmp_path):
    path, resyncs = tmp_path / "position", []
    path.write_text(json.dumps({"accountId": scene.agent.id, "epoch": "gone", "seq": 10**6, "unfinished": [7]}))
    bot, heard = listening(scene, position=path)

    @bot.on(Resync)
    async def reload(event):
        resyncs.append(event)

    async with serving(bot):
        await scene.ana.send(scene.general, "after")
        await until(lambda: heard)
    saved = json.loads(path.read_text())
    assert (len(resyncs), saved["seq"], saved["unfinished"]) == (1, await scene.agent.seq(), [])


async def test_a_position_file_that_is_not_this_bots_is_refused_and_kept(scene, tmp_path):
    path = tmp_path / "position"
    for content in ("my notes", json.dumps({"accountId": 1, "epoch": "e", "seq": 1, "unfinished": []})):
        path.write_text(content)
        with pytest.raises(Misconfigured, match="position"):
            await listening(scene, position=path)[0].serve()
        assert path.read_text() == content


async def test_a_revoked_token_ends_it(scene):
    extra = await scene.agent.new_token()
    bot = Bot(scene.url, token_of(extra))

    @bot.on_start
    async def revoke():
        await scene.agent.delete(f"/tokens/{extra.token.id}")

    with pytest.raises(Unauthorized), trio.fail_after(PATIENCE):
        await bot.serve()


@contextmanager
def running_example(folder, url, token):
    variables = environment(HEARTH_URL=url, HEARTH_TOKEN=token)
    with subprocess.Popen([sys.executable, EXAMPLE], cwd=folder, env=variables) as process:
        try:
            yield process
        finally:
            process.kill()


async def test_the_example_answers_each_message_once_through_a_restart_a_dead_link_and_a_kill(launch, tmp_path):
    hearth = launch(HEARTH_HEARTBEAT_SECONDS=0.5)
    async with open_world(hearth) as world:
        ana, agent = await world.person("ana"), await world.agent("dice")
        general, calls = (await ana.new_server(agent)).general, []

        async def call():
            calls.append(await ana.send(general, "!roll 20"))

        async def answered():
            await eventually(lambda: agent.history(calls[-1]))

        with Proxy(hearth.port) as proxy:
            with running_example(tmp_path, proxy.url, token_of(agent)):
                await until((tmp_path / "dice.position").exists)
                await call()
                await answered()

                proxy.cut()
                hearth.restart()
                await call()
                proxy.restore()
                await answered()

                proxy.drop()
                await call()
                proxy.restore()
                await answered()
            await call()
            with running_example(tmp_path, proxy.url, token_of(agent)) as process:
                await answered()
                process.terminate()
                assert process.wait(PATIENCE) == 0
        assert [len(await agent.history(each)) for each in calls] == [1, 1, 1, 1]
        assert json.loads((tmp_path / "dice.position").read_text())["unfinished"] == []


def test_the_example_says_in_one_sentence_what_is_wrong(hearth, tmp_path):
    ran = run_python(EXAMPLE, cwd=tmp_path, HEARTH_URL=hearth.url, HEARTH_TOKEN="wrong")
    assert ran.returncode == 1 and "HEARTH_TOKEN" in ran.stderr and ran.stderr.count("\n") == 1


def test_the_guide_shows_the_example_as_it_is():
    assert EXAMPLE.read_text() in (EXAMPLE.parents[1] / "docs" / "bots.md").read_text()
