"""The rules for what people type. Lengths count code points.

`python -m hearth.models.text` prints the web app's copy, `webui/src/api/text.json`.
"""

import json
import re
import unicodedata
from typing import Annotated

from pydantic import AfterValidator, Field

# Unicode's White_Space property. str.strip() would also remove four control characters.
WHITE_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
PALETTE = ("👍", "❤️", "😂", "🎉", "😮", "😢")
MAX_BODY = 2000
MAX_DISPLAY_NAME = 50
MAX_SERVER_NAME = 50
MAX_TOPIC = 1024
MAX_CATEGORY = 100
MAX_REASON = 500
MAX_WORD_SEARCH = 200
BODY_RULE = f"A message is 1 to {MAX_BODY:,} characters."

# The web app uses these patterns too, so they must mean the same in JavaScript.
_NAME_CHARACTER = "[A-Za-z0-9_]"
_USERNAME = _NAME_CHARACTER + "{3,32}"
_MENTION_SIGN = r"[@\uff20]"  # Input methods for Chinese and Japanese type the full-width one.

# Characters that draw nothing: zero-width ones, direction controls, variation selectors and fillers.
_INVISIBLE = (
    r"\u00ad\u034f\u061c\u115f\u1160\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    r"\u2800\u3164\ufe00-\ufe0f\ufeff\uffa0"
)
_BLANK = re.compile(f"[{WHITE_SPACE}{_INVISIBLE}]*")

# Curly quotes, ellipses and East Asian punctuation follow an address with no space between.
_PUNCTUATION = (
    r"\u00ab\u00bb\u2018-\u201f\u2026\u3001-\u3004\u3008-\u3020\uff01-\uff0f\uff1a-\uff20\uff3b-\uff40\uff5b-\uff65"
)


def _address_part(depth: int) -> str:
    """One character of a web address, or a pair of brackets with their content. An unpaired bracket ends an address."""
    character = rf'(?!\*\*)[^{WHITE_SPACE}{_INVISIBLE}{_PUNCTUATION}<>"`()\[\]{{}}]'
    if not depth:
        return f"(?:{character})"
    return rf"(?:{character}|[(\[{{]{_address_part(depth - 1)}*[)\]}}])"


_ADDRESS_REST = _address_part(2) + "+"
_SCHEME = "[Hh][Tt][Tt][Pp][Ss]?://"
_WEB_ADDRESS = rf"(?:{_SCHEME}|[A-Za-z0-9]\.[A-Za-z]{{2,24}}/){_ADDRESS_REST}"
_EMAIL_DOMAIN = r"(?<=[A-Za-z0-9_+\u00c0-\u04ff-])@(?:[A-Za-z0-9_-]{1,63}\.){1,8}[A-Za-z]{2}"

MENTION = re.compile(f"{_WEB_ADDRESS}|{_EMAIL_DOMAIN}|{_MENTION_SIGN}({_USERNAME})(?!{_NAME_CHARACTER})")
"""Group 1 is the name. It is None where the match is an address, which is matched only to skip any @ in it."""

_HTTPS_ADDRESS = re.compile(r"(?i:https)://[^\s\x00-\x1f/?#@\\]+(?:[/?#][^\s\x00-\x1f]*)?")
_ANY_SIGN = re.compile(_MENTION_SIGN)
_LEADING_SIGN = re.compile(f"^{_MENTION_SIGN}")
_BLANK_LINES = re.compile(f"^[{WHITE_SPACE}]*[\r\n]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_VARIATION_SELECTOR = "\ufe0f"
# Marks that people leave out when they type. Those that make another letter or sign stay: in kana, in Indic scripts,
# in Cyrillic short i, short u and yi, and in "not equal".
_ACCENTS = re.compile(
    r"[\u0300-\u0337\u0339-\u036f"
    r"\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0640\u064b-\u065f\u0670"  # Hebrew's and Arabic's vowel points
    rf"{_INVISIBLE}](?<![\u0438\u0443]\u0306)(?<!\u0456\u0308)"
)
# Unicode doesn't take these apart.
_PLAIN_LETTERS = dict(zip("øłđðħŧ\u0131æœþ", [*"olddhti", "ae", "oe", "th"], strict=True))
_SPECIAL_LETTERS = re.compile(f"[{''.join(_PLAIN_LETTERS)}]")
_APOSTROPHES = re.compile(r"[\u00b4\u02bc\u2018\u2019\u2032]")
# Line breaks and other control characters, and those that would turn the text around a name backwards.
_ONE_LINE = r"[^\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]*"


def mentioned_names(body: str) -> set[str]:
    """The names that a message mentions, in lower case."""
    if not _ANY_SIGN.search(body):  # This spares most messages the search for addresses.
        return set()
    return {name.lower() for name in MENTION.findall(body) if name}


def folded(text: str) -> str:
    """The form in which text is compared: it ignores letter case, and whether accents are composed."""
    return unicodedata.normalize("NFC", text).casefold()


def loose(text: str) -> str:
    """The form in which words and names are searched. It also ignores accents, width and the kind of apostrophe."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", _APOSTROPHES.sub("'", text)).casefold())
    return unicodedata.normalize("NFC", _SPECIAL_LETTERS.sub(lambda letter: _PLAIN_LETTERS[letter[0]], bare))


def is_blank(text: str) -> bool:
    """Whether the text draws nothing."""
    return bool(_BLANK.fullmatch(text))


def trimmed_body(body: str) -> str:
    """A body of several lines keeps its first line's indentation, since it may be code."""
    trimmed = body.strip(WHITE_SPACE)
    return _BLANK_LINES.sub("", body).rstrip(WHITE_SPACE) if "\n" in trimmed else trimmed


def bare_name(typed: str) -> str:
    """A username, from one typed with spaces around it or as a mention."""
    return _LEADING_SIGN.sub("", typed.strip(WHITE_SPACE))


def _storable(text: str) -> str:
    if "\0" in text or (not text.isascii() and _SURROGATE.search(text)):
        raise ValueError("That text has a null character or half of an emoji in it; remove it and try again.")
    return text


def _matching(pattern: str, sentence: str) -> AfterValidator:
    whole = re.compile(pattern, re.DOTALL).fullmatch

    def check(text: str) -> str:
        if not whole(text):
            raise ValueError(sentence)
        return text

    return AfterValidator(check)


def _visible(max_length: int, sentence: str) -> AfterValidator:
    """Text that draws nothing counts as empty."""

    def check(text: str) -> str:
        if len(text) > max_length or is_blank(text):
            raise ValueError(sentence)
        return text

    return AfterValidator(check)


def _optional(max_length: int, sentence: str) -> AfterValidator:
    """Text that draws nothing counts as not given."""

    def check(text: str | None) -> str | None:
        if text is not None and len(text) > max_length:
            raise ValueError(sentence)
        return None if text is None or is_blank(text) else text

    return AfterValidator(check)


def _from_palette(emoji: str) -> str:
    for candidate in PALETTE:
        if candidate.replace(_VARIATION_SELECTOR, "") == emoji.replace(_VARIATION_SELECTOR, ""):
            return candidate
    raise ValueError(f"React with one of {' '.join(PALETTE)}.")


def _https_address(address: str) -> str:
    """One with a user's name in it is refused, since that can pose as the host."""
    if len(address) > MAX_BODY or not _HTTPS_ADDRESS.fullmatch(address):
        raise ValueError(f"A source's url is an https address of {MAX_BODY:,} characters at most.")
    return address


def _bare_code(code_or_link: str) -> str:
    code = code_or_link.lower().rpartition("/invite/")[2]
    return re.split(r"[/?#]", code)[0]


Text = Annotated[str, AfterValidator(_storable)]
Trimmed = Annotated[Text, AfterValidator(lambda text: text.strip(WHITE_SPACE))]
TypedName = Annotated[Text, AfterValidator(bare_name)]

Username = Annotated[Trimmed, _matching(_USERNAME, "A username is 3 to 32 letters, digits or underscores.")]
Password = Annotated[Text, _matching(".{8,1024}", "A password needs at least 8 characters, and at most 1,024.")]
Body = Annotated[Text, AfterValidator(trimmed_body), _visible(MAX_BODY, BODY_RULE)]
Nonce = Annotated[Text, _matching(".{1,64}", "A nonce is 1 to 64 characters.")]
ServerName = Annotated[Trimmed, _visible(MAX_SERVER_NAME, f"A server name is 1 to {MAX_SERVER_NAME} characters.")]
ChannelName = Annotated[
    Trimmed, _matching("[a-z0-9-]{1,32}", "A channel name is 1 to 32 lowercase letters, digits or hyphens.")
]
RoleName = Annotated[Trimmed, _visible(32, "A role name is 1 to 32 characters.")]
TokenName = Annotated[Trimmed, _visible(32, "A token name is 1 to 32 characters.")]
Line = Annotated[Trimmed, _matching(_ONE_LINE, "A name or a label is one line of text, with no control characters.")]
DisplayName = Annotated[
    Line | None, _optional(MAX_DISPLAY_NAME, f"A display name is {MAX_DISPLAY_NAME} characters at most.")
]
WebhookName = Annotated[Line, _visible(MAX_DISPLAY_NAME, f"A webhook's name is 1 to {MAX_DISPLAY_NAME} characters.")]
Topic = Annotated[Trimmed | None, _optional(MAX_TOPIC, f"A topic is {MAX_TOPIC:,} characters at most.")]
Category = Annotated[Line | None, _optional(MAX_CATEGORY, f"A category is {MAX_CATEGORY} characters at most.")]
Reason = Annotated[Trimmed | None, _optional(MAX_REASON, f"A reason is {MAX_REASON} characters at most.")]
RequiredReason = Annotated[Trimmed, _visible(MAX_REASON, f"Give a reason of 1 to {MAX_REASON} characters.")]
DraftText = Annotated[Text, _matching(f".{{0,{MAX_BODY}}}", f"A draft is {MAX_BODY:,} characters at most.")]
ButtonId = Annotated[
    Text,
    _matching(
        "[A-Za-z0-9_][A-Za-z0-9_.:-]{0,63}",
        "A button's id is 1 to 64 letters, digits or underscores, with perhaps - . or : after the first.",
    ),
]
Label = Annotated[Line, _visible(80, "A button's label is 1 to 80 characters.")]
SourceKind = Annotated[Line, _visible(32, "A source's kind is 1 to 32 characters.")]
SourceTitle = Annotated[Line, _visible(200, "A source's title is 1 to 200 characters.")]
HttpsAddress = Annotated[Trimmed, AfterValidator(_https_address)]
CommandName = Annotated[
    Trimmed,
    AfterValidator(lambda name: name.removeprefix("/").lower()),
    _matching("[a-z0-9_-]{1,32}", "A command's name is 1 to 32 letters, digits, hyphens or underscores."),
]
CommandDescription = Annotated[Line, _matching(".{0,100}", "A command's description is 100 characters at most.")]
SearchText = Annotated[Trimmed, _matching(".{2,100}", "Search for 2 to 100 characters.")]
InviteCode = Annotated[Trimmed, AfterValidator(_bare_code)]
Emoji = Annotated[str, AfterValidator(_from_palette), Field(examples=list(PALETTE))]


def for_the_web_app() -> dict[str, object]:
    return {
        "PALETTE": list(PALETTE),
        "MAX_BODY": MAX_BODY,
        "BODY_RULE": BODY_RULE,
        "ACCENTS": _ACCENTS.pattern,
        "PLAIN_LETTERS": _PLAIN_LETTERS,
        "APOSTROPHES": _APOSTROPHES.pattern,
        "WHITE_SPACE": WHITE_SPACE,
        "BLANK": _BLANK.pattern,
        "LINK": _SCHEME + _ADDRESS_REST,
        "MENTION": MENTION.pattern,
        "MENTION_SIGN": _MENTION_SIGN,
        "NAME_CHARACTER": _NAME_CHARACTER,
    }


if __name__ == "__main__":
    print(json.dumps(for_the_web_app(), indent=2))
