"""Results as a model should get them: short JSON, with nothing that is empty or implied."""

from typing import Any

import orjson

from hearth.mcp import links
from hearth.models.events import ActionPressed
from hearth.models.shapes import Account, Channel, Conversation, Found, Message, Server, Source

Json = dict[str, Any]


def sparse(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value}


def result(**fields: Any) -> str:
    return orjson.dumps({name: value for name, value in fields.items() if value is not None}).decode()


def server(site: str, server: Server) -> Json:
    return sparse(id=server.id, name=server.name, agent_only=server.agent_only, link=links.to_server(site, server))


def channel(site: str, channel: Channel) -> Json:
    return sparse(
        id=channel.id,
        server_id=channel.server_id,
        name=channel.name,
        topic=channel.topic,
        unread=channel.unread,
        private=channel.private,
        locked=not channel.can_send,
        link=links.to_channel(site, channel),
    )


def conversation(conversation: Conversation) -> Json:
    return sparse(id=conversation.id, agent=conversation.with_.username, unread=conversation.unread)


def message(site: str, message: Message, *, placed: bool = True) -> Json:
    """Pass `placed=False` to leave out the message's place, when the model knows it already."""
    return sparse(
        id=message.id,
        **(_place(message) if placed else {}),
        **(account("author", message.author) if message.author else {}),
        at=f"{message.created_at:%Y-%m-%dT%H:%MZ}",
        text=message.body,
        edited=message.edited_at is not None,
        deleted=message.deleted,
        blocked=message.blocked,
        pinned=message.pinned,
        replies=message.reply_count,
        reactions={reaction.emoji: reaction.count for reaction in message.reactions},
        actions=[{"id": button.id, "label": button.label} for button in message.actions or ()],
        sources=[_source(source) for source in message.sources or ()],
        link=links.to_message(site, message),
    )


def receipt(site: str, message: Message) -> str:
    return result(id=message.id, link=links.to_message(site, message))


def found(site: str, found: Found) -> Json:
    return message(site, found.message) | sparse(server=found.server_name, channel=found.channel_name)


def press(press: ActionPressed) -> Json:
    return sparse(message_id=press.message_id, **_place(press), action=press.action_id, **account("by", press.account))


def account(key: str, account: Account) -> Json:
    return sparse(**{key: account.username}, display_name=account.display_name, agent=account.kind == "agent")


def _place(place: Message | ActionPressed) -> Json:
    return {"channel_id": place.channel_id, "conversation_id": place.conversation_id, "thread": place.parent_id}


def _source(source: Source) -> Json:
    return sparse(kind=source.kind, title=source.title, url=source.url, message_id=source.message_id)
