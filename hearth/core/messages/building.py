"""The one place where a `Message` is built from its columns, and where a blocked or deleted one is concealed.

It is built as plain values under the names that its JSON has, since making the model takes several times as long.
"""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, TypeAlias

import orjson

from hearth.core.access import rules
from hearth.core.access.rules import Feed
from hearth.core.ids import time_of
from hearth.models.shapes import Account, Message, MessageText
from hearth.models.text import PALETTE

Fields: TypeAlias = dict[str, Any]
MessageJson: TypeAlias = Annotated[bytes, Message]
Stored: TypeAlias = tuple[Any, ...]
"""The value of `stored`."""

AUTHOR = "left join accounts author on author.id = m.author_id"

# All that a blocked or deleted message shows. A new field is hidden until it is added here.
_SHOWN_WHEN_CONCEALED = {
    "id",
    "serverId",
    "channelId",
    "conversationId",
    "parentId",
    "createdAt",
    "editedAt",
    "replyCount",
    "reactions",
    "pinned",
}


_NO_EXTRAS: Fields = {"actions": (), "sources": ()}


def stored(account: str, sees_agents: str) -> str:
    """SQL for what `fields_of` reads, from a message `m` and the join `AUTHOR`. As one value, a page fits one row."""
    return f"""row(
        m.id, m.server_id, m.channel_id, m.conversation_id, m.parent_id, m.body, m.edited_at, m.pin_id is not null,
        m.extras, m.author_id, author.username, author.kind, author.display_name,
        case when {sees_agents} then m.replies else m.plain_replies end,
        case when m.reacted then array_to_json(array(
            select array[emoji, count(*), count(*) filter (where account_id = {account})] from reactions
            where message_id = m.id and {rules.sees("by_agent", sees_agents)} group by emoji order by emoji
        ))::text end
    )"""


def fields_of(row: Stored, blocked: Collection[int] = ()) -> Fields:
    """A `Message`, for a viewer who blocks these accounts."""
    id, server_id, channel_id, conversation_id, parent_id, body, edited_at, pinned = row[:8]
    extras, author_id, username, kind, display_name, replies, counts = row[8:]
    author = {"id": author_id, "username": username, "kind": kind}
    if display_name:
        author["displayName"] = display_name
    fields = {
        "serverId": server_id,
        "channelId": channel_id,
        "conversationId": conversation_id,
        "parentId": parent_id,
        "id": id,
        "author": author,
        "body": body,
        "createdAt": time_of(id),
        "editedAt": edited_at,
        "deleted": False,
        "blocked": False,
        "replyCount": replies,
        "reactions": _reactions(counts) if counts else (),
        "pinned": pinned,
    }
    if kind == "agent":
        fields |= _NO_EXTRAS | (orjson.loads(extras) if extras else {})
    if author_id is None or author_id in blocked:
        return _concealed(fields, deleted=author_id is None)
    return fields


def _reactions(counts: str) -> list[Fields]:
    return [{"emoji": PALETTE[i], "count": count, "mine": bool(mine)} for i, count, mine in orjson.loads(counts)]


def new_message(id: int, feed: Feed, parent_id: int | None, author: Account, body: str, extras: str | None) -> Fields:
    """A message that is being sent, as it will be read back."""
    by = author.id, author.username, author.kind, author.display_name
    return fields_of((id, *_place(feed, parent_id), body, None, False, extras, *by, 0, None))


def extras_after(stored: str | None, given: Mapping[str, Any]) -> str | None:
    """The column `extras`, once a request has replaced those of a message's buttons and sources that it gives."""
    if not given:
        return stored
    kept = {name: items for name, items in (orjson.loads(stored or "{}") | given).items() if items}
    return orjson.dumps(kept).decode() if kept else None


def placeholder(id: int, feed: Feed) -> MessageText:
    """What is left of a deleted parent."""
    nobody = None, None, None, None
    return MessageText.model_validate(fields_of((id, *_place(feed, None), "", None, False, None, *nobody, 0, None)))


def _place(feed: Feed, parent_id: int | None) -> tuple[int | None, ...]:
    at = feed.place.get
    return at("server_id"), at("channel_id"), at("conversation_id"), parent_id


def as_blocked(fields: Fields) -> Fields:
    """The message as it shows to someone who blocks its author."""
    return _concealed(fields, deleted=False)


def _concealed(fields: Mapping[str, Any], *, deleted: bool) -> Fields:
    shown = {name: value for name, value in fields.items() if name in _SHOWN_WHEN_CONCEALED}
    return shown | {"author": None, "body": "", "deleted": deleted, "blocked": not deleted}


def encode(value: object) -> bytes:
    """JSON for anything that holds messages, with times as the models write them."""
    return orjson.dumps(value, option=orjson.OPT_UTC_Z)
