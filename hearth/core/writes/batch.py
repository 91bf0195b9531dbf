"""A batch: the transaction in which jobs are applied, with its locks held."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from hearth.core.access import rules
from hearth.core.access.audience import Effects
from hearth.core.messages import history, inbox
from hearth.core.writes.allowances import Allowances
from hearth.core.writes.jobs import Job
from hearth.core.writes.nonces import Nonces
from hearth.db.connection import DbConnection, Row
from hearth.models.errors import NotFound


@dataclass
class Batch:
    db: DbConnection
    effects: Effects
    ids: Iterator[int]
    """One for each unit of its jobs' work."""
    mentioned: Mapping[inbox.Name, int]
    """The accounts that the jobs mention, which are locked too if they are members of the job's home."""
    allowances: Allowances
    nonces: Nonces
    locked_out: list[Job]
    """Jobs that are left for later, because someone else holds a lock that they need."""

    async def messages_named(self, jobs: Iterable[Job]) -> dict[int | str, Row]:
        """The stored rows of the messages that these jobs name, by id."""
        ids = {job.target.key for job in jobs if job.target.kind == "message"}
        rows = await self.db.rows("select * from messages where id = any($1)", ids) if ids else []
        return {row["id"]: row for row in rows}

    def mentions(
        self, job: Job, names: set[inbox.Name], id: int, message_id: int, agent_traffic: bool
    ) -> list[inbox.Mention]:
        """The mentions that a job makes, of those names that exist. Each one's notification gets `id`."""
        return [
            inbox.Mention(self.mentioned[name], id, message_id, job.feed.id, job.viewer, agent_traffic)
            for name in names & self.mentioned.keys()
        ]


def seen_message(job: Job, messages: Mapping[int | str, Row]) -> Row:
    """The message or placeholder that a job names, if its viewer sees it."""
    row = messages.get(job.target.key)
    if row is None or not rules.is_seen(row["agent_traffic"], job.feed):
        raise NotFound
    return row


def thread_parent(job: Job, messages: Mapping[int | str, Row]) -> Row:
    """Like `seen_message`, but it must be one that can have replies."""
    row = seen_message(job, messages)
    history.require_thread(row, job.feed)
    return row


def changeable_message(job: Job, messages: Mapping[int | str, Row]) -> Row:
    """Like `seen_message`, but a placeholder is 404."""
    row = seen_message(job, messages)
    if row["author_id"] is None:
        raise NotFound
    return row
