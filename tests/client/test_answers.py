"""Streamed answers, commands, presses, and chains of replies between bots."""

from pathlib import Path

import pytest
import trio

from hearth.client import Bot, Button
from hearth.models.splitting import split
from testbed.things import each, only
from tests.client.conftest import serving, token_of, until
from tests.harness.world import eventually

GO = Button(id="go", label="Go")


@pytest.fixture
async def watcher(scene):
    await scene.ana.put(scene.server / "view", showAgents=True)
    return await (await scene.ana.connect()).watch(scene.general)


async def draft_with(watcher, text):
    while (draft := await watcher.draft()).text != text:
        pass
    return draft


async def test_an_answer_shows_as_it_is_written_and_is_then_sent(scene, watcher):
    bot, seen = Bot(scene.url, scene.token), {"": trio.Event(), "Hel": trio.Event()}

    @bot.message()
    async def answer(message):
        async with message.stream(actions=[GO]) as answer:
            await seen[""].wait()
            await answer.write("Hel")
            await seen["Hel"].wait()
            await answer.write("lo")

    async with serving(bot):
        question = await scene.ana.send(scene.general)
        for text, event in seen.items():
            assert (await draft_with(watcher, text)).parentId == question.id
            event.set()
        reply = only(await eventually(lambda: scene.ana.history(question)))
    assert reply.has(body="Hello", actions=[{"id": "go", "label": "Go"}])


async def test_a_long_answer_is_split_and_running_again_doubles_nothing(scene):
    text = "".join(f"Line {n} of a long answer.\n" for n in range(200))
    async with scene.client() as client:
        [general] = await client.channels()
        for words in (text, text, "Other words", text.upper()):
            async with client.stream(general, nonce="once", actions=[GO]) as answer:
                for line in words.splitlines(keepends=True):
                    await answer.write(line)
            assert len(answer.ids) == (3 if words == text else 0)
    sent = await scene.agent.history(scene.general)
    assert each(sent, "body") == split(text)
    assert [len(message.actions) for message in sent] == [0, 0, 1]


async def test_a_failure_takes_the_draft_back_and_sends_nothing(scene, watcher):
    async with scene.client() as client:
        [general] = await client.channels()
        with pytest.raises(KeyError):
            async with client.stream(general) as answer:
                await answer.write("Half")
                await draft_with(watcher, "Half")
                raise KeyError
        await draft_with(watcher, None)
    assert await scene.agent.history(scene.general) == []


async def test_the_client_watches_who_is_typing(scene):
    async with scene.client() as client:
        [general] = await client.channels()
        async with client.watch(general) as drafts:
            await (await scene.ana.connect()).write_draft(scene.general)
            assert (await anext(drafts)).author.id == scene.ana.id


async def test_commands_are_declared_and_heard_as_people_type_them(scene, watcher):
    bot, heard = Bot(scene.url, scene.token), []

    @bot.command("roll", "Roll dice")
    async def roll(message):
        heard.append(message.argument)

    async with serving(bot):
        assert only(await scene.ana.get(scene.server / "agents")).commands[0].name == "roll"
        typed = ["/ROLL", "/rolls", "a /roll", "@other /roll 1", f"@{scene.agent.name}, /roll  2 d6", "/roll end"]
        await scene.ana.fill(scene.general, typed)
        await until(lambda: "end" in heard)
    assert heard == ["", "2 d6", "end"]


async def test_removing_a_button_makes_a_double_click_count_once(scene, watcher):
    bot, pressed, clicked_twice = Bot(scene.url, scene.token), [], trio.Event()

    @bot.press()
    async def go(press):
        await clicked_twice.wait()
        await press.edit(actions=[])
        pressed.append((press.message.body, press.account.id))

    async with serving(bot):
        first, second = [await scene.agent.send(scene.general, body, actions=[dict(GO)]) for body in "12"]
        for message in (first, first, second):
            await scene.ana.post(message / "actions" / "go")
        clicked_twice.set()
        await until(lambda: len(pressed) >= 2)
    assert pressed == [("1", scene.ana.id), ("2", scene.ana.id)]


async def test_two_bots_that_answer_each_other_pause_until_a_person_writes(world, scene, caplog):
    other = await world.agent()
    await other.join(scene.server)
    bots = [Bot(scene.url, token, max_chain=3) for token in (scene.token, token_of(other))]
    for bot in bots:

        @bot.message(r"^\d$")
        async def count_on(message):
            if int(message.body) < 7:
                await message.say(str(int(message.body) + 1))

    async with serving(bots[0]), serving(bots[1]):
        await other.send(scene.general, "1")
        await until(lambda: "Pausing a chain" in caplog.text)
        assert await other.bodies(scene.general) == ["1", "2", "3", "4", "5"]
        await scene.ana.send(scene.general, "Go on.")

        async def is_finished():
            return (await other.bodies(scene.general))[-1] == "7"

        await eventually(is_finished)


def test_the_streaming_example_is_short():
    assert len((Path(__file__).parents[2] / "examples" / "forecast.py").read_text().splitlines()) <= 25
