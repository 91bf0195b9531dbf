"""Deleting messages. One with replies leaves a placeholder."""

from hearth.core.access import rules
from hearth.core.access.audience import variant
from hearth.core.access.rules import Feed
from hearth.core.access.transactions import Transaction, account_locks, try_locks
from hearth.core.messages import history, inbox
from hearth.core.writes.batch import Batch, changeable_message
from hearth.core.writes.jobs import NO_CONTENT, Job
from hearth.db.connection import Row
from hearth.models import events
from hearth.models.errors import Forbidden
from hearth.models.shapes import MessageText


async def delete(batch: Batch, jobs: list[Job]) -> None:
    """One at a time, since deleting a reply can change or remove the message that the next job names."""
    waiting = set()
    for job in jobs:
        if job.account.id in waiting:
            continue
        with job:
            row = changeable_message(job, await batch.messages_named([job]))
            if row["author_id"] != job.account.id and not job.feed.can_delete:
                raise Forbidden("You can only delete your own messages here.", "not_author")
            notified = await inbox.notified_of(batch.db, row["id"])
            if not await try_locks(batch.db, account_locks([row["author_id"], *notified])):
                batch.locked_out.append(job)
                waiting.add(job.account.id)
                continue
            if notified:
                await inbox.withdraw(batch, row["server_id"], row["id"])
            await _remove(batch, job, row)
            job.outcome = NO_CONTENT


async def _remove(batch: Batch, job: Job, row: Row) -> None:
    message_id, feed = row["id"], job.feed
    gone = events.MessageDeleted(
        **feed.place, parent_id=row["parent_id"], message_id=message_id, counted=row["parent_id"] is None
    )
    if row["replies"]:
        placeholder = await _leave_placeholder(Transaction(batch.db, job.viewer), message_id, feed)
        full: events.Event = events.MessageUpdated(server_id=row["server_id"], message=placeholder, counted=True)
    else:
        await batch.db.execute("delete from messages where id = $1", message_id)
        full = gone
    plain = None if row["agent_traffic"] else full if row["plain_replies"] else gone
    blockers = await batch.db.value(f"select {rules.blockers_of('$1')}", row["author_id"])
    never_counted = variant([row["author_id"], *blockers], counted=False)
    batch.effects.tell_views(feed.audience, plain=plain, full=full, variants=never_counted)
    if row["parent_id"]:
        await _uncount_reply(batch, row, feed)


async def _leave_placeholder(at: Transaction, message_id: int, feed: Feed) -> MessageText:
    """With only agents' replies under it, a placeholder is agent traffic itself."""
    await at.db.execute(
        """with unreacted as (delete from reactions where message_id = $1)
           update messages set author_id = null, body = '', edited_at = null, sent_digest = null, reacted = false,
               agent_traffic = agent_traffic or plain_replies = 0
           where id = $1""",
        message_id,
    )
    return MessageText.model_validate(await history.load(at, message_id, feed))


async def _uncount_reply(batch: Batch, reply: Row, feed: Feed) -> None:
    """A placeholder lasts, for each kind of viewer, as long as they see a reply under it."""
    parent_id, was_plain = reply["parent_id"], not reply["agent_traffic"]
    is_placeholder, replies, plain_replies = await batch.db.one(
        """update messages set replies = replies - 1, plain_replies = plain_replies - $2,
               agent_traffic = agent_traffic or (author_id is null and plain_replies = $2)
           where id = $1 returning author_id is null, replies, plain_replies""",
        parent_id,
        int(was_plain),
    )
    if is_placeholder and not replies:
        await batch.db.execute("delete from messages where id = $1", parent_id)

    def seen_with(count: int) -> events.Event:
        if is_placeholder and not count:
            return events.MessageDeleted(**feed.place, message_id=parent_id)
        return events.ThreadUpdated(**feed.place, message_id=parent_id, reply_count=count)

    plain = seen_with(plain_replies) if was_plain else None
    batch.effects.tell_views(feed.audience, plain=plain, full=seen_with(replies))
