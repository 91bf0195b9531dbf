"""DiscordChatExporter's JSON: one file, or several, for each channel and thread."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from hearth.core.ids import id_at
from hearth.importing import naming, streaming
from hearth.importing.export import (
    Channel,
    Export,
    Person,
    Post,
    Reaction,
    attachment_line,
    channel_slot,
    person_slot,
    tally,
)
from hearth.importing.files import File, is_upload
from hearth.importing.report import LeftOut, Progress
from hearth.markup import discord as markup
from hearth.markup.parts import Json, Names, lines, string
from hearth.models.errors import Invalid
from hearth.models.text import PALETTE, folded

# The exporter writes a type that it doesn't know as its number.
_DIRECT = {"DirectTextChat", "DirectGroupTextChat", "1", "3"}
_PRIVATE_THREAD = {"GuildPrivateThread", "12"}
_PUBLIC_THREAD = {"GuildPublicThread", "GuildNewsThread", "10", "11"}
_REPLY = {"Reply", "19"}
_SAID = {"Default", "0", "ChatInputCommand", "20", "ContextMenuCommand", "23", *_REPLY}
_JOINS = {"GuildMemberJoin", "RecipientAdd", "RecipientRemove", "1", "2", "7"}

_EXPORTERS_NAME = re.compile(r"\[\d+\][^/]*$")
_EMOJI_VARIANTS = re.compile("[\ufe0f\U0001f3fb-\U0001f3ff]")
_PLACES = {_EMOJI_VARIANTS.sub("", emoji): place for place, emoji in enumerate(PALETTE)}
_NAME_GOES_ON = re.compile("[A-Za-z0-9_]")


@dataclass
class _Header:
    file: File
    values: dict[str, str]
    """By their paths, such as `channel.id`."""

    def __getitem__(self, path: str) -> str:
        return self.values.get(path, "")

    @property
    def left_out_as(self) -> LeftOut | None:
        if self["channel.type"] in _DIRECT or self["guild.id"] == "0":
            return LeftOut.DIRECT
        return LeftOut.PRIVATE_THREADS if self["channel.type"] in _PRIVATE_THREAD else None

    @property
    def thread(self) -> str | None:
        return self["channel.id"] if self["channel.type"] in _PUBLIC_THREAD else None

    @property
    def channel(self) -> str:
        return self["channel.categoryId"] if self.thread else self["channel.id"]

    @property
    def exported_at(self) -> float:
        try:
            return datetime.fromisoformat(self["exportedAt"]).timestamp()
        except ValueError:  # Older files don't say.
            return 0


def _header_of(file: File) -> _Header | None:
    """None if the file is something other than an export."""
    header, keys = _Header(file, {}), set[str]()
    try:
        for path, kind, value in streaming.events(file):
            if path == "" and kind == "map_key":
                keys.add(value)
            elif path == "" and kind == "start_array":
                break
            elif path.startswith(("guild.", "channel.", "exportedAt")) and kind in ("string", "number"):
                header.values[path] = string(value).strip()
            elif path == "messages" and kind == "start_array":
                header.values[path] = kind
                if {"guild", "channel"} <= keys:
                    break
    except Invalid:
        if "guild" in keys or _EXPORTERS_NAME.search(file.name) or not file.size:
            raise
        return None
    if not {"guild", "channel"} <= keys:
        return None
    if not (header["messages"] and header["guild.id"] and header["channel.id"] and header.channel):
        raise Invalid(f"{file.name!r} lacks the ids or the messages that an export has.")
    return header


class Reader:
    """Making one reads only the files' headers, so that the channels can be listed at once."""

    def __init__(self, export: Export, files: list[File], shown_path: str) -> None:
        self._export = export
        self._headers: list[_Header] = []
        for file in files:
            may_be_export = len(files) == 1 or (file.name.lower().endswith(".json") and not is_upload(file.name))
            if may_be_export and (header := _header_of(file)):
                self._headers.append(header)
            else:
                export.other_files.append(file.name)
        if not self._headers:
            raise Invalid(f"{shown_path!r} holds no export in DiscordChatExporter's JSON format.")
        # A thread's file may repeat its opening message, and the channel's copy should win.
        self._headers.sort(key=lambda header: (not header.thread, header.exported_at))
        self._find_channels([header for header in self._headers if not header.left_out_as], shown_path)

    def _find_channels(self, headers: list[_Header], shown_path: str) -> None:
        if not headers:
            raise Invalid(f"{shown_path!r} holds only direct messages or private threads, which are never imported.")
        export, last, channels = self._export, headers[-1], {}
        for header in headers:
            if header["guild.id"] != last["guild.id"]:
                raise Invalid(
                    f"{header.file.name!r} and {last.file.name!r} are from different Discord servers; "
                    "import one at a time."
                )
            if header.thread:  # A forum has no file of its own.
                export.titles[header.thread] = header["channel.name"]
                channels[header.channel] = Channel(header["channel.category"])
            else:
                topic = markup.text(header["channel.topic"])
                channels[header.channel] = Channel(header["channel.name"], topic, header["channel.category"])
        export.origin, export.name = f"discord {last['guild.id']}", last["guild.name"]
        export.channels = {key: channels[key] for key in sorted(channels, key=lambda key: (len(key), key))}

    def make_private(self, lists: Collection[str]) -> None:
        """Each is one name, or several with commas. A name that fits several channels makes them all private."""
        for typed in lists:
            whole = self._named(typed)  # A channel's own name may have a comma.
            for name in [name for name in typed.split(",") if name.strip()] or [typed]:
                if not (found := self._named(name) + whole):
                    raise Invalid(f"No channel is named {name.strip()!r}; leave --private out to list them.")
                for channel in found:
                    channel.private = True

    def _named(self, typed: str) -> list[Channel]:
        name = folded(typed.strip().removeprefix("#"))
        return [
            channel
            for key, channel in self._export.channels.items()
            if name in (key, folded(channel.name), naming.channel_name(channel.name))
        ]

    def read(self, progress: Progress) -> None:
        messages = _Messages(self._export)
        with progress("Reading", sum(header.file.size for header in self._headers)) as advance:
            for header in self._headers:
                take = partial(messages.add, header.channel, header.thread)
                if kind := header.left_out_as:
                    take = partial(messages.leave_out, kind)
                streaming.read_list(header.file, "messages", take, advance)
        self._export.flush()


class _Messages:
    def __init__(self, export: Export) -> None:
        self._export = export
        public = {key: channel for key, channel in export.channels.items() if not channel.private}
        self._names = Names(user=person_slot, channel=lambda key: channel_slot(key) if key in public else None)
        self._channel_labels = {channel.name: channel_slot(key) for key, channel in public.items() if channel.name}

    def leave_out(self, kind: LeftOut, message: Json) -> None:
        self._export.leave_out(_key(message), kind)

    def add(self, channel: str, thread: str | None, message: Json) -> None:
        key, kind, left_out = _key(message), str(message.get("type", "Default")), tally()
        if kind not in _SAID:
            # A notice can have the id of the thread that it announces.
            self._export.leave_out(f"notice {key}", LeftOut.JOINS if kind in _JOINS else LeftOut.NOTICES)
            return
        author = self._person(message["author"])
        text = self._text(message, left_out, is_by_bot=self._export.people[author].is_bot)
        if key == thread:  # It opens a forum's post.
            title, thread = self._export.titles[key], None
            text = text if text.startswith(title) else lines([title, text])
        answers = string((message.get("reference") or {}).get("messageId")) if kind in _REPLY else None
        edited = _time(edited_at) if (edited_at := message.get("timestampEdited")) else None
        pinned = message.get("isPinned") is True
        post = Post(key, channel, _time(message["timestamp"]), author, text, thread, answers, edited, pinned)
        reactions = list(self._reactions(given, left_out)) if (given := message.get("reactions")) else ()
        self._export.add(post, reactions, left_out)

    def _person(self, user: Json) -> str:
        key, is_bot = _key(user), user.get("isBot") is True
        if is_bot and user.get("discriminator") == "0000":  # A webhook, which can post under any name.
            key = f"{key} {user.get('name')}"
        if key not in self._export.people:
            name = string(user.get("name"))
            self._export.people[key] = Person(name, string(user.get("nickname")) or name, is_bot)
        return key

    def _text(self, message: Json, left_out: dict[LeftOut, int], *, is_by_bot: bool) -> str:
        get = message.get
        content = string(get("content"))
        if mentions := get("mentions"):
            slots = [(user, person_slot(self._person(user))) for user in mentions]
            labels = {string(user.get(field)): slot for field in ("name", "nickname") for user, slot in slots}
            content = _with_slots(content, "@", labels)
        content = markup.text(_with_slots(content, "#", self._channel_labels), self._names)
        parts = [content]
        if (embeds := get("embeds")) and "http" in content and not is_by_bot:
            left_out[LeftOut.PREVIEWS] += len(embeds)
            embeds = None
        if embeds or get("components"):
            parts.append(markup.message({"embeds": embeds, "components": get("components")}, self._names))
        if forwarded := get("forwardedMessage"):
            parts.append("Forwarded:\n" + self._text(forwarded, left_out, is_by_bot=is_by_bot))
        for each in get("attachments") or ():
            parts.append(attachment_line(string(each.get("fileName")), string(each.get("url"))))
        for each in get("stickers") or ():
            parts.append(f"Sticker: {string(each.get('name'))}")
        return lines(parts) if len(parts) > 1 else content

    def _reactions(self, reactions: list[Json], left_out: dict[LeftOut, int]) -> Iterator[Reaction]:
        for reaction in reactions:
            users = reaction.get("users") or ()
            count = max(int(reaction.get("count") or 0), len(users))
            if (place := _PLACES.get(_EMOJI_VARIANTS.sub("", string(reaction["emoji"].get("name"))))) is None:
                left_out[LeftOut.OTHER_REACTIONS] += count
                continue
            if count > len(users):
                left_out[LeftOut.NAMELESS_REACTIONS] += count - len(users)
            yield from ((place, self._person(user)) for user in users)


def _key(thing: Json) -> str:
    if not (key := string(thing["id"])):
        raise ValueError
    return key


def _time(text: Any) -> int:
    return id_at(datetime.fromisoformat(text.strip()))


def _with_slots(text: str, sign: str, slots: dict[str, str]) -> str:
    """The exporter writes a mention as its sign and a label, spaces included. The longest label that fits is meant."""
    if sign not in text:
        return text
    first, *pieces = text.split(sign)
    for n, piece in enumerate(pieces):
        fitting = [label for label in slots if piece.startswith(label) and not _NAME_GOES_ON.match(piece, len(label))]
        if label := max(fitting, key=len, default=""):
            pieces[n] = slots[label] + piece[len(label) :]
    return sign.join([first, *pieces])
