"""Choosing to follow threads, or to stop, many at a time."""

from hearth.core.messages import threads
from hearth.core.messages.threads import Following
from hearth.core.messages.unread import Marks
from hearth.core.writes.batch import Batch, thread_parent
from hearth.core.writes.jobs import NO_CONTENT, Job


async def choose(batch: Batch, jobs: list[Job], *, following: bool) -> None:
    """A thread that is newly followed starts with all read."""
    parents, feeds = await batch.messages_named(jobs), {}
    for job in jobs:
        with job:
            feeds[thread_parent(job, parents)["id"], job.account.id] = job.feed
            job.outcome = NO_CONTENT
    if not feeds:
        return
    changed = await threads.store(batch, [Following(*key, feed.id, following) for key, feed in feeds.items()])
    marks = Marks()
    for parent_id, account_id, *_ in changed if following else ():
        marks.add(account_id, feeds[parent_id, account_id], None, parent_id)
    await marks.store(batch.db, batch.effects)
