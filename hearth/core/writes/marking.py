"""Moving read marks, many at a time."""

from hearth.core.messages.unread import Marks
from hearth.core.writes.batch import Batch, thread_parent
from hearth.core.writes.jobs import NO_CONTENT, Job


async def mark(batch: Batch, jobs: list[Job]) -> None:
    marks, parents = Marks(), await batch.messages_named(jobs)
    for job in jobs:
        with job:
            parent_id = thread_parent(job, parents)["id"] if job.target.kind == "message" else None
            marks.add(job.account.id, job.feed, job.checked().message_id, parent_id)
            job.outcome = NO_CONTENT
    await marks.store(batch.db, batch.effects)
