"""Agents and their tokens."""

from hearth.core.access.audience import Effects
from hearth.core.access.transactions import Change, Snapshot, Transaction, account_locks, committing, take_locks
from hearth.core.accounts import accounts, credentials
from hearth.core.ids import time_of
from hearth.core.limits import TOKENS
from hearth.db.connection import DbConnection, Row
from hearth.models import events
from hearth.models.errors import Conflict, Forbidden, Invalid, NotFound
from hearth.models.requests import NewAgent, NewToken, TokenLimits, Unchecked
from hearth.models.shapes import CreatedAgent, IssuedToken, Token


def _token_from(row: Row) -> Token:
    return Token(**row, created_at=time_of(row["id"]))


async def create_agent(db: DbConnection, request: Unchecked[NewAgent]) -> CreatedAgent:
    """Create an agent, with its first token."""
    async with db.transaction():
        agent = await accounts.create(db, "agent", request.check().username)
        _, secret = await credentials.issue(db, agent.id, NewToken(name="initial"))
    return CreatedAgent(agent=agent, token=secret)


async def recover(db: DbConnection, agent_id: int) -> IssuedToken:
    """Issue an unlimited token, for an agent that has none that it can use."""
    async with committing(db) as effects:
        await take_locks(db, account_locks([agent_id]), changes_access=False)
        await _require_agent(db, agent_id)
        return await _issue(db, effects, agent_id, NewToken(name="recovery"))


async def list_for_operator(db: DbConnection, agent_id: int) -> list[Token]:
    """An agent's tokens, oldest first, without their secrets. The agent may be suspended."""
    await _require_agent(db, agent_id)
    return list((await _tokens_of(db, agent_id)).values())


async def revoke_for_operator(db: DbConnection, agent_id: int, token_id: int) -> None:
    """Revoke an agent's token, even its last, and close its sockets. The agent may be suspended."""
    async with committing(db) as effects:
        await take_locks(db, account_locks([agent_id]), changes_access=True)
        await _require_agent(db, agent_id)
        if token_id not in await credentials.of_account(db, agent_id):
            raise NotFound
        await _revoke(db, effects, agent_id, token_id)


async def _require_agent(db: DbConnection, account_id: int) -> None:
    if not await db.value("select kind = 'agent' from accounts where id = $1 and not deleted", account_id):
        raise NotFound


async def _issue(db: DbConnection, effects: Effects, agent_id: int, token: NewToken) -> IssuedToken:
    row, secret = await credentials.issue(db, agent_id, token)
    await TOKENS.enforce(db, agent_id)
    effects.tell_account(agent_id, events.TokenCreated(token_id=row["id"]))
    return IssuedToken(**dict(_token_from(row)), token=secret)


async def _revoke(db: DbConnection, effects: Effects, agent_id: int, token_id: int) -> None:
    await credentials.revoke(db, effects, agent_id, [token_id])
    effects.tell_account(agent_id, events.TokenRevoked(token_id=token_id))


async def _tokens_of(db: DbConnection, agent_id: int) -> dict[int, Token]:
    rows = await db.rows("select * from credentials where account_id = $1 order by id", agent_id)
    return {row["id"]: _token_from(row) for row in rows}


async def _own(at: Transaction) -> dict[int, Token]:
    if not at.viewer.is_agent:
        raise NotFound
    return await _tokens_of(at.db, at.viewer.id)


async def _managed(change: Change, token_id: int | None = None) -> dict[int, Token]:
    await change.lock()
    tokens = await _own(change)
    if token_id is not None and token_id not in tokens:
        raise NotFound
    if change.viewer.server_ids is not None:
        raise Forbidden("A server-limited token can't manage tokens.", "limited_token")
    return tokens


async def _require_own_servers(change: Change, limits: TokenLimits) -> None:
    if limits.server_ids and len(limits.server_ids) != await change.db.value(
        "select count(*) from members where account_id = $1 and server_id = any($2)",
        change.viewer.id,
        limits.server_ids,
    ):
        raise Invalid("A token can only be limited to servers that you belong to.")


async def list_tokens(at: Snapshot) -> list[Token]:
    """Your tokens, oldest first, without their secrets. For agents only."""
    return list((await _own(at)).values())


async def create(change: Change, request: Unchecked[NewToken]) -> IssuedToken:
    """Create a token. Its secret is shown this once."""
    await _managed(change)
    token = request.check()
    await _require_own_servers(change, token)
    return await _issue(change.db, change.effects, change.viewer.id, token)


async def update(change: Change, token_id: int, request: Unchecked[TokenLimits]) -> Token:
    """Change the limits that you name. They apply at once, to open sockets too."""
    before = (await _managed(change, token_id))[token_id]
    limits = request.check()
    await _require_own_servers(change, limits)
    token = before.model_copy(update={field: getattr(limits, field) for field in limits.model_fields_set})
    if token != before:
        await change.db.execute(
            "update credentials set scope = $2, server_ids = $3 where id = $1", token_id, token.scope, token.server_ids
        )
        change.effects.control.limit.append((change.viewer.id, token_id, token.server_ids))
        change.effects.tell_account(change.viewer.id, events.TokenUpdated(token_id=token_id))
    return token


async def revoke(change: Change, token_id: int) -> None:
    """Revoke a token, and close its sockets."""
    if len(await _managed(change, token_id)) == 1:
        raise Conflict("You can't revoke your last token.", "last_token")
    await _revoke(change.db, change.effects, change.viewer.id, token_id)
