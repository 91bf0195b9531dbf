"""The open connections of all gateways. Each gives its own next page, and those are merged."""

from collections.abc import Sequence
from itertools import chain
from operator import itemgetter

from pydantic import TypeAdapter, ValidationError

from hearth.dashboard.questions import ask
from hearth.db.pool import Pool
from hearth.models.errors import Invalid, NotFound, Unavailable
from hearth.models.operator import ConnectionQuery, Connections, OpenConnection

_TEXT_SORTS = ("account", "kind", "tokenName", "address")
_BY_TEXT, _BY_NUMBER = TypeAdapter(tuple[str, float]), TypeAdapter(tuple[float, float])


async def page(pool: Pool, query: ConnectionQuery) -> Connections:
    """A page starts after a row's key, not at an offset, so it holds still while others come and go."""
    cursors = _BY_TEXT if query.sort in _TEXT_SORTS else _BY_NUMBER
    try:
        after = cursors.validate_json(query.after, strict=True) if query.after else None
    except ValidationError:
        raise Invalid("`after` must be the `next` of a page in the same order.") from None
    answers, missing = await ask(pool, "connections", {"query": dict(query), "after": after})
    rows = sorted(chain(*(answer["rows"] for answer in answers)), key=itemgetter(0), reverse=query.descending)
    more = len(rows) > query.limit
    listed = [OpenConnection(**row) for _, row in rows[: query.limit]]
    return Connections(
        total=sum(answer["total"] for answer in answers),
        connections=await with_current_scopes(pool, listed),
        next=cursors.dump_json(tuple(rows[query.limit - 1][0])).decode() if more else None,
        silent_gateways=missing,
    )


async def with_current_scopes(pool: Pool, connections: Sequence[OpenConnection]) -> list[OpenConnection]:
    """A gateway knows a token's scope only as it was on connecting, because each write looks it up afresh."""
    scopes = {}
    if token_ids := [each.token_id for each in connections if each.token_id]:
        async with pool.connection() as db:
            rows = await db.rows("select id, scope from credentials where id = any($1)", token_ids)
        scopes = {row["id"]: row["scope"] for row in rows}
    return [each.model_copy(update={"scope": scopes.get(each.token_id, each.scope)}) for each in connections]


async def disconnect(pool: Pool, connection_id: int) -> None:
    answers, missing = await ask(pool, "disconnect", connection_id)
    if any(answers):
        return
    if missing:
        raise Unavailable("A gateway isn't answering, so that connection may still be open.")
    raise NotFound("That connection has closed already.")
