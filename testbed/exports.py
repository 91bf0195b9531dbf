"""Writes made-up exports, shaped as DiscordChatExporter's and Slack's are."""

import json
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path
from secrets import randbits

from hearth.core.ids import SECOND, id_at, time_of

START = id_at(datetime(2021, 3, 1, 9, tzinfo=UTC))
_ZONE = timezone(timedelta(hours=5, minutes=30))


def new_key():
    """An id that no other export has. Like Discord's, it is above 2^53."""
    return str(2**60 + randbits(58))


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=2), encoding="utf-8")
    return path


def discord_time(at):
    return time_of(at).astimezone(_ZONE).isoformat()


def discord_user(name, nickname=None, key=None, is_bot=False):
    key = key or new_key()
    return {
        "id": key,
        "name": name,
        "discriminator": "1234" if is_bot else "0000",
        "nickname": nickname or name,
        "color": None,
        "isBot": is_bot,
        "roles": [{"id": "812345678901234567", "name": "Regulars", "color": "#3498DB", "position": 3}],
        "avatarUrl": f"https://cdn.example/avatars/{key}/0123456789abcdef0123456789abcdef.png?size=512",
    }


def discord_reaction(emoji, *users, count=None):
    return {"emoji": {"id": "", "name": emoji, "isAnimated": False}, "count": count or len(users), "users": list(users)}


def discord_message(key, at, author, content, **fields):
    return {
        "id": str(key),
        "type": "Default",
        "timestamp": discord_time(at),
        "timestampEdited": None,
        "callEndedTimestamp": None,
        "isPinned": False,
        "content": content,
        "author": author,
        "attachments": [],
        "embeds": [],
        "stickers": [],
        "reactions": [],
        "mentions": [],
        "inlineEmojis": [],
    } | fields


def discord_file(guild, key, name, messages, **channel):
    plain = {
        "id": str(key),
        "type": "GuildTextChat",
        "categoryId": "1",
        "category": "Text",
        "name": name,
        "topic": None,
    }
    return {
        "guild": {"id": guild, "name": "Kiln Club", "iconUrl": "https://cdn.example/icon.png"},
        "channel": plain | channel,
        "dateRange": {"after": None, "before": None},
        "exportedAt": "2024-01-01T00:00:00.1234567+01:00",
        "messages": messages,
        "messageCount": len(messages),
    }


def slack_time(at):
    return f"{at // SECOND}.{at % SECOND:06}"


def slack_user(team, key, name, shown="", **fields):
    profile = {"display_name": shown, "real_name": name.title()}
    return {"id": key, "team_id": team, "name": name, "deleted": False, "is_bot": False, "profile": profile} | fields


def slack_channel(key, name, members=(), topic=""):
    return {"id": key, "name": name, "members": list(members), "topic": {"value": topic}, "purpose": {"value": ""}}


def slack_message(at, user, text, **fields):
    return {"type": "message", "ts": slack_time(at), "user": user, "text": text} | fields


def write_slack(folder: Path, users, channels, messages, **lists):
    """`messages` are by folder. `lists` are the others, such as `groups`."""
    for name, entries in {"users": users, "channels": channels, **lists}.items():
        write_json(folder / f"{name}.json", entries)
    for name, entries in messages.items():
        days = {}
        for entry in entries:
            days.setdefault(datetime.fromtimestamp(float(entry["ts"]), UTC).date(), []).append(entry)
        for day, its_entries in days.items():
            write_json(folder / name / f"{day}.json", its_entries)
    return folder
