"""Adding and removing reactions, many at a time.

An event states the new count, so all of a batch's reactions with one emoji to one message make a single event.
"""

from collections import defaultdict

from hearth.core.access import rules
from hearth.core.access.audience import variant
from hearth.core.writes.batch import Batch, changeable_message
from hearth.core.writes.jobs import NO_CONTENT, Job
from hearth.models.events import ReactionChanged
from hearth.models.text import PALETTE

_ASKED = "unnest($1::bigint[], $2::smallint[], $3::bigint[], $4::boolean[]) asked(id, emoji, account_id, by_agent)"
_ADD = f"""
    with flagged as (update messages set reacted = true where id = any($1) and not reacted)
    insert into reactions select * from {_ASKED} on conflict do nothing returning *
"""
_REMOVE = f"""
    delete from reactions r using {_ASKED}
    where (r.message_id, r.emoji, r.account_id) = (asked.id, asked.emoji, asked.account_id) returning r.*
"""
_COUNT = """
    select asked.*, counted.* from unnest($1::bigint[], $2::smallint[]) asked(id, emoji), lateral (
        select count(*) filter (where not by_agent) as plain, count(*) as full_view
        from reactions where (message_id, emoji) = (asked.id, asked.emoji)
    ) counted
"""


async def add(batch: Batch, jobs: list[Job]) -> None:
    await _set(batch, jobs, mine=True)


async def remove(batch: Batch, jobs: list[Job]) -> None:
    await _set(batch, jobs, mine=False)


async def _set(batch: Batch, jobs: list[Job], *, mine: bool) -> None:
    messages = await batch.messages_named(jobs)
    asked, feeds = [], {}
    for job in jobs:
        with job:
            id = changeable_message(job, messages)["id"]
            if mine:  # Taking one back is like deleting one's own message, which a timeout allows.
                rules.require_no_timeout(job.feed)
            asked.append((id, PALETTE.index(job.checked().emoji), job.account.id, job.viewer.is_agent))
            feeds[id] = job.feed
            job.outcome = NO_CONTENT
    if not asked:
        return

    changes = defaultdict(list)
    for row in await batch.db.rows(_ADD if mine else _REMOVE, *zip(*asked, strict=True)):
        changes[row["message_id"], row["emoji"]].append(row)
    for id, emoji, *counts in await batch.db.rows(_COUNT, *zip(*changes, strict=True)) if changes else ():
        message, feed, changed = messages[id], feeds[id], changes[id, emoji]
        plain, full = (
            ReactionChanged(**feed.place, parent_id=message["parent_id"], message_id=id, emoji=PALETTE[emoji], count=n)
            for n in counts
        )
        is_hidden = message["agent_traffic"] or all(row["by_agent"] for row in changed)
        variants = variant([row["account_id"] for row in changed], mine=mine)
        batch.effects.tell_views(feed.audience, plain=None if is_hidden else plain, full=full, variants=variants)
