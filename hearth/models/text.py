"""The rules for what people type. Lengths count code points.

`python -m hearth.models.text` prints the web app's copy, `webui/src/api/text.json`.
"""

import json
import re
from typing import Annotated

from pydantic import AfterValidator, Field

# Unicode's White_Space property. str.strip() would also remove four control characters.
WHITE_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
PALETTE = ("👍", "❤️", "😂", "🎉", "😮", "😢")
MAX_BODY = 2000
BODY_RULE = f"A message is 1 to {MAX_BODY:,} characters."

# The web app uses these patterns too, so they must mean the same in JavaScript.
_NAME_CHARACTER = "[A-Za-z0-9_]"
_USERNAME = _NAME_CHARACTER + "{3,32}"
_MENTION_SIGN = "@"
MENTION = re.compile(f"{_MENTION_SIGN}({_USERNAME})(?!{_NAME_CHARACTER})")

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_VARIATION_SELECTOR = "\ufe0f"


def mentioned_names(body: str) -> set[str]:
    """In lower case."""
    return {name.lower() for name in MENTION.findall(body)}


def _storable(text: str) -> str:
    if _UNSTORABLE.search(text):
        raise ValueError("That text has a null character or half of an emoji in it; remove it and try again.")
    return text


def _matching(pattern: str, sentence: str) -> AfterValidator:
    whole = re.compile(pattern, re.DOTALL).fullmatch

    def check(text: str) -> str:
        if not whole(text):
            raise ValueError(sentence)
        return text

    return AfterValidator(check)


def _from_palette(emoji: str) -> str:
    for candidate in PALETTE:
        if candidate.replace(_VARIATION_SELECTOR, "") == emoji.replace(_VARIATION_SELECTOR, ""):
            return candidate
    raise ValueError(f"React with one of {' '.join(PALETTE)}.")


def _bare_code(code_or_link: str) -> str:
    code = code_or_link.lower().rpartition("/invite/")[2]
    return re.split(r"[/?#]", code)[0]


Text = Annotated[str, AfterValidator(_storable)]
Trimmed = Annotated[Text, AfterValidator(lambda text: text.strip(WHITE_SPACE))]

Username = Annotated[Trimmed, _matching(_USERNAME, "A username is 3 to 32 letters, digits or underscores.")]
Password = Annotated[Text, _matching(".{8,1024}", "A password needs at least 8 characters, and at most 1,024.")]
Body = Annotated[Trimmed, _matching(f".{{1,{MAX_BODY}}}", BODY_RULE)]
Nonce = Annotated[Text, _matching(".{1,64}", "A nonce is 1 to 64 characters.")]
ServerName = Annotated[Trimmed, _matching(".{1,50}", "A server name is 1 to 50 characters.")]
ChannelName = Annotated[
    Trimmed, _matching("[a-z0-9-]{1,32}", "A channel name is 1 to 32 lowercase letters, digits or hyphens.")
]
RoleName = Annotated[Trimmed, _matching(".{1,32}", "A role name is 1 to 32 characters.")]
TokenName = Annotated[Trimmed, _matching(".{1,32}", "A token name is 1 to 32 characters.")]
SearchText = Annotated[Trimmed, _matching(".{2,100}", "Search for 2 to 100 characters.")]
InviteCode = Annotated[Trimmed, AfterValidator(_bare_code)]
Emoji = Annotated[str, AfterValidator(_from_palette), Field(examples=list(PALETTE))]


def for_the_web_app() -> dict[str, object]:
    return {
        "PALETTE": list(PALETTE),
        "MAX_BODY": MAX_BODY,
        "BODY_RULE": BODY_RULE,
        "WHITE_SPACE": WHITE_SPACE,
        "MENTION_SIGN": _MENTION_SIGN,
        "NAME_CHARACTER": _NAME_CHARACTER,
    }


if __name__ == "__main__":
    print(json.dumps(for_the_web_app(), indent=2))
