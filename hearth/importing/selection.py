"""Which of an export's posts are new, where their threads start, and the order in which they are written."""

import zlib
from collections.abc import Collection, Iterator
from typing import NamedTuple

import orjson

from hearth.db.connection import DbConnection, Row
from hearth.importing.plan import Plan
from hearth.importing.report import LeftOut
from hearth.models.shapes import DELETED_USERNAME
from hearth.models.text import is_blank

AT_ONCE = 2000

# `known` holds what earlier runs brought. A thread has an `id` only if its parent is in Hearth already.
_SCHEMA = """
    create table known (key text primary key, id) without rowid;
    create table wanted (key primary key) without rowid;
    create table threads (key text primary key, opener text unique, at, replies, id, agent_traffic) without rowid;
    create view fresh as select * from posts where text is not null and channel in wanted and key not in (
        select key from known
    );
"""
# With `min`, SQLite takes the other columns from the same row.
_FIND_THREADS = """
    create table found as
    select t.*, p.at as opened_at,
        coalesce((select id from known where key = 'opener ' || t.thread), (select id from known where key = t.thread))
    from (select thread, channel, min(at), author, count(*) from fresh where thread is not null group by thread) t
    left join posts p on (p.key, p.channel) = (t.thread, t.channel) and p.thread is null
"""
_IN_ORDER = """
    select p.key, p.channel, max(p.at, coalesce(t.at, 0)) as time, p.author, p.text, p.edited, p.pinned, p.reactions,
        p.answers, answered.author, t.opener, t.id, t.agent_traffic, own.replies
    from fresh p left join threads t on t.key = p.thread left join threads own on own.opener = p.key
        left join posts answered on answered.key = p.answers
    where p.channel in (select value from json_each(?))
    order by time, p.thread is not null, length(p.key), p.key
"""


class Selected(NamedTuple):
    key: str
    channel: str
    at: int
    author: str | None
    """None for a placeholder."""
    text: str
    edited: int | None
    pinned: bool
    reactions: bytes | None
    answers: str | None
    answered_author: str | None
    opener: str | None
    """The key of its thread's parent."""
    parent_id: int | None
    """Given, with `is_parent_hidden`, if an earlier run brought the parent."""
    is_parent_hidden: bool | None
    replies: int | None
    """How many posts will follow in its thread."""


class Selection:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._posts = plan, plan.export.db
        self.size = 0
        self.left_out: dict[LeftOut, int] = {}
        self.answered_names: dict[str, str] = {}
        """By key, the authors of posts that are replied to, and that only an earlier export had."""

    async def make(self, db: DbConnection) -> None:
        self._posts.executescript(_SCHEMA)
        self._posts.executemany("insert into wanted values (?)", zip(self._plan.channels))
        await self._load_known(db)
        everything, wanted, self.size = self._posts.execute(
            """select count(*), count(*) filter (where channel in wanted), (select count(*) from fresh)
               from posts where text is not null"""
        ).fetchone()
        self.left_out = {LeftOut.KNOWN: wanted - self.size, LeftOut.DELETED_CHANNELS: everything - wanted}
        await self._find_threads(db)
        if self._plan.is_top_up:
            await self._find_answered(db)

    def people(self) -> set[str]:
        """The authors of the new posts, and those who reacted to them."""
        keys = set()
        for author, reactions in self._posts.execute("select author, reactions from fresh where author is not null"):
            keys.add(author)
            if reactions:
                keys.update(key for _, key in orjson.loads(reactions))
        return keys

    def in_order(self, channel_keys: Collection[str]) -> Iterator[list[Selected]]:
        """In portions. A parent comes before its replies, and posts of one moment are in the order of their keys."""
        if channel_keys:
            cursor = self._posts.execute(_IN_ORDER, [orjson.dumps(channel_keys).decode()])
            while rows := cursor.fetchmany(AT_ONCE):
                yield list(map(Selected._make, rows))

    async def _load_known(self, db: DbConnection) -> None:
        living = {target.id for target in self._plan.channels.values()}
        for run_id, first_id in await db.rows(
            "select run_id, first_id from import_runs join imported_messages on run_id = id where server_id = $1 "
            "order by run_id",
            self._plan.server_id,
        ):
            sql = "select records from imported_messages where (run_id, first_id) = ($1, $2)"
            if packed := await db.value(sql, run_id, first_id):
                records = orjson.loads(zlib.decompress(packed))
                known = ((key, id) for key, id, channel_id in records if channel_id in living)
                self._posts.executemany("insert or replace into known values (?, ?)", known)

    async def _find_threads(self, db: DbConnection) -> None:
        """A thread whose parent is missing gets one: its title by its first author, or else a placeholder."""
        self._posts.execute(_FIND_THREADS)
        cursor = self._posts.execute("select * from found")
        while rows := cursor.fetchmany(AT_ONCE):
            parents = await self._stored(db, [row[-1] for row in rows if row[-1]])
            for key, channel, first_at, author, replies, opened_at, known_id in rows:
                parent = parents.get(known_id)
                if parent and parent["list_id"] == self._plan.channels[channel].id:
                    thread = key, known_id + 1, replies, known_id, parent["agent_traffic"]
                elif opened_at and not known_id:
                    thread = key, opened_at, replies, None, None
                else:
                    title = "" if known_id else self._plan.export.titles.get(key, "")
                    at = (known_id or first_at) - 1
                    thread = self._add_opener(key, channel, at, author, title), at, replies, None, None
                self._posts.execute("insert into threads values (?, ?, ?, ?, ?, ?)", [key, *thread])

    def _add_opener(self, thread: str, channel: str, at: int, author: str, title: str) -> str:
        key = f"opener {thread}"
        self._posts.execute("delete from known where key = ?", [key])
        self._posts.execute(
            "insert into posts (key, channel, at, author, text) values (?, ?, ?, ?, ?)",
            [key, channel, at, None if is_blank(title) else author, title],
        )
        self.size += 1
        return key

    async def _find_answered(self, db: DbConnection) -> None:
        cursor = self._posts.execute(
            "select distinct k.key, id from fresh join known k on k.key = answers "
            "where answers not in (select key from posts)"
        )
        while rows := cursor.fetchmany(AT_ONCE):
            stored = await self._stored(db, [id for _, id in rows])
            self.answered_names |= {key: name for key, id in rows if id in stored and (name := stored[id]["username"])}

    async def _stored(self, db: DbConnection, ids: list[int]) -> dict[int, Row]:
        rows = await db.rows(
            """select id, list_id, agent_traffic,
                   (select nullif(username, $3) as username from accounts where id = author_id)
               from messages where id = any($1) and server_id = $2""",
            ids,
            self._plan.server_id,
            DELETED_USERNAME,
        )
        return {row["id"]: row for row in rows}
