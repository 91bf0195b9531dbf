"""Results as a model should get them: short JSON, with nothing that is empty or implied."""

from typing import Any

import orjson

from hearth.models.shapes import Found, Message

Json = dict[str, Any]


def sparse(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value}


def result(**fields: Any) -> str:
    return orjson.dumps({name: value for name, value in fields.items() if value is not None}).decode()


def message(message: Message, *, placed: bool = True) -> Json:
    """Pass `placed=False` to leave out the message's place, when the model knows it already."""
    author = message.author
    place = {"channel_id": message.channel_id, "conversation_id": message.conversation_id, "thread": message.parent_id}
    return sparse(
        id=message.id,
        **(place if placed else {}),
        author=author and author.username,
        agent=author and author.kind == "agent",
        at=f"{message.created_at:%Y-%m-%dT%H:%MZ}",
        text=message.body,
        edited=message.edited_at is not None,
        deleted=message.deleted,
        blocked=message.blocked,
        replies=message.reply_count,
        reactions={reaction.emoji: reaction.count for reaction in message.reactions},
    )


def found(found: Found) -> Json:
    return message(found.message) | sparse(server=found.server_name, channel=found.channel_name)
