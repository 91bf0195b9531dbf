"""Sending messages, many at a time, once their homes and accounts are locked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from hearth.core.access import rules
from hearth.core.access.audience import Effects, variant
from hearth.core.access.rules import ChannelFeed, Feed
from hearth.core.access.transactions import Transaction
from hearth.core.access.viewer import Viewer
from hearth.core.messages import building, conversations, history, inbox
from hearth.core.writes import nonces
from hearth.core.writes.allowances import Allowances
from hearth.core.writes.jobs import Outcome, Sent
from hearth.core.writes.nonces import Nonces
from hearth.db.connection import DbConnection, Row
from hearth.models import events
from hearth.models.errors import Invalid, NotFound, Refusal
from hearth.models.requests import NewMessage
from hearth.models.shapes import Message


class Send(NamedTuple):
    job: int
    author: Viewer
    feed: Feed
    parent_id: int | None
    request: NewMessage | Invalid


class _Accepted(NamedTuple):
    author: Viewer
    feed: Feed
    message: Message
    nonce: str | None
    agent_traffic: bool


# Sending a top-level message also marks all before it read.
_INSERT = """
    with sent as (
        insert into messages (id, server_id, channel_id, conversation_id, parent_id, author_id, agent_traffic, body)
        select * from unnest(
            $1::bigint[], $2::bigint[], $3::bigint[], $4::bigint[], $5::bigint[], $6::bigint[],
            $7::boolean[], $8::text[]
        )
        returning id, list_id, parent_id, author_id
    )
    insert into reads (feed_id, account_id, last_read_id)
    select list_id, author_id, max(id) from sent where parent_id is null group by list_id, author_id
    on conflict (feed_id, account_id) do update set last_read_id = excluded.last_read_id
"""


@dataclass
class Sending:
    db: DbConnection
    effects: Effects
    next_id: int
    mentioned: Mapping[inbox.Name, int]
    _parents: dict[int, Row] = field(default_factory=dict)
    _accepted: list[_Accepted] = field(default_factory=list)

    async def send_all(self, sends: list[Send]) -> dict[int, Outcome]:
        """Returns an outcome for each send's job. Refusing one send doesn't affect the others."""
        db = self.db
        if parent_ids := {send.parent_id for send in sends if send.parent_id}:
            self._parents = {
                row["id"]: row for row in await db.rows("select * from messages where id = any($1)", parent_ids)
            }
        allowances = await Allowances.load(db, {send.author.id for send in sends if not send.feed.can_delete})
        used = await Nonces.load(db, {key for send in sends if (key := _nonce_key(send))})

        outcomes: dict[int, Outcome] = {}
        repeats: list[tuple[Send, int]] = []
        # People go first, so that the gaps between their ids don't count agents' messages.
        for send in sorted(sends, key=lambda send: send.author.is_agent):
            try:
                result = self._decide(send, allowances, used)
            except Refusal as refusal:
                outcomes[send.job] = refusal.with_traceback(None)
            else:
                if isinstance(result, Message):
                    outcomes[send.job] = Sent(result, is_new=True)
                else:
                    repeats.append((send, result))

        if self._accepted:
            await self._store()
            await allowances.store(db)
            await used.store(db)
        for send, message_id in repeats:
            earlier = await history.load(Transaction(db, send.author), message_id, send.feed)
            outcomes[send.job] = Sent(earlier, is_new=False) if earlier and not earlier.deleted else nonces.reused()
        return outcomes

    def _decide(self, send: Send, allowances: Allowances, used: Nonces) -> Message | int:
        """The new message, or the id of the one that its nonce was used for. Checks go in the refusals' order."""
        _, author, feed, parent_id, request = send
        parent = self._parents.get(parent_id) if parent_id else None
        if parent_id and not (parent and rules.is_seen(parent["agent_traffic"], feed)):
            raise NotFound
        rules.require_can_send(feed, author.has_block_with)
        if parent:
            history.require_thread(parent, feed)
        if isinstance(request, Invalid):
            raise request
        key, list_id = _nonce_key(send), parent_id or feed.id
        if key and (earlier := used.earlier_message(key, list_id, request.body)):
            return earlier

        id = self.next_id
        if not feed.can_delete:
            allowances.spend(author.id, now=id)
        if key:
            used.use(key, list_id, request.body, id)
        self.next_id += 1
        message = building.new_message(id, feed, parent_id, author.account, request.body)
        agent_traffic = author.is_agent or bool(parent and parent["agent_traffic"])
        self._accepted.append(_Accepted(author, feed, message, request.nonce, agent_traffic))
        return message

    async def _store(self) -> None:
        db, accepted = self.db, self._accepted
        if latest := {m.conversation_id: m.id for _, _, m, _, _ in accepted if m.conversation_id}:
            await conversations.announce_first_messages(db, self.effects, list(latest))
            await conversations.move_to_top(db, latest)
        rows = [
            (m.id, m.server_id, m.channel_id, m.conversation_id, m.parent_id, author.id, agent_traffic, m.body)
            for author, _, m, _, agent_traffic in accepted
        ]
        await db.execute(_INSERT, *zip(*rows, strict=True))

        counts = {id: [row["plain_replies"], row["replies"]] for id, row in self._parents.items()}
        for each in accepted:
            self._tell(each)
            if each.message.parent_id:
                self._count_reply(each, counts[each.message.parent_id])
        if counts:
            await db.execute(
                """update messages m set plain_replies = new.plain_replies, replies = new.replies
                   from unnest($1::bigint[], $2::int[], $3::int[]) new(id, plain_replies, replies)
                   where m.id = new.id""",
                list(counts),
                *zip(*counts.values(), strict=True),
            )
        if self.mentioned:
            await inbox.notify(db, self.effects, [mention for each in accepted for mention in self._mentions(each)])

    def _tell(self, accepted: _Accepted) -> None:
        author, feed, message, nonce, agent_traffic = accepted
        variants = variant([author.id], nonce=nonce) if nonce else []
        if author.blockers:
            variants += variant(author.blockers, message=building.as_blocked(message))
        event = events.MessageCreated(server_id=message.server_id, message=message)
        self.effects.tell(feed.audience, event, variants, agent_traffic=agent_traffic)

    def _count_reply(self, reply: _Accepted, counts: list[int]) -> None:
        counts[0] += not reply.agent_traffic
        counts[1] += 1
        plain, full = (
            events.ThreadUpdated(**reply.feed.place, message_id=reply.message.parent_id, reply_count=count)
            for count in counts
        )
        self.effects.tell_views(reply.feed.audience, plain=None if reply.agent_traffic else plain, full=full)

    def _mentions(self, accepted: _Accepted) -> list[inbox.Mention]:
        author, feed, message, _, agent_traffic = accepted
        names = inbox.mentioned(author.account.kind, message.body) if isinstance(feed, ChannelFeed) else set()
        return [
            inbox.Mention(self.mentioned[name], message.id, message.id, feed.id, author, agent_traffic)
            for name in names & self.mentioned.keys()
        ]


def _nonce_key(send: Send) -> nonces.Key | None:
    request = send.request
    return (send.author.id, request.nonce) if isinstance(request, NewMessage) and request.nonce else None
