"""Joining servers, many accounts at a time."""

from collections import defaultdict

from hearth.core.servers import members
from hearth.core.writes.batch import Batch
from hearth.core.writes.jobs import Done, Job
from hearth.models.errors import Refusal


async def join(batch: Batch, jobs: list[Job]) -> None:
    by_server = defaultdict(list)
    for job in jobs:
        with job:
            job.viewer.require_unlimited()
            job.checked()
            by_server[job.location.home_id, job.request.code].append(job)
    for (server_id, code), its_jobs in by_server.items():
        results = await members.join(batch, server_id, code, [job.account for job in its_jobs])
        for job in its_jobs:
            result = results[job.account.id]
            job.outcome = result if isinstance(result, Refusal) else Done(200, result)
