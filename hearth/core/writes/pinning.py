"""Pinning and unpinning messages."""

from hearth.core import limits
from hearth.core.access import rules
from hearth.core.writes.batch import Batch, changeable_message
from hearth.core.writes.jobs import NO_CONTENT, Job
from hearth.models.events import PinChanged


async def choose(batch: Batch, jobs: list[Job], *, pinned: bool) -> None:
    """One at a time, since each may take the last place."""
    for job in jobs:
        with job:
            row = changeable_message(job, await batch.messages_named([job]))
            rules.require_can_pin(job.feed)
            if (row["pin_id"] is not None) != pinned:
                if pinned:
                    await limits.PINS.enforce(batch.db, row["id"], adding=1)
                pin_id = next(batch.ids) if pinned else None
                await batch.db.execute("update messages set pin_id = $2 where id = $1", row["id"], pin_id)
                event = PinChanged(**job.feed.place, parent_id=row["parent_id"], message_id=row["id"], pinned=pinned)
                batch.effects.tell(job.feed.audience, event, agent_traffic=row["agent_traffic"])
            job.outcome = NO_CONTENT
