"""The profile: one folder's settings and persona."""

import tomllib
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, HttpUrl, ValidationError, model_validator
from pydantic.functional_validators import field_validator

from hearth.client import Misconfigured
from hearth.models.base import Id

SETTINGS, PERSONA = "profile.toml", "persona.md"

_Word = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Tier = Annotated[Literal["read", "change"], _Word]
Words = Annotated[str, Field(min_length=1)]


class Section(BaseModel):
    """A part of the settings. Unknown keys are refused: ignoring a misspelt `until` would grant for ever."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, frozen=True, allow_inf_nan=False)


class Grant(Section):
    account: Id
    tier: Tier = "read"
    until: date | None = None
    auto: bool = False

    @property
    def ended(self) -> bool:
        return self.until is not None and self.until < datetime.now(UTC).date()


class ModelChoice(Section):
    name: Words
    url: HttpUrl | None = None
    key_variable: Words | None = None
    dollars_per_million: tuple[Annotated[float, Field(ge=0)], Annotated[float, Field(ge=0)]] | None = None

    @model_validator(mode="after")
    def _key_goes_with_url(self) -> Self:
        if self.key_variable and not self.url:
            raise ValueError("key_variable goes with url; a named provider reads its usual variable")
        return self


class LibraryChoice(Section):
    path: Words
    servers: list[Id]
    remote: Words | None = None


class Limits(Section):
    recent_messages: int = Field(30, ge=0, le=100)
    recent_characters: int = Field(8000, ge=0)
    sources: int = Field(5, ge=1, le=10)
    steps: int = Field(12, ge=1)
    open_tasks: int = Field(5, ge=1)
    calls_at_once: int = Field(2, ge=1)
    model_seconds: float = Field(120, gt=0)
    answer_tokens: int = Field(2000, ge=1)
    approval_minutes: float = Field(60, gt=0)
    follow_up_minutes: float = Field(60, ge=0)
    agent_turns: int = Field(0, ge=0)
    dollars_per_day: float = Field(5, ge=0)
    tokens_per_day: int = Field(2_000_000, ge=0)
    share_per_person: float = Field(0.5, gt=0, le=1)


class Schedule(Section):
    name: Words
    owner: Id
    channel: Id
    cron: Words
    timezone: Words
    prompt: Words
    when: Annotated[Literal["always", "new_messages"], _Word] = "always"
    feed: HttpUrl | None = None
    first_model_only: bool = False

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        for zone in available_timezones():
            if zone.lower() == name.lower():
                return zone
        raise ValueError("name a time zone such as Europe/Paris or UTC")

    @field_validator("cron")
    @classmethod
    def _has_a_time(cls, cron: str) -> str:
        try:
            next(CronSim(cron, datetime.now(UTC)))
        except (CronSimError, StopIteration):
            raise ValueError('give a cron time such as "0 9 * * MON"') from None
        return cron

    def next_after(self, moment: float) -> datetime:
        return next(CronSim(self.cron, datetime.fromtimestamp(moment, ZoneInfo(self.timezone))))


class ProfileSettings(Section):
    models: list[ModelChoice] = Field(min_length=1)
    grants: list[Grant] = []
    library: LibraryChoice | None = None
    limits: Limits = Limits()
    schedules: list[Schedule] = []

    @model_validator(mode="after")
    def _no_doubles(self) -> Self:
        if len({grant.account for grant in self.grants}) < len(self.grants):
            raise ValueError("an account has two grants; keep one")
        if len({schedule.name for schedule in self.schedules}) < len(self.schedules):
            raise ValueError("two schedules have the same name; rename one")
        return self


def parse_settings(text: str) -> ProfileSettings:
    try:
        return ProfileSettings.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise Misconfigured(f"{SETTINGS} isn't valid TOML: {error}.") from None
    except ValidationError as invalid:
        fault = invalid.errors()[0]
    where = " ".join(f"#{part + 1}" if isinstance(part, int) else part for part in fault["loc"])
    known = {"extra_forbidden": "there is no such setting", "missing": "it is missing"}
    cause = known.get(fault["type"]) or fault["msg"].removeprefix("Value error, ")
    raise Misconfigured(f"In {SETTINGS}{where and f', {where}'}: {cause[0].lower()}{cause[1:]}.")


class Profile:
    """The files are read again whenever the settings are used, so an edit takes effect at once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.problem: str | None = None
        self._texts = self._read()
        self._settings = parse_settings(self._texts[0])

    @property
    def persona(self) -> str:
        return self._texts[1].strip()

    @property
    def settings(self) -> ProfileSettings:
        """While the files are invalid nobody has a grant, because the faulty edit may have been meant to end one."""
        try:
            texts = self._read()
            if texts != self._texts:
                self._settings, self._texts = parse_settings(texts[0]), texts
        except Misconfigured as problem:
            self.problem = str(problem)
            return self._settings.model_copy(update={"grants": []})
        self.problem = None
        return self._settings

    def _read(self) -> tuple[str, str]:
        return self._text_of(self.folder / SETTINGS), self._text_of(self.folder / PERSONA)

    def _text_of(self, path: Path) -> str:
        try:
            return path.read_text("utf-8-sig")
        except FileNotFoundError:
            raise Misconfigured(f"{path} doesn't exist; `hearth agent init` writes a profile.") from None
        except OSError as error:
            raise Misconfigured(f"Can't read {path}: {error.strerror}.") from None
        except UnicodeError:
            raise Misconfigured(f"{path} isn't UTF-8; save it again in that encoding.") from None
