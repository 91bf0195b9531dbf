"""Pages of channels, which are the commonest read. Each takes one statement, and people share its encoded messages.

Whatever changes a page is an event on one of four streams, so the sum of their counts is its version. The statement
always checks access and the version, and leaves the messages out if the ones that this process has kept still serve.
"""

from typing import NamedTuple

import orjson
from cachetools import FIFOCache

from hearth.core.access import audience, lookup, rules
from hearth.core.access.transactions import Reading, with_viewer
from hearth.core.messages import building, pages, unread
from hearth.core.messages.building import Fields
from hearth.core.messages.pages import PageJson, Window
from hearth.models.errors import NotFound
from hearth.models.text import PALETTE

KEPT_BYTES = 8 * 1024 * 1024
BYTES_PER_PAGE = 2048  # Besides its JSON.

# Naming every emoji lets a reaction be found by its whole key, however many others the message has.
_EVERY_EMOJI = f"array{list(range(len(PALETTE)))}::smallint[]"


class _Kept(NamedTuple):
    """A page's messages as they show to anyone who has blocked none of their authors, and reacted to none of them."""

    version: str
    json: bytes
    has_more: bool
    author_ids: list[int]
    reacted_ids: list[int]


_NOTHING = _Kept("", b"", False, [], [])

# By channel, window, and whether it shows agent traffic.
_kept = FIFOCache[tuple[int, Window, bool], _Kept](KEPT_BYTES, lambda kept: len(kept.json) + BYTES_PER_PAGE)


def _sql(forwards: bool) -> str:
    return with_viewer(f"""
        select sees_agents, version, {unread.first_unread("a.id", "$2", "sees_agents")} as first_unread_id,
            case when version <> all($6::text[])
                or {rules.blocked_by("a.id")} && $7::bigint[]
                or exists(
                    select from reactions
                    where message_id = any($8) and emoji = any({_EVERY_EMOJI}) and account_id = a.id
                )
            then {pages.messages_sql("a.id", "sees_agents", forwards)} end as messages
        from (
            select me.sees_agents, concat_ws(' ', log_life(), me.sees_agents, (
                select sum(count) from streams
                where id = any(array[
                    c.id, {audience.view_stream_sql("c.id", "me.sees_agents")},
                    s.id, {audience.view_stream_sql("s.id", "me.sees_agents")}
                ])
            )) as version
            {lookup.channel_viewer("a.id", "$2")} and {rules.within_limit("s.id", "cr.server_ids")}
            limit 1
        ) seen
    """)


_SQL = {forwards: _sql(forwards) for forwards in (False, True)}


async def read(at: Reading, channel_id: int, window: Window) -> PageJson:
    plain, full = (_kept.get((channel_id, window, sees_agents), _NOTHING) for sees_agents in (False, True))
    row = await at.one(
        _SQL[window.forwards],
        channel_id,
        *window.bounds,
        [plain.version, full.version],
        plain.author_ids + full.author_ids,
        plain.reacted_ids + full.reacted_ids,
    )
    if row["version"] is None:
        raise NotFound
    if row["messages"] is None:
        kept = full if row["sees_agents"] else plain
        return pages.encode(orjson.Fragment(kept.json), kept.has_more, row["first_unread_id"])
    messages, has_more = window.cut(row["messages"], row["blocked"])
    json = building.encode(messages)
    if not any(map(_is_personal, messages)):
        author_ids = list({message["author"]["id"] for message in messages if message["author"]})
        reacted_ids = [message["id"] for message in messages if message["reactions"]]
        _kept[channel_id, window, row["sees_agents"]] = _Kept(row["version"], json, has_more, author_ids, reacted_ids)
    return pages.encode(orjson.Fragment(json), has_more, row["first_unread_id"])


def _is_personal(message: Fields) -> bool:
    return bool(message["blocked"] or (message["reactions"] and any(each["mine"] for each in message["reactions"])))
