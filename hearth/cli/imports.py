"""Importing from Discord and Slack. The report goes to standard output, and progress to standard error."""

import os
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hearth.cli.startup import operate, progress

if TYPE_CHECKING:
    from hearth.db.connection import DbConnection
    from hearth.importing.discord import Reader as DiscordReader
    from hearth.importing.export import Export
    from hearth.importing.files import File
    from hearth.importing.report import Report
    from hearth.importing.slack import Reader as SlackReader

NICENESS = 10

_ReaderOf = Callable[["Export", list["File"]], "DiscordReader | SlackReader"]

_path = click.argument("path", type=click.Path(path_type=Path, readable=False))
_owner = click.option("--owner", required=True, metavar="NAME", help="The person here who will own the server.")
_name = click.option("--name", metavar="TEXT", help="The new server's name, in place of the export's.")
_dry_run = click.option("--dry-run", is_flag=True, help="Give the report, and change nothing.")


@click.group("import")
def import_history() -> None:
    """Make a server from another service's export.

    Hearth may be running. The server appears only when it is whole, and importing again adds only what is new.
    """


@import_history.command()
@_path
@_owner
@click.option("--private", multiple=True, metavar="A,B", help="The channels that were private.")
@click.option("--all-public", is_flag=True, help="None of the channels was private.")
@_name
@_dry_run
def discord(
    path: Path, owner: str, private: tuple[str, ...], all_public: bool, name: str | None, dry_run: bool
) -> None:
    """Import DiscordChatExporter's JSON: a file, a folder or a zip.

    The files don't say which channels were private. Without --private or --all-public, this lists them and stops.
    """
    from hearth.importing.discord import Reader

    def reader_of(export: "Export", files: list["File"]) -> Reader:
        reader = Reader(export, files, str(path))
        if not private and not all_public:
            _list_channels(export)
            sys.exit("Discord's files don't say which of these were private: add --private A,B or --all-public.")
        reader.make_private(private)
        return reader

    if private and all_public:
        sys.exit("Give either --private or --all-public, not both.")
    _import(path, reader_of, owner, name, dry_run)


@import_history.command()
@_path
@_owner
@_name
@_dry_run
def slack(path: Path, owner: str, name: str | None, dry_run: bool) -> None:
    """Import Slack's workspace export: the zip, or its folder."""
    from hearth.importing.slack import Reader

    _import(path, lambda export, files: Reader(export, files, str(path)), owner, name, dry_run)


def _list_channels(export: "Export") -> None:
    from hearth.importing.naming import channel_name

    for channel in export.channels.values():
        category = f" in {channel.category!r}" if channel.category else ""
        click.echo(f"{channel_name(channel.name):32}  {channel.name!r}{category}")


def _import(path: Path, reader_of: _ReaderOf, owner: str, name: str | None, dry_run: bool) -> None:
    import sqlite3

    from hearth.core.accounts import operating
    from hearth.importing import running
    from hearth.importing.export import Export
    from hearth.importing.files import files_at
    from hearth.models.errors import Refusal
    from hearth.models.requests import NewServer, parse

    def read() -> None:
        with files_at(path) as files:
            reader = reader_of(export, files)
            operate(lambda db: operating.find_owner(db, owner))  # A mistyped name shouldn't cost a minute of reading.
            os.nice(NICENESS)  # A Hearth that is running comes first.
            reader.read(progress)

    async def write(db: "DbConnection") -> "Report":
        options = running.Options(await operating.find_owner(db, owner), server_name, dry_run, progress, _disk_guard())
        return await running.run(db, export, options)

    try:
        server_name = None if name is None else parse(NewServer, {"name": name}).name
        with closing(Export()) as export:
            read()  # The list of files can be large, and is freed before the writing.
            click.echo(operate(write)[0])
    except Refusal as refusal:
        sys.exit(str(refusal))
    except sqlite3.OperationalError as error:
        sys.exit(f"Hearth can't write its temporary file ({error}); set TMPDIR to a folder with more room.")


def _disk_guard() -> Callable[[], None]:
    """An import stops where new messages would be refused."""
    from hearth.models.errors import Unavailable
    from hearth.runtime import disk
    from hearth.serve.postgres import sizing
    from hearth.serve.storage import Storage
    from hearth.settings import load_settings

    settings = load_settings()
    if folder := Storage(settings).folder:
        defaults = {"disk_folder": folder, "disk_reserve_mb": sizing.for_this_host(folder, 1).reserve_mb}
        settings = settings.model_copy(update={k: v for k, v in defaults.items() if k not in settings.model_fields_set})

    def require_room() -> None:
        if disk.is_low(settings):
            raise Unavailable("The database's disk is nearly full, so nothing was imported; make room and try again.")

    return require_room
