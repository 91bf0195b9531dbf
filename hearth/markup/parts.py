"""What the formats share: names for ids, loosely typed JSON, and how links and times are written."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

Json = dict[str, Any]
LookUp = Callable[[str], str | None]


def _unknown(id: str) -> None:
    return None


@dataclass(frozen=True)
class Names:
    """Look-ups from the service's ids to names with no `@` or `#`, such as a dict's `get`. An unknown id is shown."""

    user: LookUp = _unknown
    role: LookUp = _unknown
    """For Slack, a user group."""
    channel: LookUp = _unknown


NO_NAMES = Names()


def string(value: object) -> str:
    """Senders give numbers where text is expected, and null for none."""
    if isinstance(value, str):
        return value.replace("\r\n", "\n")
    return str(value).lower() if isinstance(value, int | float) else ""


def record(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    """A lone object counts as a list of one."""
    return value if isinstance(value, list) else [value] if isinstance(value, dict) else []


def records(value: object) -> list[Json]:
    return [item for item in items(value) if item and isinstance(item, dict)]


def lines(parts: Iterable[str], between: str = "\n") -> str:
    """Join the parts that aren't blank. A part keeps its first line's indentation."""
    return between.join(part.lstrip("\n").rstrip() for part in parts if part and not part.isspace())


def link(label: str, address: str) -> str:
    label, address = label.strip(), address.strip()
    if not address or not label or label in (address, address.partition("://")[2]):
        return address or label
    return label if address == f"mailto:{label}" else f"{label} ({address})"


def field(name: str, value: str) -> str:
    name, value = name.strip(), value.strip()
    if not name or not value:
        return name or value
    return name.removesuffix(":") + (":\n" if "\n" in value or value.startswith("```") else ": ") + value


def moment(seconds: str) -> str:
    """A Unix time, in UTC since the reader's zone is unknown. What is no time stays as it is."""
    try:
        return f"{datetime.fromtimestamp(float(seconds), UTC):%Y-%m-%d %H:%M} UTC"
    except (ValueError, OverflowError, OSError):
        return seconds
