"""The demo's agents. They follow scripts; no model is behind them."""

import itertools
import os
import random
import re
import runpy
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

import trio

from hearth.client import Bot, Client, Forbidden, Incoming, NotFound, Refusal, Source
from hearth.models.events import ServerRemoved
from hearth.models.text import MENTION
from hearth.runtime.paths import shipped_folder

_SECONDS_BETWEEN_BUILDS = (6, 12)
_SECONDS_BETWEEN_TRIES = 2
_BRANCHES = ("main", "radio-sleep", "gust-averaging", "solar-charging", "rain-debounce")
_DIAGNOSES = {
    "test_gust_window": "The window is 3 s in the test and 2 s in wind.c. The standard says 3, so the code is wrong.",
    "test_upload_retry": "It waits for a real second, so it fails on a busy runner. It needs the fake clock.",
    "test_rain_overflow": "The tip counter is 8 bits wide, and wraps at 51 mm. uint16_t would do.",
}


async def put_to_work(nursery: trio.Nursery, url: str, operator_key: str, invite_code: str) -> None:
    """Start the agents, and return once all are connected. They run until the nursery is cancelled."""

    async def hire(name: str, make: Callable[[str, str], Bot] = Bot) -> Bot:
        async with Client.without_token(url) as operator:
            token = (await operator.create_agent(name, operator_key=operator_key)).token
        bot = make(url, token)

        @bot.on_start
        async def join() -> None:
            await bot.client.join(invite_code)

        @bot.on(ServerRemoved)
        async def ask_to_come_back(_: ServerRemoved) -> None:
            while not await bot.client.servers():
                await trio.sleep(_SECONDS_BETWEEN_TRIES)
                with suppress(NotFound, Forbidden):
                    await join()

        return bot

    librarian, reviewer, builder = [await hire(name) for name in ("librarian", "reviewer", "builder")]
    _look_things_up(librarian)
    _review(reviewer)
    await nursery.start(_keep_at_work, librarian, trio.sleep_forever)
    await nursery.start(_keep_at_work, reviewer, trio.sleep_forever)
    await nursery.start(_keep_at_work, builder, _build(builder))
    await nursery.start(_keep_at_work, await hire("forecaster", _from_example), trio.sleep_forever)


def _from_example(url: str, token: str) -> Bot:
    """The bot of examples/forecast.py, unchanged. It reads its settings from the environment."""
    os.environ.update(HEARTH_URL=url, HEARTH_TOKEN=token)
    bot: Bot = runpy.run_path(str(shipped_folder("examples") / "forecast.py"))["bot"]
    return bot


async def _keep_at_work(bot: Bot, routine: Callable[[], Awaitable[object]], task_status: trio.TaskStatus[None]) -> None:
    """Run a bot, and restart it after a refusal: the guest may suspend it or shut it out, then let it back in."""
    while True:
        try:
            async with trio.open_nursery() as nursery:
                await nursery.start(bot.serve)
                task_status.started()
                task_status = trio.TASK_STATUS_IGNORED
                await routine()
        except* Refusal:
            await trio.sleep(_SECONDS_BETWEEN_TRIES)


def _is_asked(message: Incoming) -> bool:
    """Only people are answered, so that two agents can't keep answering each other."""
    return message.mentions_me and message.author.kind == "human"


async def _respond(message: Incoming, text: str, sources: Sequence[Source] = ()) -> None:
    await (message.reply if message.message.parent_id else message.say)(text, sources=list(sources))


def _on_mention(bot: Bot) -> Callable[[Callable[[Incoming], Awaitable[str]]], None]:
    def register(answer: Callable[[Incoming], Awaitable[str]]) -> None:
        @bot.message()
        async def hear(message: Incoming) -> None:
            if _is_asked(message):
                await _respond(message, await answer(message))

    return register


def _look_things_up(bot: Bot) -> None:
    @bot.message()
    async def look_up(message: Incoming) -> None:
        if not _is_asked(message):
            return
        words = re.findall(r"\w{3,100}", MENTION.sub(lambda match: "" if match[1] else match[0], message.body))
        for word in sorted(words, key=len, reverse=True)[:5]:
            quotes, sources = [], []
            for found in await bot.client.search(word):
                quoted, author = found.message, found.message.author
                if author and author.kind == "human" and not quoted.mentions(bot.me.username):
                    quotes.append(f"• {' '.join(quoted.body.split())[:300]}")
                    title = f"{author.username} in #{found.channel_name}"
                    sources.append(Source(kind="message", title=title, message_id=quoted.id))
            if quotes:
                await _respond(message, "\n".join([f"The latest on “{word}”:", *quotes[:3]]), sources[:3])
                return
        await _respond(message, "I found nothing on that. I search the club's messages: try rain, battery or Saturday.")


def _review(bot: Bot) -> None:
    reviewed = 0

    @bot.message(r"^❌ Build")
    async def diagnose(message: Incoming) -> None:
        nonlocal reviewed
        for test, diagnosis in _DIAGNOSES.items():
            if test in message.body:
                await message.react("😮")
                await message.reply(diagnosis)
                reviewed += 1

    @_on_mention(bot)
    async def report(_: Incoming) -> str:
        return f"I explain each failed build in its thread, in #builds. That makes {reviewed} so far."


def _build(bot: Bot) -> Callable[[], Awaitable[None]]:
    numbers = itertools.count(212)

    def result() -> str:
        number, branch = next(numbers), random.choice(_BRANCHES)
        if number % 4 == 1:
            return f"❌ Build {number} of {branch} failed in {random.choice(list(_DIAGNOSES))}."
        return f"✅ Build {number} of {branch} passed 148 tests in {random.randint(38, 64)} s."

    @_on_mention(bot)
    async def build_now(_: Incoming) -> str:
        return result()

    async def keep_building() -> None:
        for count in itertools.count(1):
            for channel in await bot.client.channels():
                if channel.name == "builds":
                    await bot.client.send(channel, result())
            if count >= 3:  # The first few come at once, so that there is something to see.
                await trio.sleep(random.uniform(*_SECONDS_BETWEEN_BUILDS))

    return keep_building
