"""Which events a bot has handled, kept in a file across its restarts."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import anyio
from anyio import to_thread
from pydantic import ValidationError

from hearth.client.failures import Misconfigured
from hearth.client.stream import Position
from hearth.models.base import Id, Model

SAVE_DELAY_SECONDS = 1
"""How long a save may wait when events were only skipped, since skipping them again is harmless."""


class _Saved(Model):
    account_id: int
    epoch: str
    seq: Id
    unfinished: list[Id]


class Bookmark:
    """Handlers finish out of order, so the bookmark holds the last event seen and the earlier unfinished ones."""

    def __init__(self, path: Path | None, account_id: int) -> None:
        self._path = path
        self._account_id = account_id
        self._seen: Position | None = None
        self._unfinished: set[int] = set()
        self._left_over: set[int] = set()
        """The events that the last run left unfinished and that haven't been replayed yet."""
        self._changed, self._urgent = anyio.Event(), anyio.Event()
        if path and (saved := self._load(path)):
            self._seen, self._left_over = Position(saved.seq, saved.epoch), set(saved.unfinished)

    def _load(self, path: Path) -> _Saved | None:
        try:
            saved = _Saved.model_validate_json(path.read_bytes())
        except FileNotFoundError:
            return None
        except OSError as error:
            raise Misconfigured(f"Can't read the bot's position in {path}: {error.strerror}.") from error
        except ValidationError as invalid:
            raise Misconfigured(f"{path} isn't a bot's saved position; remove it to start from now.") from invalid
        if saved.account_id != self._account_id:
            raise Misconfigured(f"{path} holds another account's position; give each bot a file of its own.")
        return saved

    @property
    def since(self) -> Position | None:
        if self._seen and self._left_over:
            return Position(min(self._left_over) - 1, self._seen.epoch)
        return self._seen

    def start_at(self, position: Position) -> None:
        """Forget every earlier event. Handlers that are still running finish against the old set, harmlessly."""
        self._seen, self._unfinished, self._left_over = position, set(), set()
        self._save_soon()

    def is_handled(self, position: Position) -> bool:
        return self._seen is not None and position.seq <= self._seen.seq and position.seq not in self._left_over

    def pass_over(self, position: Position) -> None:
        if self._left_over:
            self._left_over = {seq for seq in self._left_over if seq > position.seq}
        self._seen = max(position, self._seen or position)
        self._changed.set()

    def begin(self, position: Position) -> Callable[[], None]:
        """Mark an event as unfinished. Returns the function to call once it is handled."""
        self.pass_over(position)
        self._unfinished.add(position.seq)
        return partial(self._finish, self._unfinished, position.seq)

    def _finish(self, unfinished: set[int], seq: int) -> None:
        unfinished.discard(seq)
        self._save_soon()

    def _save_soon(self) -> None:
        self._changed.set()
        self._urgent.set()

    async def keep_saving(self) -> None:
        """What changes during one write goes into the next, so handlers never wait for the disk."""
        while self._path:
            await self._changed.wait()
            with anyio.move_on_after(SAVE_DELAY_SECONDS):
                await self._urgent.wait()
            await self.save()

    async def save(self) -> None:
        self._changed, self._urgent = anyio.Event(), anyio.Event()
        if self._path and self._seen:
            unfinished = sorted(self._unfinished | self._left_over)
            saved = _Saved(account_id=self._account_id, unfinished=unfinished, **self._seen._asdict())
            await to_thread.run_sync(_replace, self._path, saved.to_json())


def _replace(path: Path, content: bytes) -> None:
    """Replace the file atomically, so that a crash leaves either the old content or the new."""
    draft = path.with_name(f"{path.name}.new")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise Misconfigured(f"Can't save the bot's position in {path}: {error.strerror}.") from error
