"""The files at a path, whether they lie in folders, in a zip or in zips within those."""

import os
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from lzma import LZMAError
from pathlib import Path
from typing import IO, NamedTuple
from zipfile import BadZipFile, ZipFile, ZipInfo

from hearth.models.errors import Invalid

MAX_EXPANSION = 250  # Times a zip's size.
ALWAYS_ALLOWED_BYTES = 256_000_000
MAX_ZIP_DEPTH = 3

# The last two are how `zipfile` refuses a password and an unknown method of compression.
UNREADABLE = (OSError, EOFError, BadZipFile, zlib.error, LZMAError, RuntimeError, NotImplementedError)

_UTF8_FLAG = 0x800


class File(NamedTuple):
    name: str
    """Its path, with a zip counting as a folder."""
    size: int
    open: Callable[[], IO[bytes]]


def is_upload(name: str) -> bool:
    """Whether an exporter put the file among the attachments. Anyone could have uploaded it, so it is never read."""
    return any(folder.endswith("_Files") or folder == "__uploads" for folder in name.split("/")[1:-1])


@contextmanager
def files_at(path: Path) -> Iterator[list[File]]:
    """In name order. They can be opened until the block ends."""
    with ExitStack() as stack:
        try:
            on_disk = [_on_disk(each, path) for each in (_walk(path) if path.is_dir() else [path])]
        except OSError as error:
            raise unreadable(error.filename, error) from None
        found = [each for file in on_disk for each in _Unpacker(stack, file).unpack(file)]
        yield sorted((file for file in found if not _is_litter(file.name)), key=lambda file: file.name)


def unreadable(name: str, error: Exception) -> Invalid:
    if isinstance(error, OSError) and error.strerror:
        return Invalid(f"Hearth can't read {name!r}: {error.strerror.lower()}.")
    if isinstance(error, RuntimeError):
        return Invalid(f"Hearth can't unpack {name!r}, as it has a password or unusual compression; unzip it first.")
    return Invalid(f"{name!r} is cut short or damaged; download or export it again.")


def _walk(folder: Path) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    for parent, _, names in os.walk(folder, onerror=fail):
        yield from (path for name in names if (path := Path(parent, name)).is_file())


def _on_disk(path: Path, top: Path) -> File:
    name = Path(top.absolute().name, path.relative_to(top)).as_posix()
    return File(name, path.stat().st_size, partial(_open, str(path)))


def _open(path: str) -> IO[bytes]:
    return Path(path).open("rb")


def _is_litter(name: str) -> bool:
    """What macOS and Windows add to folders and zips."""
    last = name.rpartition("/")[2]
    return "/__MACOSX/" in name or last.startswith("._") or last in (".DS_Store", "Thumbs.db")


class _Unpacker:
    """Opens one file if it is a zip, and the zips in it. They share its limit."""

    def __init__(self, stack: ExitStack, outermost: File) -> None:
        self._stack, self._outermost = stack, outermost
        self._room = max(ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * outermost.size)

    def unpack(self, file: File, depth: int = 0) -> Iterator[File]:
        if not file.name.lower().endswith(".zip") or is_upload(file.name) or _is_litter(file.name):
            yield file
            return
        if depth == MAX_ZIP_DEPTH:
            raise Invalid(f"{file.name!r} is zipped more than {MAX_ZIP_DEPTH} times over; unzip it first.")
        try:
            archive = self._stack.enter_context(ZipFile(self._seekable(file, is_zipped=depth > 0)))
        except (*UNREADABLE, ValueError) as error:
            raise unreadable(file.name, error) from None
        # `zipfile` never gives more of a member than the size that is declared here.
        self._room -= sum(member.file_size for member in archive.filelist)
        if self._room < 0:
            raise Invalid(
                f"{self._outermost.name!r} would expand to over {MAX_EXPANSION} times its size; "
                "if you trust it, unzip it yourself and import the folder."
            )
        for member in archive.filelist:
            if not (name := _name_of(member)).endswith("/"):
                inner = File(f"{file.name}/{name}", member.file_size, partial(archive.open, member))
                yield from self.unpack(inner, depth + 1)

    def _seekable(self, file: File, *, is_zipped: bool) -> IO[bytes]:
        """Each step back in a zip's member would decompress it again from its start, so that is copied out."""
        if not is_zipped:
            return self._stack.enter_context(file.open())
        copy = self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115 - the stack closes it
        with file.open() as source:
            shutil.copyfileobj(source, copy)
        return copy


def _name_of(member: ZipInfo) -> str:
    """Slack writes names in UTF-8 without saying so, and some Windows programs write backslashes."""
    name = member.filename
    if not (name.isascii() or member.flag_bits & _UTF8_FLAG):
        name = name.encode("cp437").decode(errors="replace")
    return name.replace("\\", "/")
