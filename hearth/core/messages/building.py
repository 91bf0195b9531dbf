"""The one place where a `Message` is built from its columns, and where a blocked or deleted one is concealed."""

from collections.abc import Collection, Mapping
from typing import Any, TypeVar

from hearth.core.access import rules
from hearth.core.access.rules import Feed
from hearth.core.ids import time_of
from hearth.db.connection import Row
from hearth.models.shapes import Account, Message, MessageText, Place
from hearth.models.text import PALETTE

T = TypeVar("T", bound=MessageText)
Columns = Row | Mapping[str, Any]

AUTHOR = "left join accounts author on author.id = m.author_id"

_UNTOUCHED: dict[str, Any] = dict.fromkeys([*Place.model_fields, "edited_at", "reactions"]) | {"reply_count": 0}

# All that a blocked or deleted message shows. A new field is hidden until it is added here.
_SHOWN_WHEN_CONCEALED = {
    "id",
    "server_id",
    "channel_id",
    "conversation_id",
    "parent_id",
    "created_at",
    "edited_at",
    "reply_count",
    "reactions",
}


def columns(account: str, sees_agents: str) -> str:
    """SQL for the columns that `fields_of` reads, from a message `m` and the join `AUTHOR`."""
    return f"""
        m.id, m.server_id, m.channel_id, m.conversation_id, m.parent_id, m.body, m.edited_at,
        m.author_id, author.username as author_name, author.kind as author_kind,
        case when {sees_agents} then m.replies else m.plain_replies end as reply_count,
        case when m.reacted then array(
            select array[emoji, count(*), count(*) filter (where account_id = {account})] from reactions
            where message_id = m.id and {rules.sees("by_agent", sees_agents)} group by emoji order by emoji
        ) end as reactions
    """


def fields_of(row: Columns, blocked: Collection[int] = ()) -> dict[str, Any]:
    """A `Message`'s fields, for a viewer who blocks these accounts.

    They are not yet a model, because validating a whole page at once takes half as long as validating each message.
    """
    author_id, reactions = row["author_id"], row["reactions"]
    fields = {
        "id": row["id"],
        "server_id": row["server_id"],
        "channel_id": row["channel_id"],
        "conversation_id": row["conversation_id"],
        "parent_id": row["parent_id"],
        "author": {"id": author_id, "username": row["author_name"], "kind": row["author_kind"]},
        "body": row["body"],
        "created_at": time_of(row["id"]),
        "edited_at": row["edited_at"],
        "deleted": False,
        "blocked": False,
        "reply_count": row["reply_count"],
        "reactions": [{"emoji": PALETTE[i], "count": n, "mine": mine} for i, n, mine in reactions] if reactions else (),
    }
    if author_id is None or author_id in blocked:
        return _concealed(fields, deleted=author_id is None)
    return fields


def message_of(row: Columns, blocked: Collection[int] = ()) -> Message:
    return Message.model_validate(fields_of(row, blocked))


def new_message(id: int, feed: Feed, parent_id: int | None, author: Account, body: str) -> Message:
    """A message that is being sent, as it will be read back."""
    sent = {"id": id, "parent_id": parent_id, "body": body}
    by = {"author_id": author.id, "author_name": author.username, "author_kind": author.kind}
    return message_of(_UNTOUCHED | feed.place | sent | by)


def as_blocked(message: T) -> T:
    """The message as it shows to someone who blocks its author."""
    return message.model_validate(_concealed(dict(message), deleted=False))


def _concealed(fields: Mapping[str, Any], *, deleted: bool) -> dict[str, Any]:
    shown = {name: value for name, value in fields.items() if name in _SHOWN_WHEN_CONCEALED}
    return shown | {"author": None, "body": "", "deleted": deleted, "blocked": not deleted}
