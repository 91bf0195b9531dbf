"""Changing how an account is named, and telling everyone who may have that name on screen."""

from hearth.core.access.audience import Audience
from hearth.core.access.transactions import Change, Transaction, account_locks, change_versions
from hearth.models.errors import Conflict
from hearth.models.events import AccountDeleted, AccountUpdated
from hearth.models.shapes import Account
from hearth.models.text import loose


async def set_display_name(change: Change, name: str | None) -> Account:
    known_in = await lock_servers_that_know(change, changes_access=False)
    change.viewer.require_unlimited()
    before = change.viewer.account
    account = before.model_copy(update={"display_name": name})
    if account != before:
        await change_versions(change.db, account_locks([account.id]))
        sql = "update accounts set display_name = $2, display_key = $3 where id = $1"
        await change.db.execute(sql, account.id, name, name and loose(name))
        await announce(change, known_in, AccountUpdated(account=account), account.id)
    return account


async def lock_servers_that_know(change: Change, *, changes_access: bool) -> list[int]:
    """Lock the servers that the viewer is or was in, so that none of their events can carry the old name afterwards."""
    known_in = await _servers_that_know(change)
    await change.lock(known_in, changes_access=changes_access)
    if not set(await _servers_that_know(change)) <= set(known_in):
        raise Conflict("You joined a server just now; try again.", "try_again")
    return known_in


async def _servers_that_know(at: Transaction) -> list[int]:
    return await at.db.column(
        """select id from servers where id = any(array(
               select server_id from members where account_id = $1
               union select server_id from past_members where account_id = $1
           ))""",
        at.viewer.id,
    )


async def announce(change: Change, known_in: list[int], event: AccountUpdated | AccountDeleted, *also: int) -> None:
    """Tell those servers, and then once each: the viewer's blockers, `also`, and the other side of a conversation."""
    viewer = change.viewer
    for server_id in await change.db.column("select id from servers where id = any($1)", known_in):
        in_server = event.model_copy(update={"server_id": server_id})
        change.effects.tell(Audience.server(server_id), in_server, agent_traffic=viewer.is_agent)
    told = {*viewer.blockers, *also}
    change.effects.tell(Audience.accounts(told), event)
    partners = await change.db.rows(
        """select theirs.account_id, conversation_id
           from participants mine join participants theirs using (conversation_id)
           where mine.account_id = $1 and theirs.account_id <> $1 and theirs.active is not null
               and not (select deleted from accounts where id = theirs.account_id)""",
        viewer.id,
    )
    for account_id, conversation_id in partners:
        if account_id not in told:  # With the conversation as its home, a server-limited token doesn't get it.
            change.effects.tell_account(account_id, event, conversation_id)
