"""Editing and deleting messages."""

from hearth.core.access import lookup, rules
from hearth.core.access.audience import variant
from hearth.core.access.rules import Feed
from hearth.core.access.transactions import Change
from hearth.core.messages import building, history, inbox, search_index
from hearth.db.connection import Row
from hearth.models import events
from hearth.models.errors import Forbidden
from hearth.models.requests import Edit, Unchecked
from hearth.models.shapes import Message, MessageText


def _text_of(message: Message) -> MessageText:
    return MessageText(**dict(message))


async def edit(change: Change, message_id: int, request: Unchecked[Edit]) -> Message:
    """Change the text of your own message. Those whom it newly mentions are notified."""
    row, feed = await lookup.locked_message(change, message_id)
    if row["author_id"] != change.viewer.id:
        raise Forbidden("You can only edit your own messages.", "not_author")
    body = request.check().body
    kind = change.viewer.account.kind
    names = inbox.mentioned(kind, body) - inbox.mentioned(kind, row["body"]) if row["channel_id"] else set()
    mentioned = (await inbox.resolve(change.db, names)).values()
    await change.lock(accounts=mentioned, changes_access=False)

    now = await change.db.value(
        "update messages set body = $2, edited_at = clock_timestamp() where id = $1 returning take_ids()",
        message_id,
        body,
    )
    await search_index.add_edit(change.db, row["home_id"], message_id, body)
    message = await history.load_existing(change, message_id, feed)
    text = _text_of(message)
    change.effects.tell(
        feed.audience,
        events.MessageUpdated(server_id=message.server_id, message=text),
        variant(change.viewer.blockers, message=building.as_blocked(text)),
        agent_traffic=row["agent_traffic"],
    )
    mentions = [inbox.Mention(id, now, message_id, feed.id, change.viewer, row["agent_traffic"]) for id in mentioned]
    await inbox.notify(change.db, change.effects, mentions)
    return message


async def delete(change: Change, message_id: int) -> None:
    """Delete your own message, or with Delete messages anyone's. One with replies leaves a placeholder."""
    row, feed = await lookup.locked_message(change, message_id)
    if row["author_id"] != change.viewer.id and not feed.can_delete:
        raise Forbidden("You can only delete your own messages here.", "not_author")
    notified = await inbox.notified_of(change.db, message_id)
    await change.lock(accounts=[row["author_id"], *notified], changes_access=False)
    if notified:
        await inbox.withdraw(change, row["server_id"], message_id)

    gone = events.MessageDeleted(
        **feed.place, parent_id=row["parent_id"], message_id=message_id, counted=row["parent_id"] is None
    )
    if row["replies"]:
        placeholder = await _leave_placeholder(change, message_id, feed)
        full: events.Event = events.MessageUpdated(server_id=row["server_id"], message=placeholder, counted=True)
    else:
        await change.db.execute("delete from messages where id = $1", message_id)
        full = gone
    plain = None if row["agent_traffic"] else full if row["plain_replies"] else gone
    blockers = await change.db.value(f"select {rules.blockers_of('$1')}", row["author_id"])
    never_counted = variant([row["author_id"], *blockers], counted=False)
    change.effects.tell_views(feed.audience, plain=plain, full=full, variants=never_counted)
    if row["parent_id"]:
        await _uncount_reply(change, row, feed)


async def _leave_placeholder(change: Change, message_id: int, feed: Feed) -> MessageText:
    """With only agents' replies under it, a placeholder is agent traffic itself."""
    await change.db.execute(
        """with unreacted as (delete from reactions where message_id = $1)
           update messages set author_id = null, body = '', edited_at = null, reacted = false,
               agent_traffic = agent_traffic or plain_replies = 0
           where id = $1""",
        message_id,
    )
    return _text_of(await history.load_existing(change, message_id, feed))


async def _uncount_reply(change: Change, reply: Row, feed: Feed) -> None:
    """A placeholder lasts, for each kind of viewer, as long as they see a reply under it."""
    parent_id, was_plain = reply["parent_id"], not reply["agent_traffic"]
    is_placeholder, replies, plain_replies = await change.db.one(
        """update messages set replies = replies - 1, plain_replies = plain_replies - $2,
               agent_traffic = agent_traffic or (author_id is null and plain_replies = $2)
           where id = $1 returning author_id is null, replies, plain_replies""",
        parent_id,
        int(was_plain),
    )
    if is_placeholder and not replies:
        await change.db.execute("delete from messages where id = $1", parent_id)

    def seen_with(count: int) -> events.Event:
        if is_placeholder and not count:
            return events.MessageDeleted(**feed.place, message_id=parent_id)
        return events.ThreadUpdated(**feed.place, message_id=parent_id, reply_count=count)

    plain = seen_with(plain_replies) if was_plain else None
    change.effects.tell_views(feed.audience, plain=plain, full=seen_with(replies))
