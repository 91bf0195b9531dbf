"""Imports as the command does, but in this process, since starting the command takes a second."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext

from hearth.core.accounts import operating
from hearth.db import bridge
from hearth.db.migrate import connected
from hearth.importing import discord, running, slack
from hearth.importing.export import Export
from hearth.importing.files import files_at
from testbed.exports import START, discord_file, discord_message, new_key, write_json
from testbed.things import only

MINUTE = 60_000_000


def no_progress(stage, size):
    return nullcontext(lambda _: None)


def read(export, service, path, private=()):
    with files_at(path) as files:
        reader = {"discord": discord, "slack": slack}[service].Reader(export, files, str(path))
        if private:
            reader.make_private(private)
        reader.read(no_progress)


class Operator:
    def __init__(self, hearth, folder):
        self.hearth, self.folder = hearth, folder
        self.guild = new_key()
        self._serial = itertools.count(1)

    def new_folder(self):
        return self.folder / f"export-{next(self._serial)}"

    def said(self, author, content, **fields):
        """A Discord message, a minute after the last."""
        n = next(self._serial)
        return discord_message(10**18 + n, START + n * MINUTE, author, content, **fields)

    def file(self, key, name, messages, **channel):
        return discord_file(self.guild, key, name, messages, **channel)

    def thread(self, key, name, parent, messages, type="GuildPublicThread"):
        channel = parent["channel"]
        return self.file(key, name, messages, type=type, categoryId=channel["id"], category=channel["name"])

    def write(self, *files):
        folder = self.new_folder()
        for n, file in enumerate(files):
            write_json(folder / f"Kiln Club - {n} [{file['channel']['id']}].json", file)
        return folder

    def discord(self, owner, *files, **options):
        return self.run("discord", self.write(*files), owner, **options)

    def run(self, service, path, owner, private=(), dry_run=False, between_steps=lambda: None):
        """Returns the report. `between_steps` is called before each portion of messages is stored."""

        async def run():
            with closing(Export()) as export:
                read(export, service, path, private)
                async with connected(self.hearth.database_url, "import") as db:
                    person = await operating.find_owner(db, owner.name)
                    options = running.Options(person, None, dry_run, no_progress, between_steps)
                    return await running.run(db, export, options)

        with ThreadPoolExecutor(1) as thread:  # This thread may be running trio's or Playwright's loop.
            return thread.submit(bridge.run, run).result()


async def channels_of(person, report):
    return {channel.name: channel for channel in await person.get(f"/servers/{report.server_id}/channels")}


async def member_shown_as(person, report, display_name):
    return only(await person.get(f"/servers/{report.server_id}/members"), displayName=display_name)


async def secret_for(world, account):
    link = await world.operator.post(f"/operator/accounts/{account.id}/password-link")
    page, _, secret = link.url.partition("#")
    assert page.endswith("/claim")
    return secret


async def show_agents(owner, report):
    await owner.patch(f"/servers/{report.server_id}", allowAgents=True)
    await owner.put(f"/servers/{report.server_id}/view", showAgents=True)
