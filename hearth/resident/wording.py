"""Reading what people write: their own words apart from what they quote, greetings and stops."""

import re

_QUOTED = re.compile(r"```.*?(?:```|\Z)|^[ \t]*>[^\n]*", re.MULTILINE | re.DOTALL)
_GREETING = re.compile(
    r"((hi|hello|hey|yo|howdy|good (morning|afternoon|evening)|thanks|thank you|cheers)( there| all| again)?)?"
)
_STOP = re.compile(
    r"(please |ok |no )?(stop|cancel|abort|never ?mind|forget it)( (it|that|this|now|working|the task|please|thanks))*"
)


def own_words(text: str) -> str:
    return _QUOTED.sub("", text).strip()


def quotations(text: str) -> list[str]:
    return _QUOTED.findall(text)


def without_address(text: str, name: str) -> str:
    """Without the `@name` that opens it."""
    return re.sub(rf"^@{name}(?!\w)[\s,:]*", "", text, flags=re.IGNORECASE)


def is_greeting(text: str, name: str) -> bool:
    return _GREETING.fullmatch(_bare(text, name)) is not None


def is_stop(text: str, name: str) -> bool:
    return _STOP.fullmatch(_bare(own_words(text), name)) is not None


def _bare(text: str, name: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower().replace(f"@{name.lower()}", "")))
