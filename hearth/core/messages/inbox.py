"""Mentions, and the notifications that they leave."""

from collections.abc import Collection
from typing import NamedTuple

from hearth.core.access import lookup, rules
from hearth.core.access.audience import Effects
from hearth.core.access.transactions import Change, Snapshot, Writer
from hearth.core.access.viewer import Viewer
from hearth.core.limits import PAGE
from hearth.core.messages import history
from hearth.db.connection import DbConnection
from hearth.models import events
from hearth.models.requests import Before, Unchecked
from hearth.models.shapes import Inbox, Kind, Notification
from hearth.models.text import mentioned_names


class Name(NamedTuple):
    kind: Kind
    key: str


def mentioned(author_kind: Kind, body: str) -> set[Name]:
    return {Name(author_kind, name) for name in mentioned_names(body)}


async def resolve(db: DbConnection, names: Collection[Name]) -> dict[Name, int]:
    """The accounts with these names. Lock them before notifying, or they could be marking the inbox read just then."""
    if not names:
        return {}
    rows = await db.rows(
        """select kind, name_key, id from unnest($1::text[], $2::text[]) asked(kind, key) join accounts using (kind)
           where name_key = key collate "C" and not deleted""",
        *zip(*names, strict=True),
    )
    return {Name(kind, key): id for kind, key, id in rows}


class Mention(NamedTuple):
    account_id: int
    notification_id: int
    message_id: int
    channel_id: int
    author: Viewer
    agent_traffic: bool


async def notify(db: DbConnection, effects: Effects, mentions: Collection[Mention]) -> None:
    """Notify those who can see the message, once for each message. Call this after storing the messages."""
    wanted = [m for m in mentions if m.account_id != m.author.id and not m.author.has_block_with(m.account_id)]
    if not wanted:
        return
    channels = await lookup.load_channels(db, {(m.account_id, m.channel_id) for m in wanted})
    seen = [
        (m.account_id, m.notification_id, m.message_id, m.channel_id, m.author.id, m.agent_traffic)
        for m in wanted
        if (channel := channels.get((m.account_id, m.channel_id))) and rules.is_seen(m.agent_traffic, channel)
    ]
    if not seen:
        return
    added = await db.rows(
        """insert into notifications (account_id, id, message_id, channel_id, author_id, agent_traffic)
           select * from unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::bigint[], $5::bigint[], $6::boolean[])
           on conflict do nothing returning account_id, message_id, id""",
        *zip(*seen, strict=True),
    )
    loaded = await history.load_found(db, [(row["account_id"], row["message_id"]) for row in added])
    for row, found in zip(added, loaded, strict=True):
        notification = Notification(**dict(found), id=row["id"], read=False)
        event = events.NotificationCreated(server_id=found.message.server_id, notification=notification)
        effects.tell_account(row["account_id"], event, event.server_id)


async def withdraw(change: Writer, message_ids: Collection[int]) -> None:
    """Remove these messages' notifications, and tell those whose inbox showed them."""
    shown = await change.db.rows(
        f"""
        with removed as (delete from notifications where message_id = any($1) returning *)
        select n.account_id, server_id, n.id, n.read from removed n, lateral (
            select me.server_id {lookup.channel_viewer("n.account_id", "n.channel_id")}
                and {rules.sees("n.agent_traffic", "me.sees_agents")}
                and {rules.not_blocked("n.author_id", "n.account_id")}
            limit 1
        ) shown
        """,
        message_ids,
    )
    for account_id, server_id, id, read in shown:
        event = events.NotificationRemoved(server_id=server_id, notification_id=id, read=read)
        change.effects.tell_account(account_id, event, server_id)


def _channels_seen(condition: str) -> str:
    return f"""array(
        select c.id from {rules.CHANNEL_VIEWERS}
        where me.account_id = $1 and {rules.within_limit("me.server_id", "$2")} and {condition}
    )"""


_SHOWN = f"""
    account_id = $1 and {rules.not_blocked("author_id", "$1")} and channel_id = any(
        case when agent_traffic then {_channels_seen("me.sees_agents")} else {_channels_seen("true")} end
    )
"""


async def list_notifications(at: Snapshot, query: Unchecked[Before]) -> Inbox:
    """Your inbox: mentions in messages that you can still see."""
    who = at.viewer.id, at.viewer.server_ids
    rows = await at.db.rows(
        f"select id, message_id, read from notifications where {_SHOWN} and id < $3 order by id desc limit $4",
        *who,
        query.check().bound,
        PAGE + 1,
    )
    found = await history.found_by(at, [row["message_id"] for row in rows[:PAGE]])
    return Inbox(
        notifications=[
            Notification(**dict(each), id=row["id"], read=row["read"]) for row, each in zip(rows, found, strict=False)
        ],
        unread=await at.db.value(f"select count(*) from notifications where {_SHOWN} and not read", *who),
        has_more=len(rows) > PAGE,
    )


async def mark_all_read(change: Change) -> None:
    """Mark your notifications read; with a server-limited token, those of its servers."""
    await change.lock(changes_access=False)
    viewer = change.viewer
    server_of = "(select server_id from channels where id = channel_id)"
    server_ids = await change.db.column(
        f"""with marked as (
                update notifications set read = true
                where account_id = $1 and not read and {rules.within_limit(server_of, "$2")} returning channel_id
            )
            select distinct case when $2 is not null then {server_of} end from marked""",
        viewer.id,
        viewer.server_ids,
    )
    for server_id in server_ids:
        change.effects.tell_account(viewer.id, events.NotificationsRead(server_id=server_id), server_id)
