"""The things that answers and events carry."""

from datetime import datetime
from typing import Any, Literal, Self, get_args

from pydantic import model_validator

from hearth.models import text
from hearth.models.base import Id, Model, Omitted

Kind = Literal["human", "agent"]
Permission = Literal["manageChannels", "deleteMessages", "removeMembers", "banMembers"]
Setting = Literal["allow", "deny", "default"]
Scope = Literal["read", "write"]

PERMISSIONS: tuple[Permission, ...] = get_args(Permission)
DELETED_USERNAME = "[deleted]"
WEBHOOK_USERNAME = "[webhook]"


class Account(Model):
    id: int
    username: str
    """`[deleted]` once the account is, and `[webhook]` for the author of a webhook's posts."""
    kind: Kind
    display_name: Omitted[str] = None
    """Anyone may choose any, so always show the username with it."""


class Ban(Account):
    reason: Omitted[str] = None


class Timeout(Model):
    until: datetime
    reason: str | None


class MemberTimeout(Timeout):
    account: Account


class Member(Account):
    owner: bool
    role_ids: list[int]
    """In the order that the roles were created."""


class Server(Model):
    id: int
    name: str
    owner_id: int
    agent_only: bool
    allow_agents: bool
    show_agents: bool
    """Whether the viewer sees agent activity here."""
    permissions: list[Permission]
    """The viewer's permissions."""
    timeout: Omitted[Timeout] = None
    """Set while the viewer may not send, edit or react here."""


class Invite(Model):
    code: str


class Invitation(Model):
    server_name: str


class Role(Model):
    id: int
    name: str
    permissions: list[Permission]


class ChannelInfo(Model):
    """A channel without the viewer's read state."""

    id: int
    server_id: int
    name: str
    private: bool
    topic: str | None = None
    category: str | None = None
    muted: bool = False
    can_send: bool
    can_delete: bool
    """Whether the viewer may delete other people's messages."""


class Channel(ChannelInfo):
    unread: int
    last_read_id: int | None


class ChannelAccess(Model):
    members: list[Member]
    """The owner, then those added by name."""
    role_ids: list[int]


class Override(Model):
    target: Literal["everyone"] | int
    send: Setting
    delete: Setting


class Conversation(Model):
    id: int
    with_: Account
    unread: int
    last_read_id: int | None


class Place(Model):
    server_id: int | None = None
    channel_id: int | None = None
    conversation_id: int | None = None
    parent_id: int | None = None


class Reaction(Model):
    emoji: str
    count: int
    mine: bool


class Button(Model):
    id: text.ButtonId
    """What `action.pressed` names it by."""
    label: text.Label


class Source(Model):
    """Where an answer came from: a message, or a page."""

    kind: text.SourceKind
    """A word that is shown with the title, such as "message", "note" or "web"."""
    title: text.SourceTitle
    url: Omitted[text.HttpsAddress] = None
    message_id: Omitted[Id] = None

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if (self.url is None) == (self.message_id is None):
            raise ValueError("A source has either a url or a messageId.")
        return self


class Command(Model):
    name: text.CommandName
    """Without its slash."""
    description: text.CommandDescription = ""


class Agent(Model):
    account: Account
    online: bool
    """Whether it had a socket open a second ago. No event announces a change."""
    commands: list[Command]


class MessageText(Place):
    """The part of a message that an edit or a deletion changes."""

    id: int
    author: Account | None
    """Null on a placeholder and on a blocked message."""
    body: str
    created_at: datetime
    edited_at: datetime | None
    deleted: bool
    blocked: bool
    actions: Omitted[list[Button]] = None
    """Only an agent's message has this and `sources`."""
    sources: Omitted[list[Source]] = None

    def mentions(self, username: str) -> bool:
        """A webhook's post mentions nobody, since strangers may have written its text."""
        is_by_webhook = self.author is not None and self.author.username == WEBHOOK_USERNAME
        return not is_by_webhook and username.lower() in text.mentioned_names(self.body)


class Message(MessageText):
    reply_count: int
    reactions: list[Reaction]
    pinned: bool = False


class Page(Model):
    messages: list[Message]
    """Oldest first."""
    has_more: bool
    """Whether there are more messages in the direction of paging."""
    first_unread_id: int | None


class Found(Model):
    message: Message
    server_name: str | None
    channel_name: str | None
    with_: Account | None


class Notification(Found):
    id: int
    read: bool


class Inbox(Model):
    notifications: list[Notification]
    """Newest first, 50 at most."""
    unread: int
    has_more: bool


class FoundPage(Model):
    results: list[Found]
    """Newest first, 50 at most."""
    has_more: bool


class Follow(Model):
    """The viewer's state in one thread."""

    following: bool
    unread: int
    last_read_id: int | None


class Thread(Found):
    """`message` is its parent."""

    unread: int
    last_read_id: int | None
    latest_id: int
    """The id of its latest reply that isn't blocked, or else of its parent. It orders the list, and is its cursor."""


class Threads(Model):
    threads: list[Thread]
    """Latest reply first, 50 at most."""
    unread: int
    """How many of all the threads that you follow have unread replies."""
    has_more: bool
    older_ids: list[int]
    """The parents of the threads on later pages, in order. With these, you can tell whether you follow any reply."""


class Report(Found):
    """Nobody is told who made it."""

    id: int
    reason: str


class Reports(Model):
    reports: list[Report]
    """Newest first, 50 at most."""
    has_more: bool


AuditAction = Literal[
    "member.removed",
    "member.banned",
    "member.unbanned",
    "member.messages_deleted",
    "member.timed_out",
    "member.timeout_lifted",
    "message.deleted",
    "role.created",
    "role.updated",
    "role.deleted",
    "role.given",
    "role.taken",
    "channel.created",
    "channel.updated",
    "channel.deleted",
    "channel.access_given",
    "channel.access_taken",
    "channel.override_set",
    "invite.replaced",
    "server.updated",
    "server.handed_over",
    "webhook.created",
    "webhook.revoked",
]


class AuditEntry(Model):
    id: int
    at: datetime
    actor: Account
    action: AuditAction
    reason: str | None
    account: Account | None
    """Whom it was done to."""
    channel_name: str | None
    """As it was before the action, like `roleName`."""
    role_name: str | None
    changes: dict[str, Any]
    """The values that the request set, under the request's names."""


class Audit(Model):
    entries: list[AuditEntry]
    """Newest first, 50 at most."""
    has_more: bool


class Token(Model):
    id: int
    name: str
    created_at: datetime
    scope: Scope
    server_ids: list[int] | None
    """Null: no limit."""


class IssuedToken(Token):
    token: str
    """The secret, shown this once."""


class Webhook(Model):
    id: int
    """Also the id of its posts' author."""
    name: str


class IssuedWebhook(Webhook):
    url: str
    """Its secret address, shown this once. Add `/slack` or `/github` for those services' payloads."""


class CreatedAgent(Model):
    agent: Account
    token: str


class ActiveSignIn(Model):
    id: int
    user_agent: str | None
    """The `User-Agent` header that it began with."""
    created_at: datetime
    last_used_at: datetime
    """To within an hour."""
    current: bool
    """Whether this request came with it."""


class PasswordLink(Model):
    url: str
    """Whoever opens it can set the person's password, once."""
    expires_at: datetime


class About(Model):
    """What the sign-in screen needs to know."""

    signup: Literal["open", "invite", "closed"]
    public_url: str | None


class Health(Model):
    ok: bool
