"""The numbered events of the WebSocket."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from hearth.models import shapes
from hearth.models.base import Model, Omitted


def _require_seq(schema: dict[str, Any]) -> None:
    schema["required"] = ["seq", *schema["required"]]


class Event(Model):
    model_config = ConfigDict(json_schema_extra=_require_seq)

    # An event is stored once for its whole audience, unnumbered; each person's actor puts their own seq in front.
    seq: int = Field(default=0, exclude_if=lambda seq: seq == 0)
    """How many events this account has ever been sent."""
    type: str


class ServerEvent(Event):
    server_id: int


class MessageCreated(Event):
    """Your own message also moves your read mark to it, in its channel, conversation or thread."""

    type: Literal["message.created"] = "message.created"
    server_id: int | None
    message: shapes.Message
    nonce: Omitted[str] = None
    """Only the author's copy has it."""


class MessageUpdated(Event):
    """Edited, or now a placeholder, which has no reactions or reports, and isn't pinned."""

    type: Literal["message.updated"] = "message.updated"
    server_id: int | None
    message: shapes.MessageText
    counted: bool = False
    """It became a placeholder, and was neither yours nor blocked: if it was unread, your count falls by one."""


class MessageDeleted(shapes.Place, Event):
    type: Literal["message.deleted"] = "message.deleted"
    message_id: int
    counted: bool = False
    """It was top-level, and neither yours nor blocked: if it was unread, your count falls by one."""


class ThreadUpdated(shapes.Place, Event):
    type: Literal["thread.updated"] = "thread.updated"
    message_id: int
    reply_count: int


class ReactionChanged(shapes.Place, Event):
    type: Literal["reaction.changed"] = "reaction.changed"
    message_id: int
    emoji: str
    count: int
    mine: Omitted[bool] = None
    """Only for the account that reacted."""


class PinChanged(shapes.Place, Event):
    type: Literal["pin.changed"] = "pin.changed"
    message_id: int
    pinned: bool


class ActionPressed(shapes.Place, Event):
    """Someone pressed a button on your message. Nobody else is told."""

    type: Literal["action.pressed"] = "action.pressed"
    message_id: int
    action_id: str
    account: shapes.Account


class CommandsUpdated(ServerEvent):
    type: Literal["commands.updated"] = "commands.updated"
    account_id: int
    commands: list[shapes.Command]


class FollowUpdated(shapes.Place, Event):
    """It comes just before the reply that causes it, if one does."""

    type: Literal["follow.updated"] = "follow.updated"
    message_id: int
    following: bool


class ThreadRead(shapes.Place, Event):
    type: Literal["thread.read"] = "thread.read"
    message_id: int
    unread: int
    last_read_id: int


class ServerAdded(ServerEvent):
    type: Literal["server.added"] = "server.added"
    server: shapes.Server


class ServerUpdated(ServerEvent):
    type: Literal["server.updated"] = "server.updated"
    server: shapes.Server


class ServerRemoved(ServerEvent):
    """You left, were removed or banned, or the server was deleted."""

    type: Literal["server.removed"] = "server.removed"


class HistoryChanged(ServerEvent):
    """Older messages were imported, or an imported account's became another's. Refetch all that you hold of the server.

    Every member gets it, so first wait a random moment of up to 3 seconds.
    """

    type: Literal["history.changed"] = "history.changed"


class InviteUpdated(ServerEvent):
    type: Literal["invite.updated"] = "invite.updated"


class ChannelAdded(ServerEvent):
    type: Literal["channel.added"] = "channel.added"
    channel: shapes.Channel


class ChannelUpdated(ServerEvent):
    type: Literal["channel.updated"] = "channel.updated"
    channel: shapes.ChannelInfo


class ChannelRemoved(ServerEvent):
    type: Literal["channel.removed"] = "channel.removed"
    channel_id: int


class ChannelAccessUpdated(ServerEvent):
    type: Literal["channel.access.updated"] = "channel.access.updated"
    channel_id: int


class ChannelOverridesUpdated(ServerEvent):
    type: Literal["channel.overrides.updated"] = "channel.overrides.updated"
    channel_id: int


class MemberAdded(ServerEvent):
    type: Literal["member.added"] = "member.added"
    member: shapes.Member


class MemberUpdated(ServerEvent):
    type: Literal["member.updated"] = "member.updated"
    member: shapes.Member


class MemberRemoved(ServerEvent):
    type: Literal["member.removed"] = "member.removed"
    account_id: int


class RoleCreated(ServerEvent):
    type: Literal["role.created"] = "role.created"
    role: shapes.Role


class RoleUpdated(ServerEvent):
    type: Literal["role.updated"] = "role.updated"
    role: shapes.Role


class RoleDeleted(ServerEvent):
    """Its holders lose it, with no `member.updated` for each."""

    type: Literal["role.deleted"] = "role.deleted"
    role_id: int


class BanAdded(ServerEvent):
    type: Literal["ban.added"] = "ban.added"
    account: shapes.Ban


class BanRemoved(ServerEvent):
    type: Literal["ban.removed"] = "ban.removed"
    account: shapes.Account


class TimeoutAdded(ServerEvent):
    """For holders of Remove members or Ban members. It replaces any earlier timeout of that account."""

    type: Literal["timeout.added"] = "timeout.added"
    timeout: shapes.MemberTimeout


class TimeoutRemoved(ServerEvent):
    """Lifted, or over."""

    type: Literal["timeout.removed"] = "timeout.removed"
    account_id: int


class ReportsUpdated(ServerEvent):
    """A report was made or dismissed in a channel where you may delete. A deleted message's reports go unannounced."""

    type: Literal["reports.updated"] = "reports.updated"
    channel_id: int


class BlockAdded(Event):
    type: Literal["block.added"] = "block.added"
    account: shapes.Account


class BlockRemoved(Event):
    type: Literal["block.removed"] = "block.removed"
    account: shapes.Account


class AccountUpdated(Event):
    """Its display name changed. Sent once for each server that knows it, and once with no server."""

    type: Literal["account.updated"] = "account.updated"
    server_id: int | None = None
    account: shapes.Account


class AccountDeleted(Event):
    """Its username is now `[deleted]`, and it has no display name. Sent as `account.updated` is."""

    type: Literal["account.deleted"] = "account.deleted"
    server_id: int | None = None
    account_id: int


class ConversationAdded(Event):
    """It goes to the top of the list, as a conversation does at each new message."""

    type: Literal["conversation.added"] = "conversation.added"
    conversation: shapes.Conversation


class ReadUpdated(shapes.Place, Event):
    type: Literal["read.updated"] = "read.updated"
    unread: int
    last_read_id: int


class NotificationCreated(ServerEvent):
    type: Literal["notification.created"] = "notification.created"
    notification: shapes.Notification


class NotificationRemoved(ServerEvent):
    type: Literal["notification.removed"] = "notification.removed"
    notification_id: int
    read: bool


class NotificationsRead(Event):
    type: Literal["notifications.read"] = "notifications.read"
    server_id: Omitted[int] = None
    """Set when a server-limited token read only that server's."""


class TokenCreated(Event):
    type: Literal["token.created"] = "token.created"
    token_id: int


class TokenUpdated(Event):
    type: Literal["token.updated"] = "token.updated"
    token_id: int


class TokenRevoked(Event):
    type: Literal["token.revoked"] = "token.revoked"
    token_id: int


AnyEvent = Annotated[
    MessageCreated
    | MessageUpdated
    | MessageDeleted
    | ThreadUpdated
    | ReactionChanged
    | PinChanged
    | ActionPressed
    | CommandsUpdated
    | FollowUpdated
    | ThreadRead
    | ServerAdded
    | ServerUpdated
    | ServerRemoved
    | HistoryChanged
    | InviteUpdated
    | ChannelAdded
    | ChannelUpdated
    | ChannelRemoved
    | ChannelAccessUpdated
    | ChannelOverridesUpdated
    | MemberAdded
    | MemberUpdated
    | MemberRemoved
    | RoleCreated
    | RoleUpdated
    | RoleDeleted
    | BanAdded
    | BanRemoved
    | TimeoutAdded
    | TimeoutRemoved
    | ReportsUpdated
    | BlockAdded
    | BlockRemoved
    | AccountUpdated
    | AccountDeleted
    | ConversationAdded
    | ReadUpdated
    | NotificationCreated
    | NotificationRemoved
    | NotificationsRead
    | TokenCreated
    | TokenUpdated
    | TokenRevoked,
    Field(discriminator="type"),
]
