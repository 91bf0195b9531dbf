"""Turning posts into messages, and storing them."""

import zlib
from array import array
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

import orjson

from hearth.core import limits
from hearth.core.ids import time_of
from hearth.db.connection import DbConnection
from hearth.importing.export import fill_slots
from hearth.importing.plan import Plan
from hearth.importing.report import Kept, LeftOut, Report
from hearth.importing.selection import Selected, Selection
from hearth.models.base import MAX_ID
from hearth.models.splitting import split

MAX_PROBES = 100_000

# A message's id names its thread's list, as a channel's or a conversation's id names theirs. So it may share it with
# nothing that has a list, or whose list will be purged.
_TAKEN = " union all ".join(
    f"select {column} from {table} where {column} = any($1)"
    for table, column in [
        ("messages", "id"),
        ("channels", "id"),
        ("servers", "id"),
        ("accounts", "id"),
        ("participants", "conversation_id"),
        ("purges", "feed_id"),
    ]
)
_MESSAGE = "id server_id channel_id parent_id author_id agent_traffic body edited_at pin_id reacted"
_REACTION = "message_id emoji account_id by_agent"
# A placeholder lasts, for each kind of viewer, as long as they see a reply under it.
_COUNT_REPLIES = """
    with counted as (
        update messages p set (replies, plain_replies, agent_traffic) = (
            select count(*), count(*) filter (where not agent_traffic),
                case when p.author_id is null then bool_and(agent_traffic) else p.agent_traffic end
            from messages where list_id = p.id
        )
        where id = any($1) returning id
    )
    select count(*) from counted
"""


@dataclass(slots=True)
class _OpenThread:
    parent_id: int
    is_hidden: bool
    replies_to_come: int


@dataclass
class Rows:
    messages: list[tuple[object, ...]] = field(default_factory=list)
    reactions: set[tuple[object, ...]] = field(default_factory=set)
    """Two people of the export may have one account here."""
    records: list[tuple[str, int, int]] = field(default_factory=list)
    """Each post's key, first message and channel."""


class Composer:
    """Makes the rows of some channels' posts, which it must get in order. It counts them in the report."""

    def __init__(self, plan: Plan, selection: Selection, report: Report) -> None:
        self._plan, self._selection, self._report = plan, selection, report
        self._open: dict[str, _OpenThread] = {}
        self._pins = Counter(plan.pins)
        self._last_id = 0
        self.oldest_id = MAX_ID
        self.parent_ids = array("q")
        """Of the new threads."""
        self.old_parent_ids: set[int] = set()

    async def compose(self, db: DbConnection, posts: list[Selected]) -> Rows:
        bodies = [self._bodies(post) for post in posts]
        ids = await _free_ids(
            db, [post.at for post, parts in zip(posts, bodies, strict=True) for _ in parts], self._last_id
        )
        self.oldest_id, self._last_id = min(self.oldest_id, ids[0]), ids[-1]
        rows, used = Rows(), 0
        for post, parts in zip(posts, bodies, strict=True):
            self._add(rows, post, parts, ids[used : used + len(parts)])
            used += len(parts)
        return rows

    def _bodies(self, post: Selected) -> list[str]:
        if post.author is None:
            return [""]
        text = fill_slots(post.text, self._plan.name_of)
        if post.answers is None:
            return split(text)
        name = self._selection.answered_names.get(post.answers)
        if post.answered_author:
            name = self._plan.name_of("@", post.answered_author)
        whom = f"@{name}" if name else "an earlier message"
        return split(f"Replying to {whom}:\n{text}")

    def _add(self, rows: Rows, post: Selected, bodies: list[str], ids: list[int]) -> None:
        """A post's pin, reactions and thread go with its first part."""
        first, channel_id, kept = ids[0], self._plan.channels[post.channel].id, self._report.kept
        author = self._plan.accounts[post.author] if post.author else None
        is_by_bot = author is not None and author.kind == "agent"
        parent_id, is_under_bot = self._parent_of(post) if post.opener else (None, False)
        is_hidden = is_by_bot or is_under_bot
        if post.replies:
            self._open[post.key] = _OpenThread(first, is_hidden, post.replies)
            self.parent_ids.append(first)
        pin_id = first if post.pinned and self._may_pin(channel_id, is_hidden) else None
        reacted, place = post.reactions is not None, (self._plan.server_id, channel_id, parent_id)
        for id, body in zip(ids, bodies, strict=True):
            edited_at = None if post.edited is None else time_of(max(post.edited, id))
            rows.messages.append((id, *place, author and author.id, is_hidden, body, edited_at, pin_id, reacted))
            pin_id, reacted = None, False
        rows.records.append((post.key, first, channel_id))
        for emoji, key in orjson.loads(post.reactions) if post.reactions else ():
            account = self._plan.accounts[key]
            rows.reactions.add((first, emoji, account.id, account.kind == "agent"))
        if parent_id:
            kept[Kept.REPLIES] += 1
        if is_hidden:
            kept[Kept.BY_BOTS if is_by_bot else Kept.UNDER_BOTS] += 1
        if len(bodies) > 1:
            kept[Kept.SPLIT] += 1

    def _parent_of(self, post: Selected) -> tuple[int, bool]:
        if post.parent_id:
            self.old_parent_ids.add(post.parent_id)
            return post.parent_id, bool(post.is_parent_hidden)
        assert post.opener
        thread = self._open[post.opener]
        thread.replies_to_come -= 1
        if not thread.replies_to_come:
            del self._open[post.opener]
        return thread.parent_id, thread.is_hidden

    def _may_pin(self, channel_id: int, is_hidden: bool) -> bool:
        self._pins[channel_id, is_hidden] += 1
        if has_room := self._pins[channel_id, is_hidden] <= limits.PINS.maximum:
            self._report.kept[Kept.PINS] += 1
        else:
            self._report.left_out[LeftOut.PINS] += 1
        return has_room


async def _free_ids(db: DbConnection, times: list[int], after: int) -> list[int]:
    """For each time, the first microsecond from then on that follows the one before and is nobody's id."""
    taken = set[int]()
    for attempt in count():
        ids, id = [], after
        for time in times:
            id = max(id + 1, time)
            while id in taken:
                id += 1
            ids.append(id)
        if not (clashes := await db.column(_TAKEN, ids)):
            break
        # Looking further each time gets quickly past a long run of ids, such as an earlier import of this export has.
        reach = min(2**attempt, MAX_PROBES // len(clashes) + 1)
        taken.update(clashes, await db.column(_TAKEN, list({id + n + 1 for id in clashes for n in range(reach)})))
    return ids


async def store(db: DbConnection, run_id: int, rows: Rows) -> None:
    await db.copy_rows("messages", _MESSAGE.split(), rows.messages)
    await db.copy_rows("reactions", _REACTION.split(), rows.reactions)
    records = zlib.compress(orjson.dumps(rows.records), level=1)
    await db.execute("insert into imported_messages values ($1, $2, $3)", run_id, rows.messages[0][0], records)


async def settle_threads(db: DbConnection, parent_ids: Sequence[int]) -> bool:
    """Count these parents' replies, and make their writers follow them. Returns False if a parent is gone."""
    found = await db.value(_COUNT_REPLIES, list(parent_ids))
    await db.execute("select follow_past_threads($1)", list(parent_ids))
    return bool(found == len(parent_ids))
