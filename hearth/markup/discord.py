"""Discord's markup, embeds and components."""

import re
from collections.abc import Iterator

from hearth.markup.parts import NO_NAMES, Json, Names, field, lines, link, moment, record, records, string

MAX_DEPTH = 8  # Of components. Discord's own go three deep.

# No part can run past the start of another of its kind, so a search takes linear time.
_MARKUP = re.compile(
    r"""(?P<code>```.*?```|`[^`]+`)
    | \\(?P<escaped>[*_~`|\[\]<>])
    | <@!?(?P<user>\d+)> | <@&(?P<role>\d+)> | <\#(?P<channel>\d+)>
    | <a?(?P<emoji>:\w+:)\d+>
    | <t:(?P<time>-?\d+)(?::[a-zA-Z])?>
    | <(?P<command>/[\w -]+):\d+>
    | <(?P<address>https?://[^\s<>]+)>
    | \[(?P<label>(?:[^\[\]\n]|\[[^\[\]\n]*\]){1,256})\]
      \(<?(?P<target>https?://(?:[^\s<>()]|\([^\s<>()]*\))++)>?(?:\ "[^"\n]*")?\)""",
    re.VERBOSE | re.DOTALL,
)


def text(markup: object, names: Names = NO_NAMES) -> str:
    def plain(match: re.Match[str]) -> str:
        value: str = match[kind := match.lastgroup or 0]
        match kind:
            case "user":
                return f"@{names.user(value) or value}"
            case "role":
                return f"@{names.role(value) or value}"
            case "channel":
                return f"#{names.channel(value) or value}"
            case "time":
                return moment(value)
            case "target":
                return link(match["label"], value)
        return value

    return _MARKUP.sub(plain, string(markup))


def message(payload: Json, names: Names = NO_NAMES) -> str:
    """A message's `content`, `embeds`, `components` and `poll`."""
    embeds = [embed(each, names) for each in records(payload.get("embeds"))]
    components = lines(_components(payload.get("components"), names, MAX_DEPTH))
    poll = _poll(record(payload.get("poll")))
    return lines([text(payload.get("content"), names), lines([*embeds, components, poll], "\n\n")])


def embed(embed: Json, names: Names = NO_NAMES) -> str:
    """One embed, as the API or DiscordChatExporter writes it. Icons and thumbnails are left out."""
    fields = [
        field(text(each.get("name"), names), text(each.get("value"), names)) for each in records(embed.get("fields"))
    ]
    return lines(
        [
            string(record(embed.get("author")).get("name")),
            link(text(embed.get("title"), names), string(embed.get("url"))),
            text(embed.get("description"), names),
            *fields,
            _picture(embed.get("image")),
            string(record(embed.get("footer")).get("text")),
        ]
    )


def _picture(media: object) -> str:
    """An address such as `attachment://chart.png` leads nowhere."""
    address = string(record(media).get("url"))
    return address if address.startswith(("http://", "https://")) else ""


def _components(components: object, names: Names, depth: int) -> Iterator[str]:
    for component in records(components) if depth else ():
        yield text(component.get("content"), names)
        if address := string(component.get("url")):
            yield link(string(component.get("label")), address)
        yield _picture(component.get("media"))
        for key in ("components", "items", "accessory"):
            yield from _components(component.get(key), names, depth - 1)


def _poll(poll: Json) -> str:
    answers = [string(record(each.get("poll_media")).get("text")) for each in records(poll.get("answers"))]
    return lines([string(record(poll.get("question")).get("text")), *(f"- {answer}" for answer in answers if answer)])
