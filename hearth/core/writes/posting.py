"""Webhooks' posts. A post is one job, so its messages commit together, with no other between them."""

from collections.abc import Callable

from hearth.core.access import rules
from hearth.core.messages import building
from hearth.core.servers import webhooks
from hearth.core.servers.webhooks import Poster
from hearth.core.writes import allowances, sending
from hearth.core.writes.batch import Batch
from hearth.core.writes.jobs import Action, Done, Job, Outcome, Target


def job_for(poster: Poster, bodies: list[str], done: Callable[[Outcome], object]) -> Job:
    """It has no `mentions`, so it notifies nobody. Its outcome has the first message."""
    job = Job(Action.POST, poster.viewer, Target("channel", poster.channel.id), None, done)
    job.request, job.work, job.size = bodies, len(bodies), sum(len(body.encode()) for body in bodies)
    return job


async def post(batch: Batch, jobs: list[Job]) -> None:
    posters = await webhooks.load_posters(batch.db, {job.account.id for job in jobs})
    accepted = []
    for job in jobs:
        with job:
            if (poster := posters.get(job.account.id)) is None:
                raise webhooks.unknown()
            job.viewer, job.feed = poster.viewer, poster.channel
            rules.require_can_post(poster.channel)
            batch.allowances.spend(job.account.id, 0, is_limited=True, rate=allowances.POSTING)
            # A server's webhooks share one daily allowance, or making more of them would raise it.
            batch.allowances.spend(poster.channel.server_id, job.size, is_limited=False)
            new = [building.new_message(next(batch.ids), job.feed, None, job.account, b, None) for b in job.request]
            accepted += [sending.Accepted(job, message, agent_traffic=True, extras=None) for message in new]
            job.outcome = Done(201, building.encode(new[0]), new[0]["id"])
    await sending.deliver(batch, accepted, parents={})
