"""Slack's markup, blocks and attachments."""

import re
from dataclasses import dataclass

from hearth.markup.parts import NO_NAMES, Json, Names, field, items, lines, link, moment, record, records, string

MAX_DEPTH = 8  # Of blocks and attachments. Slack's own go six deep.

# Senders often leave other angle brackets unescaped, and those stay.
_MARKUP = re.compile(
    r"<(?P<target>[@#!][^\s<>|][^<>|]*|(?:[a-zA-Z][\w+.-]*://|mailto:|tel:)[^<>|]+)(?:\|(?P<label>[^<>]*))?>"
)
_ESCAPE = re.compile("&(amp|lt|gt);")
_ESCAPED = {"amp": "&", "lt": "<", "gt": ">"}


def text(markup: object, names: Names = NO_NAMES) -> str:
    plain = string(markup)
    if "<" in plain:
        plain = _MARKUP.sub(lambda match: _reference(match["target"], match["label"] or "", names), plain)
    return _unescaped(plain)


def message(payload: Json, names: Names = NO_NAMES) -> str:
    """A message's `text`, `blocks` and `attachments`."""
    return _Reader(names, MAX_DEPTH).message(payload)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: _ESCAPED[match[1]], text) if "&" in text else text


def _reference(target: str, label: str, names: Names) -> str:
    sign, id = target[0], target[1:]
    if sign in "@#":
        return sign + ((names.user if sign == "@" else names.channel)(id) or label.removeprefix(sign) or id)
    if sign != "!":
        return link(label, target)
    match id.split("^"):
        case ["subteam", group, *_]:
            return "@" + (names.role(group) or label.removeprefix("@") or group)
        case ["date", seconds, *_]:
            return label or moment(seconds)
        case ["here" | "channel" | "everyone"]:
            return f"@{id}"
    return label or f"<{target}>"


@dataclass(frozen=True, slots=True)
class _Reader:
    names: Names
    depth: int
    """How many more levels it reads."""

    @property
    def inner(self) -> "_Reader":
        return _Reader(self.names, self.depth - 1)

    def text(self, value: object) -> str:
        """Markup, or a text object."""
        if not isinstance(value, dict):
            return text(value, self.names)
        if value.get("type") == "plain_text":
            return _unescaped(string(value.get("text")))
        return text(value.get("text"), self.names)

    def message(self, payload: Json) -> str:
        """Blocks replace the text, as in Slack. But what a person typed comes in both forms, and the text is exact."""
        typed, blocks = self.text(payload.get("text")), records(payload.get("blocks"))
        is_typed = typed.strip() and all(block.get("type") == "rich_text" for block in blocks)
        return lines([typed if is_typed else self.blocks(blocks) or typed, self.attachments(payload)])

    def attachments(self, holder: Json) -> str:
        found = records(holder.get("attachments")) if self.depth > 0 else []
        return lines(map(self.inner.attachment, found), "\n\n") if found else ""

    def attachment(self, attachment: Json) -> str:
        get = attachment.get
        content = lines(
            [
                link(self.text(get("title")), self.text(get("title_link"))),
                self.message(attachment),
                *(field(self.text(each.get("title")), self.text(each.get("value"))) for each in records(get("fields"))),
            ]
        )
        return lines(
            [
                self.text(get("pretext")),
                self.text(get("author_name")),
                content or ("" if get("pretext") else self.text(get("fallback"))),
                string(get("image_url")),
                self.blocks(get("actions")),
                self.text(get("footer")),
            ]
        )

    def blocks(self, blocks: object, between: str = "\n") -> str:
        return lines(map(self.inner.block, records(blocks)), between) if blocks and self.depth > 0 else ""

    def block(self, block: Json) -> str:
        """A block or an element. One of an unknown type shows what it has under the usual keys."""
        get = block.get
        match get("type"):
            case "mrkdwn" | "plain_text":
                return self.text(block)
            case "markdown" | "raw_text":
                return string(get("text"))
            case "button":
                return link(self.text(get("text")), string(get("url"))) if get("url") else ""
            case "image":
                return link(self.text(get("title") or get("alt_text")), string(get("image_url")))
            case "video":
                return link(self.text(get("title")), string(get("title_url") or get("video_url")))
            case "context":
                return self.blocks([each for each in records(get("elements")) if each.get("type") != "image"], " ")
            case "table":
                return lines(self.blocks(row, " | ") for row in items(get("rows")))
            case "rich_text_section":
                return self.runs(block)
            case "rich_text_preformatted":
                return f"```\n{self.runs(block)}\n```"
            case "rich_text_quote":
                return "> " + self.runs(block).replace("\n", "\n> ")
            case "rich_text_list":
                points = enumerate(map(self.runs, records(get("elements"))), 1)
                return lines(f"{n}. {point}" if get("style") == "ordered" else f"- {point}" for n, point in points)
        accessory = record(get("accessory"))
        return lines(
            [
                self.text(get("text")),
                *map(self.text, items(get("fields"))),
                self.blocks(get("elements")),
                self.blocks(get("blocks")),
                self.blocks(accessory) if accessory.get("type") == "button" else "",
                self.attachments(block),
            ]
        )

    def runs(self, section: Json) -> str:
        return "".join(map(self.run, records(section.get("elements"))))

    def run(self, run: Json) -> str:
        """One piece of rich text, which has no markup or escapes."""
        get = run.get
        match get("type"):
            case "link":
                return link(string(get("text")), string(get("url")))
            case "user":
                return _reference(f"@{string(get('user_id'))}", "", self.names)
            case "channel":
                return _reference(f"#{string(get('channel_id'))}", "", self.names)
            case "usergroup":
                return _reference(f"!subteam^{string(get('usergroup_id'))}", "", self.names)
            case "broadcast":
                return f"@{string(get('range'))}"
            case "emoji":
                return f":{string(get('name'))}:"
            case "date":
                return string(get("fallback")) or moment(string(get("timestamp")))
        return string(get("text"))
