"""Everything that an account can read. HTTP's `GET` and the socket's `get` both serve this table."""

import re
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import unquote

from hearth.core.accounts import accounts, blocks, sign_ins, tokens
from hearth.core.messages import conversations, history, inbox, pins, threads
from hearth.core.search import literal, words
from hearth.core.servers import (
    audit,
    bans,
    channel_access,
    channels,
    members,
    reports,
    roles,
    servers,
    timeouts,
    webhooks,
)
from hearth.ingress import presence
from hearth.ingress.signature import Input, Signature
from hearth.models.errors import NotFound

READS: dict[str, dict[str, Callable[..., Awaitable[Any]]]] = {
    "Accounts": {
        "/me": accounts.me,
        "/me/sign-ins": sign_ins.list_own,
        "/blocks": blocks.list_blocks,
    },
    "Servers": {
        "/servers": servers.list_servers,
        "/servers/<server_id>": servers.get,
        "/servers/<server_id>/invite": servers.invite,
    },
    "Members": {
        "/servers/<server_id>/members": members.list_members,
    },
    "Moderation": {
        "/servers/<server_id>/bans": bans.list_bans,
        "/servers/<server_id>/timeouts": timeouts.list_timeouts,
        "/servers/<server_id>/reports": reports.list_reports,
        "/servers/<server_id>/audit": audit.list_entries,
    },
    "Roles": {
        "/servers/<server_id>/roles": roles.list_roles,
    },
    "Channels": {
        "/channels": channels.list_all,
        "/servers/<server_id>/channels": channels.list_channels,
        "/channels/<channel_id>/access": channel_access.get,
        "/channels/<channel_id>/overrides": channel_access.list_overrides,
    },
    "Conversations": {
        "/conversations": conversations.list_conversations,
    },
    "Messages": {
        "/channels/<channel_id>/messages": history.of_channel,
        "/conversations/<conversation_id>/messages": history.of_conversation,
        "/messages/<message_id>/replies": history.of_thread,
        "/servers/<server_id>/messages": history.of_server,
        "/messages/<message_id>": history.get,
        "/channels/<channel_id>/pins": pins.of_channel,
        "/conversations/<conversation_id>/pins": pins.of_conversation,
        "/search": literal.search,
        "/search/words": words.search,
        "/notifications": inbox.list_notifications,
    },
    "Threads": {
        "/threads": threads.list_threads,
        "/messages/<message_id>/follow": threads.get,
    },
    "Agents": {
        "/servers/<server_id>/agents": presence.list_agents,
    },
    "Webhooks": {
        "/channels/<channel_id>/webhooks": webhooks.list_webhooks,
    },
    "Tokens": {
        "/tokens": tokens.list_tokens,
    },
}

_PATTERNS = [
    (re.compile(re.sub(r"<(\w+)>", r"(?P<\1>[^/]+)", path)), Signature(action))
    for group in READS.values()
    for path, action in group.items()
]


def find(target: str) -> tuple[Signature, Input]:
    """The read that a path and query name, as they follow `/api`."""
    path, _, query = target.partition("?")
    path = unquote(path)
    for pattern, signature in _PATTERNS:
        if match := pattern.fullmatch(path):
            return signature, Input(match.groupdict(), query.encode(), b"")
    raise NotFound
