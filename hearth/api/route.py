"""A route: parse, call one action, answer. The action's signature describes the route, for OpenAPI too.

Its first parameter is what it runs in: a `Snapshot`, a `Change`, the `Call` itself, or for the operator a bare
`DbConnection`. An `int` is an id from the path. An `Unchecked` is the body (`request`), the `query` or the `path`.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args, get_type_hints

import structlog
from pydantic import TypeAdapter

from hearth.api.call import Call
from hearth.core.access import transactions
from hearth.core.access.transactions import Change, Snapshot
from hearth.db.connection import DbConnection
from hearth.ingress.caller import read_query
from hearth.models.base import MAX_ID, Model
from hearth.models.errors import Invalid
from hearth.models.requests import Unchecked, read_json

logger = structlog.get_logger()


@dataclass(frozen=True)
class Input:
    path: dict[str, str]
    query: bytes
    body: bytes

    def read(self, part: str) -> Callable[[], Any]:
        if part == "request":
            return lambda: read_json(self.body)
        return lambda: self.path if part == "path" else read_query(self.query.decode(errors="surrogateescape"))

    def id(self, name: str) -> int:
        text = self.path[name]
        if not (text.isascii() and text.isdigit() and len(text) <= 16 and int(text) <= MAX_ID):
            raise Invalid("The id in that address is not valid.")
        return int(text)


@dataclass(frozen=True)
class Route:
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"]
    path: str
    action: Callable[..., Awaitable[Any]]
    creates: bool = False
    batched: bool = False
    open_to: Literal["anyone", "accounts", "operator"] = "accounts"

    @cached_property
    def _hints(self) -> dict[str, Any]:
        return get_type_hints(self.action)

    @cached_property
    def context(self) -> type:
        return next(iter(self._hints.values()))  # type: ignore[no-any-return]

    @cached_property
    def answer(self) -> Any:
        """The answer's type, if it has a body."""
        return None if self._hints["return"] is type(None) else self._hints["return"]

    @cached_property
    def ids(self) -> list[str]:
        return [name for name, hint in self._hints.items() if hint is int]

    @cached_property
    def inputs(self) -> dict[str, type[Model]]:
        return {part: get_args(self._hints[part])[0] for part in ("path", "query", "request") if part in self._hints}

    @property
    def status(self) -> int:
        return 201 if self.creates else 200 if self.answer else 204

    @cached_property
    def _encoder(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.answer)

    async def run(self, call: Call, input: Input) -> bytes:
        if self.open_to == "operator":
            await call.require_operator(call.caller.header("X-Operator-Key"))
        if self.open_to == "accounts" and not self.batched:
            async with call.services.turns.take(call.caller.digest):
                answer = await self._act(call, input)
        else:
            answer = await self._act(call, input)
        if self.open_to == "operator" and self.method != "GET":
            logger.info(
                "operator acted", route=f"{self.method} {self.path}", address=str(call.caller.address), **input.path
            )
        return b"" if answer is None else self._encoder.dump_json(answer)

    async def _act(self, call: Call, input: Input) -> Any:
        pool = call.services.pool
        if self.context is Snapshot:
            async with transactions.snapshot(pool, call.caller.digest) as snapshot:
                call.caller.require_account(snapshot.viewer.id)
                answer = await self._call(snapshot, input)
            call.headers["Hearth-Seq"] = str(snapshot.seq)
            await call.renew(snapshot.viewer)
            return answer
        if self.context is DbConnection:
            async with pool.connection() as db:
                return await self._call(db, input)
        if self.open_to == "accounts":
            await call.sign_in_to_write(remembered=self.batched)
        if self.context is Change:
            async with call.change() as change:
                return await self._call(change, input)
        return await self._call(call, input)

    def _call(self, context: object, input: Input) -> Awaitable[Any]:
        ids = {name: input.id(name) for name in self.ids}
        return self.action(context, **ids, **{part: Unchecked(m, input.read(part)) for part, m in self.inputs.items()})
