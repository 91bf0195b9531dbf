"""Any export, imported in one go or two, has every message's author, time, place and text in the API."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from random import Random

import pytest
import trio
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from hearth.core.ids import id_at
from hearth.importing import selection
from hearth.importing.report import Kept
from hearth.models.text import MAX_BODY
from testbed import exports
from tests.harness.world import open_world
from tests.importing.operator import Operator, channels_of, show_agents

CHANNELS = {"general": "general", "Chill Talk": "chill-talk", "🎉・news": "news"}
PEOPLE = ["mira", "Mira", "k.", "山田 太郎", "x" * 40, "Robot"]
WORDS = ["kiln", "é", "🔥", "a&b", "<3", '"', "'", "\n", "x\ty", "日本語", "%s", "{}", "$1", "@", "#", "a" * 1500]


@dataclass
class Said:
    key: int
    channel: str
    author: str
    at: int
    text: str
    parent: "Said | None"


@st.composite
def histories(draw):
    history, at = [], exports.START + draw(st.integers(0, 10**9)) * 1000
    for key in range(10**18, 10**18 + draw(st.integers(1, 25))):
        at += draw(st.sampled_from([0, 0, 1000, 10**6, 10**11]))
        parent = draw(st.sampled_from([None] * len(history) + [None, *(each for each in history if not each.parent)]))
        channel = parent.channel if parent else draw(st.sampled_from(list(CHANNELS)))
        text = " ".join(["said", *draw(st.lists(st.sampled_from(WORDS), max_size=5)), "end"])
        history.append(Said(key, channel, draw(st.sampled_from(PEOPLE)), at, text, parent))
    return history


def write_discord(operator, history, random):
    """Each channel and thread is in two overlapping parts, either of which may be newest first."""
    users = {name: exports.discord_user(name, key=str(n + 1), is_bot=name == "Robot") for n, name in enumerate(PEOPLE)}
    places, files = {}, []
    for said in history:
        message = exports.discord_message(said.key, said.at, users[said.author], said.text)
        places.setdefault((said.channel, said.parent and said.parent.key), []).append(message)
    for (name, thread), messages in places.items():
        cut = random.randrange(len(messages))
        for part in (messages[: cut + 1], messages[cut:]):
            file = operator.file(list(CHANNELS).index(name) + 1, name, part[:: random.choice([1, -1])])
            files.append(operator.thread(thread, "said", file, file["messages"]) if thread else file)
    return operator.write(*random.sample(files, len(files)))


def write_slack(operator, history, random):
    """A message's time is its id there, so within a channel no two share one."""
    keys, folders = {name: f"U{n}" for n, name in enumerate(PEOPLE)}, {}
    users = [exports.slack_user(operator.guild, key, name, name, is_bot=name == "Robot") for name, key in keys.items()]
    for said in random.sample(history, len(history)):
        thread = {"thread_ts": exports.slack_time(said.parent.at + said.parent.key % 100)} if said.parent else {}
        text = said.text.replace("&", "&amp;").replace("<", "&lt;")
        message = exports.slack_message(said.at + said.key % 100, keys[said.author], text, **thread)
        folders.setdefault(said.channel, []).append(message)
    channels = [exports.slack_channel(f"C{n}", name) for n, name in enumerate(CHANNELS)]
    return exports.write_slack(operator.new_folder(), users, channels, folders)


def match(history, messages):
    """Pair each post with its first message. A long one is several, which hold its words between them."""
    waiting, firsts = list(messages), []
    for said in history:
        parts = [waiting.pop(0)]
        while len(said.text) > MAX_BODY and not parts[-1].body.endswith("end"):
            parts.append(waiting.pop(0))
        if len(parts) == 1:
            assert parts[0].body == said.text
        assert "".join("".join(part.body.split()) for part in parts) == "".join(said.text.split())
        for part in parts:
            assert (part.author.displayName, part.author.kind == "agent") == (said.author, said.author == "Robot")
            assert 0 <= id_at(datetime.fromisoformat(part.createdAt)) - said.at < 1000
        firsts.append((said, parts[0]))
    assert not waiting
    return firsts


async def check(hearth, folder, service, history, cut, random):
    async with open_world(hearth) as world:
        owner, operator = await world.person(), Operator(hearth, folder / exports.new_key())
        write, counts = {"discord": write_discord, "slack": write_slack}[service], Counter()
        # A top-up can't put a message between two of the same millisecond.
        earlier = [said for said in history if said.at < history[cut % len(history)].at]
        for part in filter(None, [earlier, history]):
            report = operator.run(service, write(operator, part, random), owner)
            counts += report.kept
        assert counts[Kept.MESSAGES] == len(history)
        await show_agents(owner, report)
        channels = await channels_of(owner, report)
        assert {channel.unread for channel in channels.values()} == {0}
        for name in {said.channel for said in history}:
            top = [said for said in history if said.channel == name and not said.parent]
            for parent, message in match(top, await owner.whole_history(channels[CHANNELS[name]])):
                replies = await owner.whole_history(message) if message.replyCount else []
                match([said for said in history if said.parent is parent], replies)
                assert message.replyCount == len(replies)


@pytest.mark.parametrize("service", ["discord", "slack"])
@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=15,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(history=histories(), cut=st.integers(0, 25), seed=st.integers())
def test_every_message_is_found(hearth, tmp_path, monkeypatch, service, history, cut, seed):
    monkeypatch.setattr(selection, "AT_ONCE", 7)
    trio.run(check, hearth, tmp_path, service, history, cut, Random(seed))
