"""Slack's workspace export: lists of people and channels, and a folder for each channel with a file for each day."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from typing import Any

from hearth.core.ids import SECOND
from hearth.importing import streaming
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
from hearth.markup import slack as markup
from hearth.markup.parts import Json, Names, lines, record, records, string
from hearth.models.errors import Invalid
from hearth.models.text import PALETTE, folded

_PEOPLE = ("org_users.json", "users.json")
# From the least private to the most, since the last list that names a folder decides.
_CONVERSATIONS = ("channels.json", "groups.json", "mpims.json", "dms.json")
_DAY = re.compile(r"\d{4}-\d\d-\d\d.*\.json", re.IGNORECASE)
_WORKSPACE_NAME = re.compile(r"([^/]+) Slack export ")

_SAID = {
    "",
    "bot_message",
    "file_comment",
    "file_mention",
    "file_share",
    "me_message",
    "reply_broadcast",
    "slackbot_response",
    "thread_broadcast",
}
_NOT_SAID = dict.fromkeys(["channel_join", "channel_leave", "group_join", "group_leave"], LeftOut.JOINS)
_NOT_SAID |= dict.fromkeys(["tombstone", "message_deleted", "message_changed"], LeftOut.DELETED)

_EMOJI = {"+1": "👍", "thumbsup": "👍", "heart": "❤️", "joy": "😂", "tada": "🎉", "open_mouth": "😮", "cry": "😢"}
_PLACES = {name: PALETTE.index(emoji) for name, emoji in _EMOJI.items()}
# An export adds a token to files' addresses. It opens every file in the export, those of private channels included.
_FILE_TOKEN = re.compile(r"[?&]t=xox[a-z]-[\w-]+")


class Reader:
    """Making one reads only the lists. Several exports of one workspace may lie side by side."""

    def __init__(self, export: Export, files: list[File], shown_path: str) -> None:
        self._export = export
        self._folders: dict[tuple[str, str], str | LeftOut] = {}
        """By an export's root and a folder's name: the channel's key, or why its messages are left out."""
        self._pins: set[str] = set()
        self._days: list[File] = []
        endings = tuple(f"/{name}" for name in _CONVERSATIONS)
        roots = {file.name.rpartition("/")[0] for file in files if file.name.endswith(endings)}
        lists: dict[str, dict[str, File]] = defaultdict(dict)
        for file in files:
            folder, _, name = file.name.rpartition("/")
            if folder in roots and name in _PEOPLE + _CONVERSATIONS and not is_upload(file.name):
                lists[folder][name] = file
            elif folder.rpartition("/")[0] in roots and _DAY.fullmatch(name):
                self._days.append(file)
            else:
                export.other_files.append(file.name)
        teams = {self._read_lists(root, found): root for root, found in lists.items()}
        if not export.channels or len(files) == 1:
            raise Invalid(f"{shown_path!r} is no Slack export, which has a channels.json and channels' folders.")
        if len(teams.keys() - {""}) > 1:
            first, second, *_ = (root for team, root in teams.items() if team)
            raise Invalid(f"{first!r} and {second!r} are from different Slack workspaces; import one at a time.")
        export.origin = f"slack {max(teams) or next(iter(export.channels))}"
        named = _WORKSPACE_NAME.search(root := next(iter(lists)))
        export.name = named[1] if named else root.partition("/")[0].removesuffix(".zip")

    def _read_lists(self, root: str, lists: dict[str, File]) -> str:
        """Returns the workspace's id, if the lists tell. Guests from other workspaces have other ids."""
        teams = Counter[str]()
        for name in filter(lists.__contains__, _PEOPLE):
            streaming.read_list(lists[name], None, partial(self._add_person, teams))
        for name in filter(lists.__contains__, _CONVERSATIONS):
            streaming.read_list(lists[name], None, partial(self._add_conversation, root, name))
        return max(teams, key=teams.__getitem__, default="")

    def _add_person(self, teams: Counter[str], user: Json) -> None:
        self._export.people[str(user["id"])] = _person_from(user | record(user.get("profile")), user)
        if team := string(user.get("team_id")):
            teams[team] += 10**9 if user.get("is_primary_owner") else 1

    def _add_conversation(self, root: str, list_name: str, entry: Json) -> None:
        key, name = str(entry["id"]), string(entry.get("name"))
        is_direct = list_name in ("dms.json", "mpims.json") or entry.get("is_im") or entry.get("is_mpim")
        for folder in (key, name):
            self._folders[root, folded(folder)] = LeftOut.DIRECT if is_direct else key
        if is_direct:
            return
        earlier = self._export.channels.get(key)
        if earlier and earlier.private and list_name == "channels.json" and not entry.get("is_private"):
            return  # Private in one export is private.
        channel = self._export.channels[key] = Channel(name)
        topic = record(entry.get("topic")).get("value") or record(entry.get("purpose")).get("value")
        people = self._export.people
        channel.topic = markup.text(topic, Names(user=lambda key: people[key].display_name if key in people else None))
        if list_name == "groups.json" or entry.get("is_private") or entry.get("is_group"):
            channel.private, channel.member_keys = True, [str(member) for member in entry.get("members") or ()]
        self._pins |= {f"{key} {pin.get('id')}" for pin in records(entry.get("pins"))}

    def read(self, progress: Progress) -> None:
        messages = _Messages(self._export, self._pins)
        with progress("Reading", sum(file.size for file in self._days)) as advance:
            for file in self._days:
                root, folder, _ = file.name.rsplit("/", 2)
                place = self._folders.get((root, folded(folder)), LeftOut.UNLISTED)
                take = partial(messages.add, place) if isinstance(place, str) else partial(messages.skip, folder, place)
                streaming.read_list(file, None, take, advance)
        self._export.flush()


def _person_from(profile: Json, user: Json) -> Person:
    name = string(user.get("name")) or string(user["id"])
    is_bot = bool(user.get("is_bot") or user.get("is_app_user")) or user["id"] == "USLACKBOT"
    shown = string(profile.get("display_name")) or string(profile.get("real_name")) or string(user.get("real_name"))
    return Person(name, shown or name, is_bot, has_left=user.get("deleted") is True)


class _Messages:
    def __init__(self, export: Export, pins: set[str]) -> None:
        self._export, self._pins = export, pins
        public = {key for key, channel in export.channels.items() if not channel.private}
        self._names = Names(
            user=lambda key: person_slot(key) if key in export.people else None,
            channel=lambda key: channel_slot(key) if key in public else None,
        )

    def skip(self, folder: str, kind: LeftOut, message: Json) -> None:
        self._export.leave_out(f"notice {folder} {message['ts']}", kind)

    def add(self, channel: str, message: Json) -> None:
        get, left_out = message.get, tally()
        if (kind := get("subtype") or "") not in _SAID:
            self.skip(channel, _NOT_SAID.get(kind, LeftOut.NOTICES), message)
            return
        at, author = _time(message["ts"]), self._author(message)
        opened_at = _time(thread_ts) if (thread_ts := get("thread_ts")) else at
        post = Post(
            f"{channel} {at}",
            channel,
            at,
            author,
            self._text(message, left_out, is_by_bot=self._export.people[author].is_bot),
            thread=None if opened_at == at else f"{channel} {opened_at}",
            edited=_time(edited.get("ts") or message["ts"]) if (edited := get("edited")) else None,
            pinned=channel in (get("pinned_to") or ()) or f"{channel} {message['ts']}" in self._pins,
        )
        reactions = list(self._reactions(given, left_out)) if (given := get("reactions")) else ()
        self._export.add(post, reactions, left_out)

    def _author(self, message: Json) -> str:
        get, people = message.get, self._export.people
        key = string(get("user") or record(get("comment")).get("user"))
        is_known = key in people
        if is_known and (get("subtype") != "bot_message" or people[key].is_bot):
            return key
        if key and get("subtype") != "bot_message" and not get("bot_id"):
            profile = record(get("user_profile"))
            people[key] = _person_from(profile, {"id": key, "name": profile.get("name")})
            return key
        # An integration can post under any name.
        name = string(get("username") or record(get("bot_profile")).get("name")) or "bot"
        key = f"bot {string(get('bot_id'))} {name}"
        people.setdefault(key, Person(name, name, is_bot=True))
        return key

    def _text(self, message: Json, left_out: dict[LeftOut, int], *, is_by_bot: bool) -> str:
        if (attachments := message.get("attachments")) and not is_by_bot and message.get("text"):
            kept = [each for each in attachments if not _is_preview(each)]
            left_out[LeftOut.PREVIEWS] += len(attachments) - len(kept)
            message = message | {"attachments": kept}
        text = markup.message(message, self._names)
        for file in records(files) if (files := message.get("files") or message.get("file")) else ():
            name = string(file.get("name") or file.get("title"))
            address = string(file.get("url_private") or file.get("permalink"))
            if name or address:
                text = lines([text, attachment_line(name, address)])
            else:
                left_out[LeftOut.LOST_FILES] += 1
        return _FILE_TOKEN.sub("", text) if "t=xox" in text else text

    def _reactions(self, reactions: list[Json], left_out: dict[LeftOut, int]) -> Iterator[Reaction]:
        for reaction in reactions:
            keys = [str(key) for key in reaction.get("users") or ()]
            count = max(int(reaction.get("count") or 0), len(keys))
            if (place := _PLACES.get(reaction["name"].partition("::")[0])) is None:
                left_out[LeftOut.OTHER_REACTIONS] += count
                continue
            if count > len(keys):
                left_out[LeftOut.NAMELESS_REACTIONS] += count - len(keys)
            yield from ((place, key) for key in keys)


def _is_preview(attachment: Json) -> bool:
    """A shared message looks like a preview, but is what the post is about."""
    return bool(attachment.get("from_url") or attachment.get("original_url")) and not attachment.get("is_share")


def _time(ts: Any) -> int:
    return int(Decimal(str(ts)) * SECOND)
