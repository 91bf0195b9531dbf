from typing import Literal, NamedTuple


class Finding(NamedTuple):
    verdict: Literal["ok", "note", "FAULT"]
    text: str
    """What was found and, unless it is ok, what to do."""
