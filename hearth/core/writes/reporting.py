"""Reporting messages, and dismissing their reports."""

from hearth.core.access import rules
from hearth.core.access.rules import ChannelFeed
from hearth.core.servers import reports
from hearth.core.writes.batch import Batch, changeable_message
from hearth.core.writes.jobs import NO_CONTENT, Job
from hearth.models.errors import Invalid, TooMany

MAX_PER_HOUR = 20  # Reports are anonymous, so moderators can't stop a flood of them themselves.

_WAIT = f"""
    select ceil(extract(epoch from at + interval '1 hour' - now()))::integer from reports
    where reporter_id = $1 and at between now() - interval '1 hour' and now() and message_id <> $2
    order by at desc offset {MAX_PER_HOUR - 1} limit 1
"""
# A dismissed report can be made again only if the message has been edited since.
_ADD = """
    insert into reports (message_id, reporter_id, id, server_id, channel_id, agent_traffic, reason)
    values ($1, $2, $3, $4, $5, $6, $7)
    on conflict (message_id, reporter_id) do update
    set id = excluded.id, at = excluded.at, reason = excluded.reason, dismissed_at = null
    where reports.dismissed_at < $8
"""
_DISMISS = f"""
    update reports set dismissed_at = clock_timestamp()
    where message_id = $1 and dismissed_at is null and {rules.sees("agent_traffic", "$2")} returning agent_traffic
"""


async def report(batch: Batch, jobs: list[Job]) -> None:
    """The moderators are told once for all of a batch's reports in a channel."""
    messages, changed = await batch.messages_named(jobs), {}
    for job in jobs:
        with job:
            row, channel = changeable_message(job, messages), job.feed
            if not isinstance(channel, ChannelFeed):
                raise Invalid("A conversation has no moderators; you can block the person instead.", "no_moderators")
            if row["author_id"] == job.account.id:
                raise Invalid("You can't report your own message; delete it instead.")
            reason = job.checked().reason
            if wait := await batch.db.value(_WAIT, job.account.id, row["id"]):
                raise TooMany(f"You can report {MAX_PER_HOUR} messages an hour at most.", retry_after=wait)
            is_hidden = rules.is_agent_traffic(job.viewer.is_agent, row)
            new = row["id"], job.account.id, next(batch.ids), channel.server_id, channel.id, is_hidden, reason
            if await batch.db.execute(_ADD, *new, row["edited_at"]):
                changed[channel.id, is_hidden] = channel
            job.outcome = NO_CONTENT
    for (_, is_hidden), channel in changed.items():
        await reports.announce(batch, channel, agent_traffic=is_hidden)


async def dismiss(batch: Batch, jobs: list[Job]) -> None:
    messages = await batch.messages_named(jobs)
    for job in jobs:
        with job:
            row, channel = changeable_message(job, messages), job.feed
            rules.require_can_delete(channel)
            assert isinstance(channel, ChannelFeed)
            if hidden := await batch.db.column(_DISMISS, row["id"], channel.sees_agents):
                await reports.announce(batch, channel, agent_traffic=all(hidden))
            job.outcome = NO_CONTENT
