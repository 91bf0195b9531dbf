"""Reading what people write: their own words apart from what they quote, greetings and stops."""

import re

from hearth.models.text import MENTION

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


def without_opening_mention(text: str, name: str) -> str:
    """Remove a mention of `name` from the start of the text, with any comma or colon after it."""
    first = next(MENTION.finditer(text), None)
    if first and first.start() == 0 and _is_of(first, name):
        return re.sub(r"^[\s,:]*", "", text[first.end() :])
    return text


def without_mention_signs(text: str) -> str:
    """Turn each mention into the bare name, so that the text notifies nobody."""
    # Removing one sign can uncover another mention, as when the sign was doubled.
    while (plain := MENTION.sub(lambda match: match[1] or match[0], text)) != text:
        text = plain
    return text


def is_greeting(text: str, name: str) -> bool:
    return _GREETING.fullmatch(_bare(text, name)) is not None


def is_stop(text: str, name: str) -> bool:
    return _STOP.fullmatch(_bare(own_words(text), name)) is not None


def _bare(text: str, name: str) -> str:
    """The text's words in lower case, without punctuation or mentions of `name`."""
    rest = MENTION.sub(lambda match: "" if _is_of(match, name) else match[0], text)
    return " ".join(re.findall(r"\w+", rest.lower()))


def _is_of(mention: re.Match[str], name: str) -> bool:
    return mention[1] is not None and mention[1].lower() == name.lower()
