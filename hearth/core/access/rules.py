"""Who may see and do what. Feeds, counts, search, the inbox and audiences all ask here.

What a viewer can *see* filters rows, so it is mostly SQL: those functions take SQL expressions and return one.
What they can *do* there is Python.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal

from hearth.core.access.audience import Audience
from hearth.db.connection import Row
from hearth.models.errors import Forbidden
from hearth.models.shapes import (
    DELETED_USERNAME,
    PERMISSIONS,
    Account,
    Channel,
    ChannelInfo,
    Kind,
    Permission,
    Server,
    Setting,
    Timeout,
)

CHANNEL_VIEWERS = """
    members me
    join servers s on s.id = me.server_id
    join channels c on c.server_id = me.server_id and (
        not c.private or s.owner_id = me.account_id or c.role_ids && me.role_ids
        or (select true from channel_members cm where cm.channel_id = c.id and cm.account_id = me.account_id)
    )
"""
"""Each member `me` of a server `s`, with each channel `c` that they can see."""


def reaches(server_ids: Collection[int] | None, home_id: int | None) -> bool:
    """Whether a token's server limit lets through a server, a conversation, or (None) the account's own affairs."""
    return server_ids is None or home_id is None or home_id in server_ids


def within_limit(home: str, server_ids: str) -> str:
    """`reaches`, in SQL."""
    return f"({server_ids}::bigint[] is null or {home} = any({server_ids}))"


def sees_agents_in(home: str, account: str) -> str:
    """Whether an account sees agent traffic in a home. It always does in a conversation."""
    return f"coalesce((select sees_agents from members where (account_id, server_id) = ({account}, {home})), true)"


def sees(agent_traffic: str, sees_agents: str) -> str:
    """Agent traffic is seen only by those who see agents."""
    return f"({sees_agents} or not {agent_traffic})"


def is_seen(agent_traffic: bool, feed: "Feed") -> bool:
    """`sees`, in Python."""
    return feed.sees_agents or not agent_traffic


def is_agent_traffic(by_agent: bool, parent: Row | None) -> bool:
    """Whether a new message is agent traffic. A reply under some is too, whoever writes it."""
    return by_agent or bool(parent and parent["agent_traffic"])


def traffic_seen(sees_agents: str) -> str:
    """The values of `agent_traffic` that `sees` lets through, in the form that an index can look up."""
    return f"(case when {sees_agents} then array[false, true] else array[false] end)"


def blocked_by(account: str) -> str:
    """The accounts that this one blocks. Their messages are concealed from it."""
    return f"array(select blocked_id from blocks where blocker_id = {account})"


def blockers_of(account: str) -> str:
    """The accounts that block this one."""
    return f"array(select blocker_id from blocks where blocked_id = {account})"


def not_blocked(author: str, account: str) -> str:
    """Whether a message counts for an account: it is neither blocked nor a placeholder.

    A placeholder's author is null. `<> all` of an empty array is true even of null, so the array always holds a 0.
    As a subquery, the array is made once, and not for each message.
    """
    return f"{author} <> all(array(select 0::bigint union all select unnest({blocked_by(account)})))"


def timeout_of(account: str, server: str) -> str:
    """The end and the reason of an account's timeout, or null."""
    return f"(select row(t.until, t.reason) from timeouts t where (t.server_id, t.account_id) = ({server}, {account}))"


def shares_server(account: str, other: str) -> str:
    return f"""exists(
        select from members mine join members theirs using (server_id)
        where mine.account_id = {account} and theirs.account_id = {other}
    )"""


_NEEDS: dict[Permission, str] = {
    "manageChannels": "Manage channels",
    "deleteMessages": "Delete messages",
    "removeMembers": "Remove members",
    "banMembers": "Ban members",
}


@dataclass(frozen=True, slots=True)
class Standing:
    """What a member is in a server: whether they own it, their roles, and whether they see agents."""

    server_id: int
    server_name: str
    owner_id: int
    agent_only: bool
    allow_agents: bool
    is_owner: bool
    kind: Kind
    sees_agents: bool
    role_ids: list[int]
    granted: list[Permission]
    """The permissions that those roles grant."""
    timeout: tuple[datetime, str | None] | None
    """Its end and its reason. It can be here a moment past its end."""

    @property
    def server_kind(self) -> Kind:
        """The kind of account that can hold roles here, and be added to private channels."""
        return "agent" if self.agent_only else "human"

    @property
    def audience(self) -> Audience:
        return Audience.server(self.server_id)

    def as_ordinary(self) -> "Standing":
        """The standing of a member of this server who has no role and no timeout."""
        return replace(self, is_owner=False, kind=self.server_kind, role_ids=[], granted=[], timeout=None)

    def has(self, permission: Permission) -> bool:
        return self.is_owner or permission in self.granted

    def require(self, permission: Permission) -> None:
        if not self.has(permission):
            raise Forbidden(f"You need the {_NEEDS[permission]} permission to do that.", "missing_permission")

    def require_owner(self) -> None:
        if not self.is_owner:
            raise Forbidden("Only the owner can change this.", "owner_only")

    def to_server(self) -> Server:
        return Server(
            id=self.server_id,
            name=self.server_name,
            owner_id=self.owner_id,
            agent_only=self.agent_only,
            allow_agents=self.allow_agents,
            show_agents=self.sees_agents,
            permissions=[permission for permission in PERMISSIONS if self.has(permission)],
            timeout=self.timeout and Timeout(until=self.timeout[0], reason=self.timeout[1]),
        )


@dataclass(frozen=True)
class ChannelFeed:
    """A channel, for a member who can see it. Batches cache these, so each keeps what it has worked out."""

    standing: Standing
    id: int
    name: str
    private: bool
    topic: str | None
    category: str | None
    role_ids: list[int]
    overrides: Mapping[str, Mapping[str, Setting]]

    @property
    def server_id(self) -> int:
        return self.standing.server_id

    @property
    def sees_agents(self) -> bool:
        return self.standing.sees_agents

    @property
    def place(self) -> dict[str, int]:
        return {"server_id": self.server_id, "channel_id": self.id}

    @cached_property
    def audience(self) -> Audience:
        if self.private:
            return Audience.private_channel(self.server_id, self.id, agent_only=self.standing.agent_only)
        return self.standing.audience

    @cached_property
    def allows_sending(self) -> bool:
        return self._effective("send", True)

    @cached_property
    def can_delete(self) -> bool:
        """Whether the member may delete other people's messages here. The sending limit then doesn't apply."""
        standing = self.standing
        return standing.kind == standing.server_kind and self._effective("delete", standing.has("deleteMessages"))

    def _effective(self, action: Literal["send", "delete"], in_server: bool) -> bool:
        """The roles' overrides beat everyone's, which beats the server. Among roles, allow beats deny."""
        if self.standing.is_owner or not self.overrides:
            return in_server
        for targets in (map(str, self.standing.role_ids), ["everyone"]):
            settings = {self.overrides[target][action] for target in targets if target in self.overrides}
            if settings - {"default"}:
                return "allow" in settings
        return in_server

    def to_info(self, *, muted: bool = False) -> ChannelInfo:
        return ChannelInfo(
            id=self.id,
            server_id=self.server_id,
            name=self.name,
            private=self.private,
            topic=self.topic,
            category=self.category,
            muted=muted,
            can_send=self.allows_sending and not self.standing.timeout,
            can_delete=self.can_delete,
        )

    def to_channel(self, unread: int, last_read_id: int | None, *, muted: bool = False) -> Channel:
        return Channel(**dict(self.to_info(muted=muted)) | {"unread": unread, "last_read_id": last_read_id})


@dataclass(frozen=True, slots=True)
class ConversationFeed:
    """A conversation, for one of the two in it. Both are of one kind, so nothing in it is hidden."""

    id: int
    account_id: int
    other: Account
    shares_server: bool

    sees_agents = True
    can_delete = False

    @property
    def place(self) -> dict[str, int]:
        return {"conversation_id": self.id}

    @property
    def audience(self) -> Audience:
        others = [] if self.other.username == DELETED_USERNAME else [self.other.id]
        return Audience.accounts([self.account_id, *others], self.id)


Feed = ChannelFeed | ConversationFeed


def require_can_message(shares_server: bool, has_block: bool) -> None:
    if not shares_server:
        raise Forbidden("You can only message people you share a server with.", "no_shared_server")
    if has_block:
        raise Forbidden("You can't message this person.", "blocked")


def require_no_timeout(feed: Feed) -> None:
    if isinstance(feed, ChannelFeed) and (timeout := feed.standing.timeout) and timeout[0] > datetime.now(UTC):
        until, reason = timeout
        why = f" (“{reason}”)" if reason else ""
        raise Forbidden(f"You're timed out in this server until {until:%Y-%m-%d %H:%M} UTC{why}.", "timed_out")


def require_can_send(feed: Feed, has_block_with: Callable[[int], bool]) -> None:
    if isinstance(feed, ConversationFeed):
        require_can_message(feed.shares_server, has_block_with(feed.other.id))
        return
    require_no_timeout(feed)
    if not feed.allows_sending:
        raise Forbidden("You can't send messages in this channel.", "cannot_send")


def require_can_post(channel: ChannelFeed) -> None:
    """For a webhook. A channel's Deny doesn't stop it, since someone who manages the channel made it."""
    if not (channel.standing.allow_agents or channel.standing.agent_only):
        raise Forbidden("This webhook is paused, because its server doesn't allow agents.", "agents_not_allowed")


def require_can_delete(feed: Feed) -> None:
    if not feed.can_delete:
        raise Forbidden("You need the Delete messages permission here to do that.", "missing_permission")


def require_can_pin(feed: Feed) -> None:
    if isinstance(feed, ChannelFeed):
        require_can_delete(feed)
