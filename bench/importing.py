"""How fast `hearth import` is, in how much memory, and what it costs someone elsewhere meanwhile."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import groupby
from pathlib import Path
from random import Random
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

import orjson
import psutil

from bench.contenders import Hearth, Postgres
from bench.crowd import REST_SECONDS
from bench.crowd.bystander import LEGEND, Bystander, compare
from bench.crowd.town import ELSEWHERE
from hearth.core.ids import SECOND, time_of
from testbed import exports, text
from testbed.seeding import Plan

AUTHORS = 2000
CHANNELS = 50
YEARS = 5
TEXTS_AT_ONCE = 50_000

Json = dict[str, Any]


def _moments(count: int, random: Random) -> Iterator[tuple[int, int, str]]:
    """Each message's time, author and text. A few authors write most."""
    at, gap = exports.START, YEARS * 365 * 86400 * 1000 // count
    for start in range(0, count, TEXTS_AT_ONCE):
        for body in text.bodies(min(TEXTS_AT_ONCE, count - start), seed=start):
            at += 1000 * random.randint(1, 2 * gap)
            yield at, int(AUTHORS ** random.random()) - 1, body


def _discord_messages(count: int) -> Iterator[Json]:
    """A quarter are inline replies, and a tenth each have a mention and reactions."""
    random, users = Random(1), [exports.discord_user(f"user.{n}", f"User {n}") for n in range(AUTHORS)]
    for n, (at, author, body) in enumerate(_moments(count, random)):
        message, other = exports.discord_message(2**60 + n, at, users[author], body), random.choice(users)
        if random.random() < 0.25:
            message |= {"type": "Reply", "reference": {"messageId": str(2**60 + n - random.randint(1, 20))}}
        if random.random() < 0.1:
            message |= {"content": f"@{other['nickname']} {body}", "mentions": [other]}
        if random.random() < 0.1:
            message["reactions"] = [exports.discord_reaction(emoji, other) for emoji in "👍🔥"]
        if random.random() < 0.03:
            message["attachments"] = [{"fileName": "image.png", "url": f"https://cdn.example/{n}/image.png"}]
        yield message


def _write_discord(folder: Path, count: int, channels: int) -> None:
    with ExitStack() as stack:
        files: list[IO[bytes]] = [stack.enter_context((folder / f"{n}.json").open("wb")) for n in range(channels)]
        tails = []
        for n, file in enumerate(files):
            head, tail = orjson.dumps(exports.discord_file("7", n + 1, f"topic {n}", [])).split(b"[]")
            file.write(head + b"[")
            tails.append(b"]" + tail)
        for n, message in enumerate(_discord_messages(count)):
            files[n % channels].write(b"," * (n >= channels) + orjson.dumps(message, option=orjson.OPT_INDENT_2))
        for file, tail in zip(files, tails, strict=True):
            file.write(tail)


def _slack_messages(count: int) -> Iterator[tuple[int, Json]]:
    """Each with its channel. A third are in threads. As in real files, the text is repeated as blocks."""
    random, parents = Random(1), dict[int, str]()
    for at, author, body in _moments(count, random):
        channel, other = random.randrange(CHANNELS), f"U{random.randrange(AUTHORS)}"
        section = {"type": "rich_text_section", "elements": [{"type": "text", "text": body}]}
        message = exports.slack_message(at, f"U{author}", f"<@{other}> {body}" if random.random() < 0.1 else body)
        message["blocks"] = [{"type": "rich_text", "block_id": "abc", "elements": [section]}]
        message["user_profile"] = {"real_name": f"User {author}", "image_72": f"https://cdn.example/{author}/72.png"}
        if channel in parents and random.random() < 1 / 3:
            message["thread_ts"] = parents[channel]
        elif random.random() < 0.15:
            parents[channel] = message["ts"]
        if random.random() < 0.1:
            message["reactions"] = [{"name": name, "users": [other], "count": 1} for name in ("+1", "fire")]
        yield channel, message


def _write_slack(folder: Path, count: int) -> None:
    def day_of(entry: tuple[int, Json]) -> object:
        return time_of(int(float(entry[1]["ts"])) * SECOND).date()

    with ZipFile(folder / "export.zip", "w", ZIP_DEFLATED, compresslevel=1) as archive:
        users = [exports.slack_user("T1", f"U{n}", f"user.{n}") for n in range(AUTHORS)]
        archive.writestr("users.json", orjson.dumps(users))
        channels = [exports.slack_channel(f"C{n}", f"topic-{n}") for n in range(CHANNELS)]
        archive.writestr("channels.json", orjson.dumps(channels))
        for day, entries in groupby(_slack_messages(count), day_of):
            for channel, its in groupby(sorted(entries, key=lambda entry: entry[0]), lambda entry: entry[0]):
                content = orjson.dumps([message for _, message in its], option=orjson.OPT_INDENT_2)
                archive.writestr(f"topic-{channel}/{day}.json", content)


SHAPES: dict[str, Callable[[Path, int], None]] = {
    "discord-one-file": lambda folder, count: _write_discord(folder, count, 1),
    "discord-folder": lambda folder, count: _write_discord(folder, count, CHANNELS),
    "slack-zip": _write_slack,
}


def export_in(parent: Path, shape: str, count: int) -> Path:
    """It is written only if an earlier run hasn't left it there."""
    folder = parent / f"{shape}-{count}"
    if not folder.exists():
        (draft := folder.with_suffix(".draft")).mkdir(parents=True, exist_ok=True)
        SHAPES[shape](draft, count)
        draft.rename(folder)
    return folder


def time_imports(postgres: Postgres, parent: Path, shapes: Sequence[str], count: int) -> None:
    print(LEGEND)
    for shape in shapes:
        folder = export_in(parent, shape, count)
        server = Hearth(postgres, Plan(list(ELSEWHERE.members), [ELSEWHERE]))
        with server.running(), Bystander(server, ELSEWHERE) as bystander:
            time.sleep(1 + REST_SECONDS)
            start = time.monotonic()
            memory = _run_import(server, shape.partition("-")[0], folder, count)
            end = time.monotonic()
            samples = bystander.stop()
        rate = f"{count:,} messages in {end - start:.1f} s, {count / (end - start):,.0f} a second"
        print(f"\n{shape}: {rate}, in {memory / 1e6:.0f} MB")
        compare(samples, (start - REST_SECONDS, start), (start, end))


def _run_import(server: Hearth, service: str, folder: Path, count: int) -> int:
    """Returns the command's peak memory, sampled every 20 ms."""
    command = [sys.executable, "-m", "hearth", "import", service, str(folder), "--owner", ELSEWHERE.members[0].name]
    command += ["--all-public"] * (service == "discord")
    environment = os.environ | {"DATABASE_URL": server.dsn}
    child, peak = psutil.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True), 0
    while child.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, child.memory_info().rss)
        time.sleep(0.02)
    if f" {count:,} messages\n" not in (output := child.communicate()[0]):
        raise SystemExit(f"The import didn't bring every message:\n{output}")
    return peak
