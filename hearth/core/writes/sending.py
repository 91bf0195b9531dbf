"""Sending messages, many at a time."""

from collections.abc import Mapping
from operator import itemgetter
from typing import NamedTuple

from hearth.core.access import rules
from hearth.core.access.audience import Effects, variant
from hearth.core.access.transactions import Transaction
from hearth.core.messages import building, conversations, history, inbox, threads
from hearth.core.messages.threads import Following
from hearth.core.writes import allowances, nonces
from hearth.core.writes.batch import Batch, seen_message
from hearth.core.writes.jobs import Done, Job
from hearth.db.connection import Row
from hearth.models import events


class Accepted(NamedTuple):
    job: Job
    message: building.Fields
    agent_traffic: bool
    extras: str | None


_STORED = itemgetter("id", "serverId", "channelId", "conversationId", "parentId", "body")

# Sending a message also marks all before it in its list read.
_INSERT = f"""
    with new as (
        select * from unnest(
            $1::bigint[], $2::bigint[], $3::bigint[], $4::bigint[], $5::bigint[], $6::text[],
            $7::bigint[], $8::boolean[], $9::text[], $10::text[]
        ) new(id, server_id, channel_id, conversation_id, parent_id, body, author_id, agent_traffic, extras, nonce)
    ),
    sent as (
        insert into messages (
            id, server_id, channel_id, conversation_id, parent_id, author_id, agent_traffic, body, extras
        )
        select id, server_id, channel_id, conversation_id, parent_id, author_id, agent_traffic, body, extras from new
        returning id, list_id, author_id
    ),
    remembered as (insert into nonces select author_id, nonce, id from new where nonce is not null),
    spent as ({allowances.store_sql("$11")})
    insert into reads (feed_id, account_id, last_read_id)
    select list_id, author_id, max(id) from sent group by list_id, author_id
    on conflict (feed_id, account_id) do update set last_read_id = excluded.last_read_id
"""


async def send(batch: Batch, jobs: list[Job]) -> None:
    parents = await batch.messages_named(jobs)
    accepted: list[Accepted] = []
    repeats: list[tuple[Job, int]] = []
    # People go first, so that the gaps between their ids don't count agents' messages.
    for job in sorted(jobs, key=lambda job: job.viewer.is_agent):
        with job:
            parent = _authorise(job, parents)
            if job.nonce and (earlier_id := batch.nonces.get((job.account.id, job.nonce))):
                repeats.append((job, earlier_id))
            else:
                accepted.append(_accept(batch, job, parent))
    await deliver(batch, accepted, parents)
    for job, message_id in repeats:
        with job:
            list_id = parents[job.target.key]["id"] if job.target.kind == "message" else job.feed.id
            await nonces.require_same(batch.db, message_id, list_id, job.request.body)
            message = await history.load(Transaction(batch.db, job.viewer), message_id, job.feed)
            job.outcome = Done(200, building.encode(message), message_id)


async def deliver(batch: Batch, accepted: list[Accepted], parents: Mapping[int | str, Row]) -> None:
    if accepted:
        await _store(batch, accepted)
        await _follow(batch, accepted, parents)
        await _tell(batch, accepted, parents)


def _authorise(job: Job, parents: Mapping[int | str, Row]) -> Row | None:
    """Returns a reply's parent. The checks are in the order in which their refusals rank."""
    parent = seen_message(job, parents) if job.target.kind == "message" else None
    rules.require_can_send(job.feed, job.viewer.has_block_with)
    if parent:
        history.require_thread(parent, job.feed)
    job.checked()
    return parent


def _accept(batch: Batch, job: Job, parent: Row | None) -> Accepted:
    author = job.viewer.account
    batch.allowances.spend(author.id, job.size, is_limited=not job.feed.can_delete)
    id, extras = next(batch.ids), building.extras_after(None, job.extras)
    message = building.new_message(id, job.feed, parent["id"] if parent else None, author, job.request.body, extras)
    if job.nonce:
        batch.nonces[author.id, job.nonce] = id
    job.outcome = Done(201, building.encode(message), id)
    return Accepted(job, message, rules.is_agent_traffic(job.viewer.is_agent, parent), extras)


async def _store(batch: Batch, accepted: list[Accepted]) -> None:
    if latest := {m["conversationId"]: m["id"] for _, m, _, _ in accepted if m["conversationId"]}:
        await conversations.announce_first_messages(batch.db, batch.effects, list(latest))
        await conversations.move_to_top(batch.db, latest)
    rows = [
        (*_STORED(message), job.account.id, agent_traffic, extras, job.nonce)
        for job, message, agent_traffic, extras in accepted
    ]
    await batch.db.execute(_INSERT, *zip(*rows, strict=True), batch.allowances.take_changes())


async def _follow(batch: Batch, accepted: list[Accepted], parents: Mapping[int | str, Row]) -> None:
    """A reply makes its own author and its parent's follow the thread."""
    wanted = []
    for job, message, agent_traffic, _ in accepted:
        if parent_id := message["parentId"]:
            wanted.append(Following(parent_id, job.account.id, job.feed.id, chosen=True))
            if author_id := parents[parent_id]["author_id"]:
                wanted.append(Following(parent_id, author_id, job.feed.id, chosen=None, agent_traffic=agent_traffic))
    if wanted:
        await threads.store(batch, wanted)


async def _tell(batch: Batch, accepted: list[Accepted], parents: Mapping[int | str, Row]) -> None:
    """Tell of each message, and then of what follows from them: reply counts and notifications."""
    counts = {id: [row["plain_replies"], row["replies"]] for id, row in parents.items()}
    mentions = []
    for each in accepted:
        job, message, agent_traffic, _ = each
        variants = variant([job.account.id], nonce=job.nonce) if job.nonce else []
        if job.viewer.blockers:
            variants += variant(job.viewer.blockers, message=building.as_blocked(message))
        event = building.encode({"type": "message.created", "serverId": message["serverId"], "message": message})
        batch.effects.tell(job.feed.audience, event, variants, agent_traffic=agent_traffic)
        if message["parentId"]:
            _count_reply(batch.effects, each, counts[message["parentId"]])
        if job.mentions:
            mentions += batch.mentions(job, job.mentions, message["id"], message["id"], agent_traffic)
    if counts:
        await batch.db.execute(
            """update messages m set plain_replies = new.plain_replies, replies = new.replies
               from unnest($1::bigint[], $2::int[], $3::int[]) new(id, plain_replies, replies) where m.id = new.id""",
            list(counts),
            *zip(*counts.values(), strict=True),
        )
    await inbox.notify(batch.db, batch.effects, mentions)


def _count_reply(effects: Effects, reply: Accepted, counts: list[int]) -> None:
    """`counts` are the parent's replies in the plain view and in the full one."""
    feed = reply.job.feed
    counts[0] += not reply.agent_traffic
    counts[1] += 1
    plain, full = (
        events.ThreadUpdated(**feed.place, message_id=reply.message["parentId"], reply_count=count) for count in counts
    )
    effects.tell_views(feed.audience, plain=None if reply.agent_traffic else plain, full=full)
