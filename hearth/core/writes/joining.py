"""Joining and leaving servers, many accounts at a time."""

from collections import defaultdict

from hearth.core.access import lookup, transactions
from hearth.core.servers import members
from hearth.core.writes.batch import Batch
from hearth.core.writes.jobs import NO_CONTENT, Done, Job
from hearth.models.errors import Forbidden, NotFound, Refusal


async def join(batch: Batch, jobs: list[Job]) -> None:
    by_server = defaultdict(list)
    for job in jobs:
        with job:
            job.viewer.require_unlimited()
            job.checked()
            by_server[job.location.home_id, job.request.code].append(job)
    for (server_id, code), its_jobs in by_server.items():
        results = await members.join(batch, server_id, code, [job.viewer.account for job in its_jobs])
        for job in its_jobs:
            result = results[job.account.id]
            job.outcome = result if isinstance(result, Refusal) else Done(200, result.to_json())


async def leave(batch: Batch, jobs: list[Job]) -> None:
    by_server = defaultdict(list)
    for job in jobs:
        by_server[job.location.home_id].append(job)
    for server_id, its_jobs in by_server.items():
        standings = await lookup.load_standings(batch.db, server_id, [job.account.id for job in its_jobs])
        leaving = []
        for job in its_jobs:
            with job:
                if not job.viewer.reaches(server_id) or (standing := standings.get(job.account.id)) is None:
                    raise NotFound
                if standing.is_owner:
                    raise Forbidden("Owners can't leave their own server.", "owner_stays")
                leaving.append(job.account.id)
                del standings[job.account.id]  # The second request of a double click finds them gone.
                job.outcome = NO_CONTENT
        if leaving:
            await transactions.change_versions(batch.db, [server_id])
            await members.end_membership(batch, server_id, leaving)
