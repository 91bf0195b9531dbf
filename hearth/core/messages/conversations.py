"""Direct conversations: starting and listing them."""

from collections.abc import Mapping

from hearth.core.access import lookup, rules
from hearth.core.access.audience import Effects
from hearth.core.access.transactions import Change, Snapshot
from hearth.core.access.viewer import ACCOUNT, account_from
from hearth.core.messages import purging, unread
from hearth.db.connection import DbConnection, Row
from hearth.models.events import ConversationAdded
from hearth.models.requests import Named, Unchecked
from hearth.models.shapes import Conversation

_CONVERSATIONS = f"""
    select p.account_id, p.conversation_id, p.active, {ACCOUNT}, unread, last_read_id
    from participants p join accounts a on a.id = p.other_id,
        {unread.read_state("p.account_id", "p.conversation_id", "true")}
"""


def _conversation_from(row: Row) -> Conversation:
    return Conversation(
        id=row["conversation_id"], with_=account_from(row), unread=row["unread"], last_read_id=row["last_read_id"]
    )


def _announce(effects: Effects, row: Row) -> None:
    event = ConversationAdded(conversation=_conversation_from(row))
    effects.tell_account(row["account_id"], event, row["conversation_id"])


async def list_conversations(at: Snapshot) -> list[Conversation]:
    """Your conversations, the most recently active first."""
    rows = await at.db.rows(
        f"""{_CONVERSATIONS} where p.account_id = $1 and active is not null
            and {rules.within_limit("p.conversation_id", "$2")} order by active desc""",
        at.viewer.id,
        at.viewer.server_ids,
    )
    return [_conversation_from(row) for row in rows]


async def start(change: Change, request: Unchecked[Named]) -> Conversation:
    """Open your conversation with someone of your own kind who shares a server. They see it from its first message."""
    change.viewer.require_unlimited()
    db, my_id = change.db, change.viewer.id
    other = await lookup.account_named(db, change.viewer.account.kind, request.check().username)
    other_id = other["id"] if other else my_id
    await change.lock(accounts=[other_id], changes_access=False)
    change.viewer.require_unlimited()
    shares_server = other_id != my_id and await db.value(f"select {rules.shares_server('$1', '$2')}", my_id, other_id)
    rules.require_can_message(shares_server, change.viewer.has_block_with(other_id))

    await db.execute(
        """insert into participants select (select take_ids()), * from (values ($1::bigint, $2::bigint), ($2, $1)) pair
           on conflict do nothing""",
        my_id,
        other_id,
    )
    row = await db.one(f"{_CONVERSATIONS} where (p.account_id, p.other_id) = ($1, $2)", my_id, other_id)
    if row["active"] is None:
        await db.execute(
            "update participants set active = take_ids() where (account_id, other_id) = ($1, $2)", my_id, other_id
        )
        _announce(change.effects, row)
    return _conversation_from(row)


async def announce_first_messages(db: DbConnection, effects: Effects, conversation_ids: list[int]) -> None:
    """Put conversations on the lists that lack them. Call it before storing and telling their new messages."""
    for row in await db.rows(
        f"{_CONVERSATIONS} where p.conversation_id = any($1) and active is null", conversation_ids
    ):
        _announce(effects, row)


async def end_abandoned(db: DbConnection, account_id: int) -> None:
    """End a newly deleted account's conversations with accounts that were deleted before."""
    # Two people who delete their accounts at the same moment take turns here, so the second sees the first.
    await db.execute("select pg_advisory_xact_lock(0, 2)")
    ended = await db.column(
        """delete from participants where conversation_id = any(array(
               select conversation_id from participants join accounts on id = other_id where account_id = $1 and deleted
           )) returning conversation_id""",
        account_id,
    )
    await purging.schedule(db, set(ended))


async def move_to_top(db: DbConnection, latest_messages: Mapping[int, int]) -> None:
    await db.execute(
        """update participants set active = message_id
           from unnest($1::bigint[], $2::bigint[]) latest(id, message_id) where conversation_id = id""",
        list(latest_messages),
        list(latest_messages.values()),
    )
