"""Drafts: who may say that they are writing somewhere, and who may hear it. They are signals, and are never stored."""

from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from hearth.core.access import lookup, rules, viewer
from hearth.core.access.rules import Feed
from hearth.core.access.viewer import Viewer
from hearth.core.messages import history
from hearth.db.connection import DbConnection, Row
from hearth.models import frames
from hearth.models.errors import NotFound, Refusal


class Draft(NamedTuple):
    account_id: int
    credential_id: int
    frame: frames.SendDraft


class Signal(NamedTuple):
    """A frame for those who watch its list or its feed, and would get an effect on one of its streams."""

    home_id: int
    feed_id: int
    list_id: int
    author_id: int
    streams: Collection[int]
    blockers: Collection[int]
    is_typing: bool
    """It has no text, so it is the first to be dropped in a crowd."""
    frame: str


async def address(db: DbConnection, drafts: Collection[Draft]) -> list[Signal]:
    """The signals for those drafts whose authors could send the finished message now."""
    viewers = {each.credential_id: each for each in await viewer.load_viewers(db, {d.credential_id for d in drafts})}
    parent_ids = {draft.frame.parent_id for draft in drafts} - {None}
    sql = "select id, channel_id, parent_id, agent_traffic from messages where id = any($1)"
    parents = {row["id"]: row for row in await db.rows(sql, parent_ids)} if parent_ids else {}

    def channel_of(frame: frames.SendDraft) -> int:
        return (parents[frame.parent_id]["channel_id"] if frame.parent_id in parents else frame.channel_id) or 0

    channels = await lookup.load_channels(db, {(d.account_id, id) for d in drafts if (id := channel_of(d.frame))})
    conversations = await lookup.load_conversations(
        db, {(d.account_id, d.frame.conversation_id) for d in drafts if d.frame.conversation_id}
    )
    signals = []
    for account_id, credential_id, frame in drafts:
        feed = channels.get((account_id, channel_of(frame))) or conversations.get(
            (account_id, frame.conversation_id or 0)
        )
        if feed and (author := viewers.get(credential_id)):
            with suppress(Refusal):
                signals.append(_signal(author, feed, parents.get(frame.parent_id), frame.text))
    return signals


def _signal(author: Viewer, feed: Feed, parent: Row | None, text: str | None) -> Signal:
    audience = feed.audience
    assert audience.home_id
    author.require_writing()
    if not author.reaches(audience.home_id) or (parent and not rules.is_seen(parent["agent_traffic"], feed)):
        raise NotFound
    rules.require_can_send(feed, author.has_block_with)
    if parent:
        history.require_thread(parent, feed)
    if text and not author.is_agent:
        text = ""
    parent_id = parent["id"] if parent else None
    streams = audience.full if rules.is_agent_traffic(author.is_agent, parent) else audience.everyone
    frame = frames.Draft(**feed.place, parent_id=parent_id, author=author.account, text=text).to_json().decode()
    return Signal(
        audience.home_id, feed.id, parent_id or feed.id, author.id, streams, author.blockers, text == "", frame
    )
