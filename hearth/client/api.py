"""One method for each route under /api. Each raises the `Refusal` that Hearth answers with."""

from collections.abc import Sequence
from types import EllipsisType
from typing import Any, Literal, TypedDict, TypeVar, Unpack
from urllib.parse import quote
from uuid import uuid4

from hearth.client.failures import Misconfigured
from hearth.client.http import HttpPool, target_of
from hearth.client.places import Destination, Thing, Where, destination_of, feed_of, id_of
from hearth.models import requests, shapes
from hearth.models.base import Model
from hearth.models.errors import Unavailable
from hearth.models.shapes import Account, Channel, Conversation, Message, Page, Permission, Role, Scope, Server, Setting

T = TypeVar("T")
M = TypeVar("M", bound=Model)


class Extras(TypedDict, total=False):
    """What an agent's message may have besides its text."""

    actions: list[shapes.Button] | None
    sources: list[shapes.Source] | None


def _given(model: type[M], **fields: Any) -> M:
    """A request of the fields that aren't None, checked by the server's own rules."""
    return requests.parse(model, {name: value for name, value in fields.items() if value is not None})


def _at(*parts: str | Thing) -> str:
    return "".join(f"/{part if isinstance(part, str) else id_of(part)}" for part in parts)


def _ids(things: Sequence[Thing] | None) -> list[int] | None:
    return None if things is None else [id_of(thing) for thing in things]


def _optional_id(thing: Thing | None) -> int | None:
    return None if thing is None else id_of(thing)


def _as_operator(key: str) -> dict[str, str]:
    return {"X-Operator-Key": key.strip()}


class Api:
    @property
    def _http(self) -> HttpPool:
        raise NotImplementedError

    async def _get(self, shape: type[T], path: str, **query: Any) -> T:
        """One of the account's reads. `Client` makes it on the socket when it can."""
        return await self._fetch(shape, target_of(path, query))

    async def _fetch(self, shape: type[T], target: str, **options: Any) -> T:
        return self._http.read(shape, await self._http.request("GET", target, **options))

    async def _set(self, frame: dict[str, Any], method: str, path: str, body: Model | None = None) -> None:
        """A write that is safe to repeat and has no answer. `Client` sends `frame` in its place when it can."""
        await self._do(method, path, body, repeatable=True)

    async def _write(self, shape: type[T], method: str, path: str, body: Model | None = None, **options: Any) -> T:
        return self._http.read(shape, await self._http.request(method, path, body, **options))

    async def _do(self, method: str, path: str, body: Model | None = None, **options: Any) -> None:
        await self._http.request(method, path, body, **options)

    # Accounts

    async def sign_up(self, username: str, password: str, invite_code: str | None = None) -> Account:
        """Create a person's account, and act as it from now on. For a `Client.without_token`."""
        request = _given(requests.SignUp, username=username, password=password, invite_code=invite_code)
        return await self._enter("/auth/signup", request)

    async def sign_in(self, username: str, password: str) -> Account:
        """Act as this person from now on. For a `Client.without_token`."""
        return await self._enter("/auth/signin", _given(requests.SignIn, username=username, password=password))

    async def password_link_holder(self, link: str) -> Account:
        """The person whose password a link from the operator can set."""
        request = _given(requests.LinkSecret, secret=link.rpartition("#")[2])
        return await self._write(Account, "POST", "/auth/password-link", request)

    async def reset_password(self, link: str, password: str) -> Account:
        """Use a password link, and act as its person from now on. For a `Client.without_token`."""
        request = _given(requests.PasswordReset, secret=link.rpartition("#")[2], password=password)
        return await self._enter("/auth/reset-password", request)

    async def attach_account(self, link: str) -> list[shapes.Server]:
        """Use a claim link to make an imported account's history yours. `reset_password` claims it as it is."""
        request = _given(requests.LinkSecret, secret=link.rpartition("#")[2])
        return await self._write(list[shapes.Server], "POST", "/me/attach", request)

    async def _enter(self, path: str, request: Model) -> Account:
        credential = self._http.endpoint.credential
        if credential:
            raise Misconfigured("A client acts as one account; sign in with a new Client.without_token().")
        response = await self._http.request("POST", path, request)
        account = self._http.read(Account, response)
        credential["Cookie"] = "; ".join(each.partition(";")[0] for each in response.headers.get_list("Set-Cookie"))
        return account

    async def sign_out(self) -> None:
        await self._do("POST", "/auth/signout")

    async def me(self) -> Account:
        return await self._get(Account, "/me")

    async def set_display_name(self, name: str | None) -> Account:
        """None clears it."""
        request = requests.parse(requests.AccountChanges, {"display_name": name})
        return await self._write(Account, "PATCH", "/me", request, repeatable=True)

    async def change_password(self, current: str, new: str) -> None:
        request = _given(requests.NewPassword, current_password=current, new_password=new)
        await self._do("PUT", "/me/password", request, repeatable=False)

    async def delete_account(self, password: str) -> None:
        await self._do("POST", "/me/delete", _given(requests.Confirmation, password=password))

    async def sign_ins(self) -> list[shapes.ActiveSignIn]:
        return await self._get(list[shapes.ActiveSignIn], "/me/sign-ins")

    async def end_sign_in(self, sign_in: Thing) -> None:
        await self._do("DELETE", _at("me", "sign-ins", sign_in))

    async def end_other_sign_ins(self) -> None:
        await self._do("DELETE", "/me/sign-ins", repeatable=True)

    async def blocks(self) -> list[Account]:
        return await self._get(list[Account], "/blocks")

    async def block(self, account: Thing) -> None:
        await self._do("PUT", _at("blocks", account))

    async def unblock(self, account: Thing) -> None:
        await self._do("DELETE", _at("blocks", account), repeatable=True)

    # Servers

    async def servers(self) -> list[Server]:
        return await self._get(list[Server], "/servers")

    async def create_server(self, name: str) -> Server:
        return await self._write(Server, "POST", "/servers", _given(requests.NewServer, name=name))

    async def server(self, server: Thing) -> Server:
        return await self._get(Server, _at("servers", server))

    async def update_server(
        self, server: Thing, *, name: str | None = None, allow_agents: bool | None = None, owner: Thing | None = None
    ) -> Server:
        changes = _given(requests.ServerChanges, name=name, allow_agents=allow_agents, owner_id=_optional_id(owner))
        return await self._write(Server, "PATCH", _at("servers", server), changes)

    async def delete_server(self, server: Thing) -> None:
        await self._do("DELETE", _at("servers", server))

    async def show_agents(self, server: Thing, show: bool = True) -> Server:
        return await self._write(Server, "PUT", _at("servers", server, "view"), _given(requests.View, show_agents=show))

    async def invite_code(self, server: Thing) -> str:
        return (await self._get(shapes.Invite, _at("servers", server, "invite"))).code

    async def invitation(self, code: str) -> shapes.Invitation:
        """The server that a code lets people into. It needs no sign-in."""
        return await self._fetch(shapes.Invitation, _at("invites", _given(requests.Join, code=code).code))

    async def replace_invite_code(self, server: Thing) -> str:
        return (await self._write(shapes.Invite, "POST", _at("servers", server, "invite"))).code

    # Members

    async def join(self, code_or_link: str) -> Server:
        request = _given(requests.Join, code=code_or_link)
        return await self._write(Server, "POST", "/servers/join", request, repeatable=True)

    async def leave(self, server: Thing) -> None:
        await self._do("POST", _at("servers", server, "leave"))

    async def members(
        self,
        server: Thing,
        *,
        prefix: str | None = None,
        search: str | None = None,
        after: Thing | None = None,
        limit: int | None = None,
    ) -> list[shapes.Member]:
        """`prefix` starts a username; `search` is any part of a username or a display name."""
        path = _at("servers", server, "members")
        return await self._get(
            list[shapes.Member], path, q=prefix, search=search, after=_optional_id(after), limit=limit
        )

    async def remove_member(self, server: Thing, account: Thing, *, reason: str | None = None) -> None:
        await self._do("DELETE", target_of(_at("servers", server, "members", account), {"reason": reason}))

    # Moderation

    async def bans(self, server: Thing) -> list[shapes.Ban]:
        return await self._get(list[shapes.Ban], _at("servers", server, "bans"))

    async def ban(
        self,
        server: Thing,
        account: Thing,
        *,
        reason: str | None = None,
        delete_seconds: int | None = None,
        former: bool | None = None,
    ) -> None:
        """With `former`, also someone who has left. `delete_seconds` deletes what they sent in that time."""
        ban = _given(requests.NewBan, reason=reason, delete_seconds=delete_seconds, former=former)
        await self._do("PUT", _at("servers", server, "bans", account), ban)

    async def unban(self, server: Thing, account: Thing) -> None:
        await self._do("DELETE", _at("servers", server, "bans", account), repeatable=True)

    async def timeouts(self, server: Thing) -> list[shapes.MemberTimeout]:
        return await self._get(list[shapes.MemberTimeout], _at("servers", server, "timeouts"))

    async def time_out(self, server: Thing, account: Thing, seconds: int, *, reason: str | None = None) -> None:
        timeout = _given(requests.NewTimeout, seconds=seconds, reason=reason)
        await self._do("PUT", _at("servers", server, "members", account, "timeout"), timeout)

    async def lift_timeout(self, server: Thing, account: Thing) -> None:
        await self._do("DELETE", _at("servers", server, "members", account, "timeout"), repeatable=True)

    async def report(self, message: Thing, reason: str) -> None:
        report = _given(requests.NewReport, reason=reason)
        await self._do("POST", _at("messages", message, "reports"), report, repeatable=True)

    async def reports(self, server: Thing, *, before: Thing | None = None) -> shapes.Reports:
        return await self._get(shapes.Reports, _at("servers", server, "reports"), before=_optional_id(before))

    async def dismiss_reports(self, message: Thing) -> None:
        await self._do("DELETE", _at("messages", message, "reports"), repeatable=True)

    async def audit(self, server: Thing, *, before: Thing | None = None) -> shapes.Audit:
        return await self._get(shapes.Audit, _at("servers", server, "audit"), before=_optional_id(before))

    # Roles

    async def roles(self, server: Thing) -> list[Role]:
        return await self._get(list[Role], _at("servers", server, "roles"))

    async def create_role(self, server: Thing, name: str, permissions: list[Permission] | None = None) -> Role:
        role = _given(requests.NewRole, name=name, permissions=permissions)
        return await self._write(Role, "POST", _at("servers", server, "roles"), role)

    async def update_role(
        self, server: Thing, role: Thing, *, name: str | None = None, permissions: list[Permission] | None = None
    ) -> Role:
        changes = _given(requests.RoleChanges, name=name, permissions=permissions)
        return await self._write(Role, "PATCH", _at("servers", server, "roles", role), changes, repeatable=True)

    async def delete_role(self, server: Thing, role: Thing) -> None:
        await self._do("DELETE", _at("servers", server, "roles", role))

    async def give_role(self, server: Thing, account: Thing, role: Thing) -> None:
        await self._do("PUT", _at("servers", server, "members", account, "roles", role))

    async def take_role(self, server: Thing, account: Thing, role: Thing) -> None:
        await self._do("DELETE", _at("servers", server, "members", account, "roles", role), repeatable=True)

    # Channels

    async def channels(self, server: Thing | None = None) -> list[Channel]:
        """The channels of one server, or of all servers."""
        return await self._get(list[Channel], "/channels" if server is None else _at("servers", server, "channels"))

    async def create_channel(
        self, server: Thing, name: str, *, private: bool = False, topic: str | None = None, category: str | None = None
    ) -> Channel:
        channel = _given(requests.NewChannel, name=name, private=private, topic=topic, category=category)
        return await self._write(Channel, "POST", _at("servers", server, "channels"), channel)

    async def update_channel(
        self, channel: Thing, *, name: str | None = None, topic: str | None = None, category: str | None = None
    ) -> Channel:
        """What is left out stays as it is. An empty topic or category clears it."""
        changes = _given(requests.ChannelChanges, name=name, topic=topic, category=category)
        return await self._write(Channel, "PATCH", _at("channels", channel), changes, repeatable=True)

    async def rename_channel(self, channel: Thing, name: str) -> Channel:
        return await self.update_channel(channel, name=name)

    async def mute(self, channel: Thing) -> None:
        await self._do("PUT", _at("channels", channel, "mute"))

    async def unmute(self, channel: Thing) -> None:
        await self._do("DELETE", _at("channels", channel, "mute"), repeatable=True)

    async def delete_channel(self, channel: Thing) -> None:
        await self._do("DELETE", _at("channels", channel))

    async def channel_access(self, channel: Thing) -> shapes.ChannelAccess:
        return await self._get(shapes.ChannelAccess, _at("channels", channel, "access"))

    async def add_channel_member(self, channel: Thing, username: str) -> None:
        await self._do("POST", _at("channels", channel, "members"), _given(requests.Named, username=username))

    async def remove_channel_member(self, channel: Thing, account: Thing) -> None:
        await self._do("DELETE", _at("channels", channel, "members", account), repeatable=True)

    async def add_channel_role(self, channel: Thing, role: Thing) -> None:
        await self._do("PUT", _at("channels", channel, "roles", role))

    async def remove_channel_role(self, channel: Thing, role: Thing) -> None:
        await self._do("DELETE", _at("channels", channel, "roles", role), repeatable=True)

    async def overrides(self, channel: Thing) -> list[shapes.Override]:
        return await self._get(list[shapes.Override], _at("channels", channel, "overrides"))

    async def set_override(
        self,
        channel: Thing,
        target: Literal["everyone"] | Thing,
        *,
        send: Setting = "default",
        delete: Setting = "default",
    ) -> shapes.Override:
        settings = _given(requests.OverrideSettings, send=send, delete=delete)
        return await self._write(shapes.Override, "PUT", _at("channels", channel, "overrides", target), settings)

    # Conversations

    async def conversations(self) -> list[Conversation]:
        return await self._get(list[Conversation], "/conversations")

    async def start_conversation(self, username: str) -> Conversation:
        request = _given(requests.Named, username=username)
        return await self._write(Conversation, "POST", "/conversations", request, repeatable=True)

    # Messages

    async def page(
        self, where: Where, *, before: Thing | None = None, after: Thing | None = None, limit: int = 50
    ) -> Page:
        """The latest messages, or those next to a cursor; always oldest first."""
        path = destination_of(where).path
        return await self._get(Page, path, before=_optional_id(before), after=_optional_id(after), limit=limit)

    async def server_page(self, server: Thing, *, after: Thing | None = None, limit: int = 50) -> Page:
        """A page of messages from all the server's channels and threads."""
        return await self._get(Page, _at("servers", server, "messages"), after=_optional_id(after), limit=limit)

    async def post(self, where: Where, body: str, *, nonce: str | None = None, **extras: Unpack[Extras]) -> Message:
        """Send over HTTP: slower than `send`, but it needs no socket and returns the whole message."""
        message = new_message(body, nonce, extras)
        return await self._write(Message, "POST", destination_of(where).path, message, repeatable=True)

    async def message(self, message: Thing) -> Message:
        return await self._get(Message, _at("messages", message))

    async def edit(self, message: Thing, body: str, **extras: Unpack[Extras]) -> Message:
        """Buttons and sources stay unless they are given. An empty list removes them."""
        request = _given(requests.Edit, body=body, **extras)
        return await self._write(Message, "PATCH", _at("messages", message), request, repeatable=True)

    async def delete(self, message: Thing, *, reason: str | None = None) -> None:
        await self._do("DELETE", target_of(_at("messages", message), {"reason": reason}))

    async def pins(self, where: Where) -> list[Message]:
        """Those of a channel or conversation, the last pinned first."""
        return await self._get(list[Message], feed_of(where).at("pins"))

    async def pin(self, message: Thing) -> None:
        await self._do("PUT", _at("messages", message, "pin"))

    async def unpin(self, message: Thing) -> None:
        await self._do("DELETE", _at("messages", message, "pin"), repeatable=True)

    async def react(self, message: Thing, emoji: str) -> None:
        await self._react("reaction.add", "PUT", message, emoji)

    async def unreact(self, message: Thing, emoji: str) -> None:
        await self._react("reaction.remove", "DELETE", message, emoji)

    async def _react(self, kind: str, method: str, message: Thing, emoji: str) -> None:
        emoji = _given(requests.ReactionEmoji, emoji=emoji).emoji
        frame = {"type": kind, "messageId": id_of(message), "emoji": emoji}
        await self._set(frame, method, _at("messages", message, "reactions", emoji))

    async def mark_read(self, where: Where, up_to: Thing | None = None) -> None:
        """Mark a channel or conversation read, by default up to its latest message."""
        await self._mark(feed_of(where), up_to)

    async def _mark(self, where: Destination, up_to: Thing | None) -> None:
        mark = _given(requests.ReadMark, message_id=_optional_id(up_to))
        frame = {"type": "read.mark", where.key: where.id, **mark.model_dump(exclude_unset=True)}
        await self._set(frame, "POST", where.at("read"), mark)

    async def search(self, text: str, *, server: Thing | None = None) -> list[shapes.Found]:
        """The newest 50 matches, everywhere or in one server."""
        wanted = _given(requests.Search, q=text).q
        return await self._get(list[shapes.Found], "/search", q=wanted, serverId=_optional_id(server))

    async def search_words(
        self, query: str, *, server: Thing | None = None, before: Thing | None = None, tz: str | None = None
    ) -> shapes.FoundPage:
        """Messages with all of the words. The query may have `from:`, `in:`, `before:` and `after:`."""
        narrowed = {"serverId": _optional_id(server), "before": _optional_id(before), "tz": tz}
        return await self._get(shapes.FoundPage, "/search/words", q=query, **narrowed)

    async def inbox(self, *, before: Thing | None = None) -> shapes.Inbox:
        return await self._get(shapes.Inbox, "/notifications", before=_optional_id(before))

    async def mark_inbox_read(self) -> None:
        await self._do("POST", "/notifications/read", repeatable=True)

    # Threads

    async def threads(self, *, before: shapes.Thread | None = None) -> shapes.Threads:
        """Those that you follow, latest reply first."""
        return await self._get(shapes.Threads, "/threads", before=before and before.latest_id)

    async def following(self, parent: Thing) -> shapes.Follow:
        return await self._get(shapes.Follow, _at("messages", parent, "follow"))

    async def follow(self, parent: Thing) -> None:
        await self._do("PUT", _at("messages", parent, "follow"))

    async def unfollow(self, parent: Thing) -> None:
        await self._do("DELETE", _at("messages", parent, "follow"), repeatable=True)

    async def mark_thread_read(self, parent: Thing, up_to: Thing | None = None) -> None:
        await self._mark(Destination("parentId", id_of(parent)), up_to)

    # Agents

    async def agents(self, server: Thing) -> list[shapes.Agent]:
        return await self._get(list[shapes.Agent], _at("servers", server, "agents"))

    async def declare_commands(self, commands: list[shapes.Command]) -> None:
        await self._do("PUT", "/me/commands", _given(requests.Commands, commands=commands))

    async def press(self, message: Thing, action_id: str) -> None:
        await self._do("POST", _at("messages", message, "actions", quote(action_id, safe="")))

    # Webhooks

    async def webhooks(self, channel: Thing) -> list[shapes.Webhook]:
        return await self._get(list[shapes.Webhook], _at("channels", channel, "webhooks"))

    async def create_webhook(self, channel: Thing, name: str) -> shapes.IssuedWebhook:
        """Its `url` is a secret, which is shown this once."""
        webhook = _given(requests.NewWebhook, name=name)
        return await self._write(shapes.IssuedWebhook, "POST", _at("channels", channel, "webhooks"), webhook)

    async def revoke_webhook(self, webhook: Thing) -> None:
        await self._do("DELETE", _at("webhooks", webhook))

    # Tokens

    async def tokens(self) -> list[shapes.Token]:
        return await self._get(list[shapes.Token], "/tokens")

    async def create_token(
        self, name: str, *, scope: Scope = "write", servers: Sequence[Thing] | None = None
    ) -> shapes.IssuedToken:
        token = _given(requests.NewToken, name=name, scope=scope, server_ids=_ids(servers))
        return await self._write(shapes.IssuedToken, "POST", "/tokens", token)

    async def update_token(
        self, token: Thing, *, scope: Scope | None = None, servers: Sequence[Thing] | EllipsisType | None = ...
    ) -> shapes.Token:
        """`servers=None` lifts the limit. What is left out stays as it is."""
        named: dict[str, Any] = {} if scope is None else {"scope": scope}
        if not isinstance(servers, EllipsisType):
            named["server_ids"] = _ids(servers)
        limits = requests.parse(requests.TokenLimits, named)
        return await self._write(shapes.Token, "PATCH", _at("tokens", token), limits)

    async def revoke_token(self, token: Thing) -> None:
        await self._do("DELETE", _at("tokens", token))

    # The operator

    async def create_agent(self, username: str, *, operator_key: str) -> shapes.CreatedAgent:
        return await self._operate(
            shapes.CreatedAgent, "/agents", operator_key, _given(requests.NewAgent, username=username)
        )

    async def recover_agent(self, agent: Thing, *, operator_key: str) -> shapes.IssuedToken:
        return await self._operate(shapes.IssuedToken, _at("agents", agent, "tokens"), operator_key)

    async def agent_tokens(self, agent: Thing, *, operator_key: str) -> list[shapes.Token]:
        return await self._fetch(list[shapes.Token], _at("agents", agent, "tokens"), headers=_as_operator(operator_key))

    async def revoke_agent_token(self, agent: Thing, token: Thing, *, operator_key: str) -> None:
        await self._do("DELETE", _at("agents", agent, "tokens", token), headers=_as_operator(operator_key))

    async def _operate(self, shape: type[T], path: str, key: str, body: Model | None = None) -> T:
        return await self._write(shape, "POST", path, body, headers=_as_operator(key))

    # Hearth itself

    async def healthy(self) -> bool:
        try:
            return self._http.read(shapes.Health, await self._http.attempt("GET", "/health")).ok
        except Unavailable:
            return False

    async def about(self) -> shapes.About:
        return await self._fetch(shapes.About, "/about")


def new_message(body: str, nonce: str | None, extras: Extras) -> requests.NewMessage:
    """A message always gets a nonce, so that sending it again is safe."""
    return _given(requests.NewMessage, body=body, nonce=uuid4().hex if nonce is None else nonce, **extras)
