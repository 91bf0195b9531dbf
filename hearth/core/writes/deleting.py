"""Deleting messages, many at a time. One with replies leaves a placeholder."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from hearth.core.access import rules
from hearth.core.access.audience import Effects, variant
from hearth.core.access.rules import ChannelFeed, Feed
from hearth.core.access.transactions import account_locks, held_elsewhere
from hearth.core.messages import building, inbox
from hearth.core.servers import audit
from hearth.core.servers.audit import Deed
from hearth.core.writes.batch import Batch, changeable_message
from hearth.core.writes.jobs import NO_CONTENT, Action, Job
from hearth.db.connection import DbConnection, Row
from hearth.models import events
from hearth.models.errors import Forbidden, NotFound, Refusal


@dataclass(slots=True)
class _Message:
    """A message or a parent, as the batch's deletions so far have left it."""

    id: int
    parent_id: int | None
    author_id: int | None
    replies: int
    plain_replies: int
    agent_traffic: bool

    @property
    def is_gone(self) -> bool:
        return self.author_id is None and not self.replies

    def hide_if_only_for_agents(self) -> None:
        """A placeholder lasts, for each kind of viewer, as long as they see a reply under it."""
        self.agent_traffic |= self.author_id is None and not self.plain_replies


async def delete(batch: Batch, jobs: list[Job]) -> None:
    accepted = await _accept(batch, jobs)
    if not accepted:
        return
    await inbox.withdraw(batch, list(accepted))
    rows = await batch.db.rows(
        f"""select id, parent_id, author_id, replies, plain_replies, agent_traffic, {rules.blockers_of("author_id")}
            from messages where id = any($1 || array(select parent_id from messages where id = any($1)))""",
        list(accepted),
    )
    messages, blockers = {row["id"]: _Message(*row[:-1]) for row in rows}, {row["id"]: row[-1] for row in rows}
    await audit.record_many(batch.db, [deed for id, job in accepted.items() if (deed := _deed(job, messages[id]))])
    for id, job in accepted.items():
        message, was_plain = messages[id], not messages[id].agent_traffic
        _remove(batch.effects, job.feed, message, blockers[id])
        if message.parent_id:
            _uncount_reply(batch.effects, job.feed, messages[message.parent_id], was_plain=was_plain)
    await _store(batch.db, list(messages.values()))


def _deletable(job: Job, messages: Mapping[int | str, Row]) -> Row:
    if job.action is Action.SWEEP:  # A ban also takes the replies under agents, which its moderator may not see.
        if (row := messages.get(job.target.key)) is None or row["author_id"] is None:
            raise NotFound
    else:
        row = changeable_message(job, messages)
    if row["author_id"] != job.account.id and not job.feed.can_delete:
        raise Forbidden("You can only delete your own messages here.", "not_author")
    job.checked()
    return row


async def _accept(batch: Batch, jobs: list[Job]) -> dict[int, Job]:
    """The jobs that go ahead, by message. Each has locked the message's author and those whom it notified."""
    messages, wanted = await batch.messages_named(jobs), set()
    for job in jobs:
        with suppress(Refusal):
            wanted.add(_deletable(job, messages)["id"])
    sql = """select id, author_id || array(select account_id from notifications where message_id = m.id) as involved
             from messages m where id = any($1)"""
    involved = {row["id"]: row["involved"] for row in await batch.db.rows(sql, wanted)}
    held = await held_elsewhere(batch.db, account_locks(id for ids in involved.values() for id in ids))

    accepted, waiting = {}, set()
    for job in jobs:
        if job.account.id in waiting:
            continue
        with job:
            id = _deletable(job, messages)["id"]
            if held.isdisjoint(account_locks(involved[id])):
                accepted[id], job.outcome = job, NO_CONTENT
                del messages[id]  # The second request of a double click finds it gone.
            else:
                batch.locked_out.append(job)
                waiting.add(job.account.id)
    return accepted


def _deed(job: Job, message: _Message) -> audit.Done | None:
    """A ban has one entry for all that it deletes."""
    if job.action is Action.SWEEP or message.author_id == job.account.id:
        return None
    channel = job.feed
    assert isinstance(channel, ChannelFeed)
    deed = Deed(
        "message.deleted", message.author_id, channel, reason=job.request.reason, agent_traffic=message.agent_traffic
    )
    return job.viewer, channel.server_id, deed


def _remove(effects: Effects, feed: Feed, message: _Message, blockers: list[int]) -> None:
    parent_id = message.parent_id
    gone = events.MessageDeleted(**feed.place, parent_id=parent_id, message_id=message.id, counted=parent_id is None)
    full: events.Event = gone
    if message.replies:
        full = events.MessageUpdated(
            server_id=gone.server_id, message=building.placeholder(message.id, feed), counted=True
        )
    plain = None if message.agent_traffic else full if message.plain_replies else gone
    never_counted = variant([message.author_id or 0, *blockers], counted=False)
    effects.tell_views(feed.audience, plain=plain, full=full, variants=never_counted)
    message.author_id = None
    message.hide_if_only_for_agents()


def _uncount_reply(effects: Effects, feed: Feed, parent: _Message, *, was_plain: bool) -> None:
    parent.replies -= 1
    parent.plain_replies -= was_plain
    parent.hide_if_only_for_agents()

    def seen_with(count: int) -> events.Event:
        if parent.author_id is None and not count:
            return events.MessageDeleted(**feed.place, message_id=parent.id)
        return events.ThreadUpdated(**feed.place, message_id=parent.id, reply_count=count)

    plain = seen_with(parent.plain_replies) if was_plain else None
    effects.tell_views(feed.audience, plain=plain, full=seen_with(parent.replies))


async def _store(db: DbConnection, messages: list[_Message]) -> None:
    if gone := [each.id for each in messages if each.is_gone]:
        await db.execute(
            "with unread as (delete from reads where feed_id = any($1)) delete from messages where id = any($1)", gone
        )
    if kept := [each for each in messages if not each.is_gone]:
        await db.execute(
            """update messages m set replies = new.replies, plain_replies = new.plain, agent_traffic = new.traffic
               from unnest($1::bigint[], $2::int[], $3::int[], $4::boolean[]) new(id, replies, plain, traffic)
               where m.id = new.id""",
            *zip(*[(each.id, each.replies, each.plain_replies, each.agent_traffic) for each in kept], strict=True),
        )
    if placeholders := [each.id for each in kept if each.author_id is None]:
        await db.execute(
            """with unreacted as (delete from reactions where message_id = any($1)),
               unreported as (delete from reports where message_id = any($1))
               update messages
               set author_id = null, body = '', extras = null, edited_at = null, sent_digest = null, reacted = false,
                   pin_id = null
               where id = any($1) and author_id is not null""",
            placeholders,
        )
