"""Moving read marks, many at a time."""

from hearth.core.messages.unread import Marks
from hearth.core.writes.batch import Batch
from hearth.core.writes.jobs import NO_CONTENT, Job


async def mark(batch: Batch, jobs: list[Job]) -> None:
    marks = Marks()
    for job in jobs:
        with job:
            marks.add(job.account.id, job.feed, job.checked().message_id)
            job.outcome = NO_CONTENT
    await marks.store(batch.db, batch.effects)
