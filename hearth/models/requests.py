"""What callers send: request bodies and query strings."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, ValidationError

from hearth.models import text
from hearth.models.base import MAX_ID, Id, Model
from hearth.models.errors import Invalid
from hearth.models.shapes import PERMISSIONS, Button, Command, Permission, Scope, Setting, Source

DAY_SECONDS = 24 * 3600

Permissions = Annotated[list[Permission], AfterValidator(lambda given: [p for p in PERMISSIONS if p in given])]
ServerIds = Annotated[list[Id], Field(min_length=1), AfterValidator(lambda ids: list(dict.fromkeys(ids)))]


def _at_most(maximum: int, sentence: str) -> BeforeValidator:
    def check(items: Any) -> Any:
        if isinstance(items, list) and len(items) > maximum:
            raise ValueError(sentence.format(maximum))
        return items

    return BeforeValidator(check)


def _distinct(field: str) -> AfterValidator:
    def check(items: list[Model]) -> list[Model]:
        if len({getattr(item, field) for item in items}) < len(items):
            raise ValueError(f"Two in that list have the same {field}; give each its own.")
        return items

    return AfterValidator(check)


Buttons = Annotated[list[Button], _at_most(5, "A message has {} buttons at most."), _distinct("id")]
Sources = Annotated[list[Source], _at_most(10, "A message has {} sources at most.")]


class Request(Model):
    model_config = ConfigDict(strict=True)


class Query(Model):
    """Not strict, since a query string has only text."""


class SignIn(Request):
    username: text.TypedName
    password: text.Text


class SignUp(Request):
    username: text.Username
    password: text.Password
    invite_code: text.InviteCode | None = None
    """Needed when sign-up is by invitation. The new account joins that server."""


class NewPassword(Request):
    current_password: text.Text
    new_password: text.Password


class Confirmation(Request):
    password: text.Text


class LinkSecret(Request):
    secret: text.Trimmed
    """What follows the `#` of a password link or a claim link."""


class PasswordReset(LinkSecret):
    password: text.Password


class NewAgent(Request):
    username: text.Username


class NewWebhook(Request):
    name: text.WebhookName


class NewServer(Request):
    name: text.ServerName


class ServerChanges(Request):
    name: text.ServerName | None = None
    allow_agents: bool | None = None
    owner_id: Id | None = None
    """Hands the server over to this member."""


class View(Request):
    show_agents: bool


class Join(Request):
    code: text.InviteCode


class NewRole(Request):
    name: text.RoleName
    permissions: Permissions = Field(default_factory=list)


class RoleChanges(Request):
    name: text.RoleName | None = None
    permissions: Permissions | None = None


class ChannelChanges(Request):
    """What is left out stays as it is. Null or blank clears a topic or a category."""

    name: text.ChannelName | None = None
    topic: text.Topic = None
    category: text.Category = None


class NewChannel(Request):
    name: text.ChannelName
    private: bool = False
    topic: text.Topic = None
    category: text.Category = None


class AccountChanges(Request):
    display_name: text.DisplayName
    """Null or blank clears it."""


class NewBan(Request):
    reason: text.Reason = None
    delete_seconds: int = Field(default=0, ge=0, le=7 * DAY_SECONDS)
    """Also delete what they sent in this many seconds, a week at most, in the channels where you may delete."""
    former: bool = False
    """Ban them even if they have left."""


class NewTimeout(Request):
    seconds: int = Field(ge=1, le=28 * DAY_SECONDS)
    reason: text.Reason = None
    """They are shown it."""


class NewReport(Request):
    reason: text.RequiredReason


class Named(Request):
    username: text.TypedName


class OverrideSettings(Request):
    send: Setting = "default"
    delete: Setting = "default"


class Edit(Request):
    body: text.Body
    actions: Buttons | None = None
    """For agents: up to 5 buttons. In an edit, this and `sources` stay unless given; an empty list removes them."""
    sources: Sources | None = None
    """For agents: up to 10."""

    @property
    def extras(self) -> dict[str, Any]:
        """Those of `actions` and `sources` that were given, as JSON values."""
        if self.actions is None and self.sources is None:
            return {}
        return self.model_dump(include={"actions", "sources"}, exclude_none=True)


class Commands(Request):
    commands: Annotated[list[Command], _at_most(50, "An agent has {} commands at most."), _distinct("name")]


class NewMessage(Edit):
    nonce: text.Nonce | None = None
    """Makes a retry safe for 24 hours."""


class ReadMark(Request):
    message_id: Id | None = None
    """By default the latest that the viewer can see."""


class TokenLimits(Request):
    scope: Scope = "write"
    server_ids: ServerIds | None = None
    """Null lifts the limit."""


class NewToken(TokenLimits):
    name: text.TokenName


class CatchUp(Query):
    after: Id | None = None
    limit: int = Field(default=50, ge=1, le=100)


class Paging(CatchUp):
    before: Id | None = None


class MemberPaging(Query):
    after: Id | None = None
    """A member's id."""
    limit: int | None = Field(default=None, ge=1, le=1000)
    q: text.TypedName = ""
    """The start of a username."""
    search: text.TypedName = ""
    """Any part of a username or a display name, ignoring case and accents."""


class Before(Query):
    """For lists that are newest first."""

    before: Id | None = None
    """The last entry's id, from the page before; for threads, its `latestId`."""

    @property
    def bound(self) -> int:
        return MAX_ID if self.before is None else self.before


class Why(Query):
    reason: text.Reason = None
    """For the audit log."""


class Search(Query):
    q: text.SearchText = Field(default="", validate_default=True)
    server_id: Id | None = None
    """Look in this server alone."""


class WordSearch(Before):
    q: text.Trimmed = ""
    """Words, and any of `from:NAME`, `in:CHANNEL`, `before:DATE` and `after:DATE`: 200 characters at most."""
    tz: text.Trimmed = "UTC"
    """The IANA time zone of the dates, which are written as 2026-01-31. The day itself is left out."""
    server_id: Id | None = None
    """Look in this server alone."""


class Resume(Query):
    since: Id | None = None
    epoch: text.Text | None = None


class InviteCode(Query):
    code: text.InviteCode


class ReactionEmoji(Query):
    emoji: text.Emoji


class Pressed(Query):
    action_id: str


class OverrideTarget(Query):
    target: Literal["everyone"] | Id


M = TypeVar("M", bound=Model)


def read_json(data: bytes | bytearray) -> Any:
    try:
        return json.loads(data.decode().removeprefix("\ufeff") or "{}")
    except (ValueError, RecursionError):
        raise Invalid("That isn't valid JSON.", "bad_json") from None


def parse(model: type[M], data: Any) -> M:
    """Validate `data`, or refuse it with one sentence about its first fault."""
    try:
        return model.model_validate(data)
    except ValidationError as invalid:
        raise first_fault(invalid) from None


def first_fault(invalid: ValidationError) -> Invalid:
    error = invalid.errors(include_url=False, include_input=False)[0]
    if error["type"] == "value_error":
        return Invalid(str(error["ctx"]["error"]))
    if not error["loc"]:
        return Invalid("Send a JSON object.")
    if error["type"] == "missing":
        return Invalid(f"Add the missing field {error['loc'][0]}.")
    return Invalid(f"The value of {error['loc'][0]} is not valid: {error['msg'][0].lower()}{error['msg'][1:]}.")


@dataclass(frozen=True, slots=True)
class Unchecked(Generic[M]):
    """Input that an action checks only after access, because 404 and 403 rank before 400."""

    model: type[M]
    read: Callable[[], Any]

    def check(self) -> M:
        return parse(self.model, self.read())
