"""The agent's state: one SQLite file in the profile folder."""

import asyncio
import json
import sqlite3
from importlib.resources import files
from pathlib import Path
from typing import Any, Generic, TypeVar

from hearth.client import Misconfigured, Place
from hearth.resident.state import records

R = TypeVar("R", bound=records.Record)

FILE = "state.sqlite"
VERSION = 1
COMMIT_DELAY_SECONDS = 0.2


class Store:
    """Writes are committed after a short delay, and those with no `await` between them are committed together.

    Call `commit` before doing anything that others can see, such as sending a message.
    """

    def __init__(self, folder: Path) -> None:
        self._db = _open(folder / FILE)
        self._timer: asyncio.TimerHandle | None = None
        self.tasks = RecordTable(self, "tasks", records.Task)
        self.instructions = RecordTable(self, "instructions", records.Instruction)
        self.sources = RecordTable(self, "sources", records.Source)
        self.actions = RecordTable(self, "actions", records.Action)
        self.letters = RecordTable(self, "letters", records.Letter)
        self.facts = RecordTable(self, "facts", records.Fact)
        self.bases = RecordTable(self, "bases", records.Basis)
        self.runs = RecordTable(self, "runs", records.Run)

    def read(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self._db.execute(sql, [each.model_dump_json() if isinstance(each, Place) else each for each in values])

    def write(self, sql: str, *values: object) -> sqlite3.Cursor:
        self._timer = self._timer or asyncio.get_running_loop().call_later(COMMIT_DELAY_SECONDS, self.commit)
        return self.read(sql, *values)

    def commit(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        self._db.commit()

    def close(self) -> None:
        self.commit()
        self._db.close()

    def mark(self, name: str) -> Any:
        row = self.read("select value from marks where name = ?", name).fetchone()
        return row and json.loads(row[0])

    def set_mark(self, name: str, value: object) -> None:
        self.write("replace into marks values (?, ?)", name, json.dumps(value))


class RecordTable(Generic[R]):
    def __init__(self, store: Store, name: str, kind: type[R]) -> None:
        self._store, self._name, self._kind = store, name, kind

    def add(self, record: R) -> R:
        fields = vars(record) | {"id": None}
        sql = f"insert into {self._name} ({', '.join(fields)}) values ({', '.join('?' * len(fields))})"
        record.id = self._store.write(sql, *fields.values()).lastrowid or 0
        return record

    def change(self, record: R, **fields: object) -> None:
        vars(record).update(fields)
        settings = ", ".join(f"{name} = ?" for name in fields)
        self._store.write(f"update {self._name} set {settings} where id = ?", *fields.values(), record.id)

    def where(self, condition: str, *values: object, newest: int | None = None) -> list[R]:
        """The rows that match, oldest first. With `newest`, only that many of the latest."""
        sql = f"select * from {self._name} where {condition} order by id desc limit ?"
        return [self._record(dict(row)) for row in self._store.read(sql, *values, newest or -1)][::-1]

    def last(self, condition: str, *values: object) -> R | None:
        return next(iter(self.where(condition, *values, newest=1)), None)

    def __getitem__(self, id: int) -> R:
        return self.where("id = ?", id)[0]

    def remove(self, condition: str, *values: object) -> None:
        self._store.write(f"delete from {self._name} where {condition}", *values)

    def _record(self, fields: dict[str, Any]) -> R:
        if "place" in fields:
            fields["place"] = Place.model_validate_json(fields["place"])
        return self._kind(**fields)


def _open(path: Path) -> sqlite3.Connection:
    try:
        path.touch(0o600)
        db = sqlite3.connect(path)
        db.executescript(
            "pragma journal_mode = wal; pragma synchronous = full; pragma foreign_keys = on; pragma secure_delete = on"
        )
        [version] = db.execute("pragma user_version").fetchone()
        if version == 0:
            db.executescript(files(__package__).joinpath("schema.sql").read_text())
    except (OSError, sqlite3.Error) as error:
        raise Misconfigured(f"Can't open the agent's state in {path}: {error}.") from None
    if version > VERSION:
        raise Misconfigured(f"{path} was written by a newer Hearth; upgrade this one.")
    db.row_factory = sqlite3.Row
    return db
