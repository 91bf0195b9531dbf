"""Every setting, read from the environment."""

from pathlib import Path
from typing import Annotated, Any, Literal, cast

from platformdirs import user_data_path
from pydantic import AfterValidator, BeforeValidator, Field, HttpUrl, IPvAnyNetwork, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from hearth.host import api_workers, gateways


class CannotStart(Exception):
    """Hearth can't run as it is set up. The message is one sentence for the operator."""


_any_case = BeforeValidator(lambda text: text.strip().lower())
_comma_separated = BeforeValidator(lambda text: text.replace(",", " ").split())


def _bus_url(url: SecretStr) -> SecretStr:
    scheme, _, rest = url.get_secret_value().strip().partition("://")
    scheme = scheme.lower().replace("valkey", "redis")
    if scheme not in ("redis", "rediss", "unix") or not rest:
        raise ValueError("it should look like redis://host:6379")
    return SecretStr(f"{scheme}://{rest}")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="HEARTH_", env_ignore_empty=True, str_strip_whitespace=True)

    port: int = Field(default=3000, ge=0, le=65535, validation_alias="PORT")
    host: str = "127.0.0.1"
    database_url: SecretStr | None = Field(default=None, validation_alias="DATABASE_URL")
    data_dir: Path = Field(default_factory=lambda: user_data_path("hearth"))
    operator_key: SecretStr | None = Field(default=None, min_length=16)
    public_url: HttpUrl | None = None
    signup: Annotated[Literal["open", "invite", "closed"], _any_case] = "open"
    replay_seconds: float = Field(default=600, gt=0, le=30 * 86400)
    heartbeat_seconds: float = Field(default=25, gt=0, le=3600)
    bus_url: Annotated[SecretStr, AfterValidator(_bus_url)] | None = None
    api_workers: int = Field(default_factory=api_workers, ge=1, le=64)
    gateways: int = Field(default_factory=gateways, ge=1, le=64)
    trusted_proxies: Annotated[list[IPvAnyNetwork], NoDecode, _comma_separated] = Field(
        default=cast(Any, "127.0.0.0/8, ::1")
    )
    run_dir: Path | None = None
    daily_text_mb: float = Field(default=50, gt=0, le=1_000_000)
    disk_folder: Path | None = None
    disk_reserve_mb: int = Field(default=512, ge=0)

    @property
    def gateway_sockets(self) -> list[Path]:
        """Where API processes hand WebSockets to each gateway.

        `hearth serve` tells its processes how many there are. Under another process manager it is one, unless set.
        """
        count = self.gateways if "gateways" in self.model_fields_set else 1
        return [(self.run_dir or self.data_dir) / f"gateway-{n}.sock" for n in range(1, count + 1)]

    @property
    def origin(self) -> str | None:
        """The public URL, as a browser names it in `Origin`."""
        return "/".join(str(self.public_url).split("/")[:3]) if self.public_url else None

    @property
    def dsn(self) -> str:
        if self.database_url is None:
            raise CannotStart("Set DATABASE_URL, or use `hearth serve`, which runs a Postgres of its own.")
        return self.database_url.get_secret_value()


def variable_of(field: str) -> str:
    """The environment variable behind one of `Settings`' fields."""
    return str(Settings.model_fields[field].validation_alias or f"HEARTH_{field.upper()}")


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as invalid:
        error = invalid.errors()[0]
        variable = variable_of(str(error["loc"][0]).lower())
        reason = error["msg"].removeprefix("Value error, ").replace("items after validation", "characters")
        raise CannotStart(f"{variable} is not valid: {reason[0].lower()}{reason[1:]}.") from None
