"""A backup's file: a zip of `hearth.json` and, for each table, its rows in COPY's binary format."""

import os
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from pydantic import BaseModel, PositiveInt, ValidationError

from hearth.db.migrate import migration_files
from hearth.serve.child import LastWill
from hearth.settings import CannotStart

FORMAT = 1
MANIFEST = "hearth.json"
_PIECE_BYTES = 256 * 1024
_MAX_MANIFEST_BYTES = 1024 * 1024

Progress = Callable[[str, int], AbstractContextManager[Callable[[int], object]]]
"""Given a stage's name and size, it yields a function to call with the size of each finished part."""


class Versions(BaseModel):
    """The fields that every later format's manifest must keep."""

    format: PositiveInt
    migration: PositiveInt


class Manifest(Versions):
    taken_at: datetime
    tables: dict[str, list[str]]
    """The columns of each table."""
    sequences: dict[str, int]


def member(table: str) -> str:
    return f"tables/{table}.copy"


@contextmanager
def writing(path: Path) -> Iterator[ZipFile]:
    """Only this user can read the file, and it gets its name only once it is whole and on disk."""
    if os.path.lexists(path):
        raise CannotStart(f"{path} exists already: remove it, or choose another name.")
    try:
        descriptor, draft = tempfile.mkstemp(prefix=".hearth-unfinished-", dir=path.parent)
        will = LastWill("rm", "-f", draft)
        try:
            with os.fdopen(descriptor, "wb") as file:
                with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                    yield archive
                os.fsync(file)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
            will.revoke()
        folder = os.open(path.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)
    except OSError as error:
        raise CannotStart(f"Hearth can't write {path}: {str(error.strerror).lower()}.") from None


class Backup:
    """A file that has been read to its end, and found whole and fit for this Hearth."""

    def __init__(self, archive: ZipFile, progress: Progress) -> None:
        self._archive = archive
        with archive.open(MANIFEST) as file:
            text = file.read(_MAX_MANIFEST_BYTES)
        versions = Versions.model_validate_json(text)
        if versions.format > FORMAT or versions.migration > max(migration_files()):
            raise CannotStart(f"{archive.filename} was made by a newer Hearth; upgrade Hearth to restore it.")
        self.manifest = Manifest.model_validate_json(text)
        self.size = sum(archive.getinfo(member(table)).file_size for table in self.manifest.tables)
        with progress("Checking the file", self.size) as advance:
            for table in self.manifest.tables:
                for _ in self.pieces(table, advance):  # zipfile checks the CRC at a member's end.
                    pass

    def pieces(self, table: str, advance: Callable[[int], object]) -> Iterator[bytes]:
        with self._archive.open(member(table)) as file:
            while piece := file.read(_PIECE_BYTES):
                yield piece
                advance(len(piece))


@contextmanager
def reading(path: Path, progress: Progress) -> Iterator[Backup]:
    try:
        archive = ZipFile(path)
        backup = Backup(archive, progress)
    except OSError as error:
        raise CannotStart(f"Hearth can't read {path}: {str(error.strerror).lower()}.") from None
    except (BadZipFile, KeyError, ValidationError, UnicodeError, zlib.error, EOFError, RuntimeError):
        raise CannotStart(f"{path} is not a Hearth backup, or is cut short or damaged.") from None
    with archive:
        yield backup
