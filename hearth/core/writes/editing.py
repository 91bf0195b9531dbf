"""Editing messages, many at a time. A batch has at most one edit from each account, and so of each message."""

from hearth.core.access import rules
from hearth.core.access.audience import variant
from hearth.core.messages import building, inbox
from hearth.core.search import chunks
from hearth.core.writes import allowances, nonces
from hearth.core.writes.batch import Batch, changeable_message
from hearth.core.writes.jobs import Done, Job
from hearth.models import events
from hearth.models.errors import Forbidden
from hearth.models.shapes import MessageText

_UPDATE = f"""
    with edited as (
        update messages m
        set body = new.body, extras = new.extras, edited_at = clock_timestamp(),
            sent_digest = {nonces.DIGEST_BEFORE_EDIT}
        from unnest($1::bigint[], $2::text[], $3::text[], $4::boolean[]) new(id, body, extras, sees_agents)
        where m.id = new.id
        returning m.*, new.sees_agents
    ),
    spent as ({allowances.store_sql("$5")})
    select {building.stored("m.author_id", "m.sees_agents")} from edited m {building.AUTHOR}
"""


async def edit(batch: Batch, jobs: list[Job]) -> None:
    before = await batch.messages_named(jobs)
    accepted: dict[int, Job] = {}
    for job in jobs:
        with job:
            row = changeable_message(job, before)
            if row["author_id"] != job.account.id:
                raise Forbidden("You can only edit your own messages.", "not_author")
            rules.require_no_timeout(job.feed)
            job.checked()
            batch.allowances.spend(job.account.id, job.size, is_limited=False)
            accepted[row["id"]] = job
    if not accepted:
        return

    edits = [
        (id, job.request.body, building.extras_after(before[id]["extras"], job.extras), job.feed.sees_agents)
        for id, job in accepted.items()
    ]
    mentions = []
    for stored in await batch.db.column(_UPDATE, *zip(*edits, strict=True), batch.allowances.take_changes()):
        fields = building.fields_of(stored)
        message = MessageText.model_validate(fields)
        job, old = accepted[message.id], before[message.id]
        job.outcome = Done(200, building.encode(fields), message.id)
        blockers = job.viewer.blockers
        batch.effects.tell(
            job.feed.audience,
            events.MessageUpdated(server_id=message.server_id, message=message),
            variant(blockers, message=building.as_blocked(message.model_dump())) if blockers else (),
            agent_traffic=old["agent_traffic"],
        )
        if message.channel_id:
            names = job.mentions - inbox.mentioned(job.account.kind, old["body"])
            mentions += batch.mentions(job, names, next(batch.ids), message.id, old["agent_traffic"])
    await chunks.add_edits(batch.db, [(job.location.home_id, id, job.request.body) for id, job in accepted.items()])
    await inbox.notify(batch.db, batch.effects, mentions)
