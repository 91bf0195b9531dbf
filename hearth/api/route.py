"""A route: parse, call one action, answer.

The action runs in a `Snapshot`, a `Reading`, a `Change`, the `Call` itself, or for the operator a bare `DbConnection`.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import structlog

from hearth.api.call import Call
from hearth.core.access.transactions import Change
from hearth.db.connection import DbConnection
from hearth.ingress.signature import Input, Signature

logger = structlog.get_logger()


@dataclass(frozen=True)
class Route:
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"]
    path: str
    action: Callable[..., Awaitable[Any]]
    creates: bool = False
    batched: bool = False
    open_to: Literal["anyone", "accounts", "operator"] = "accounts"
    name: str = ""
    """Its OpenAPI operationId, where that isn't made from the action's module and name."""

    @cached_property
    def signature(self) -> Signature:
        return Signature(self.action)

    @property
    def status(self) -> int:
        return 201 if self.creates else 200 if self.signature.answer else 204

    async def run(self, call: Call, input: Input) -> bytes:
        if self.signature.is_read:
            return await self._read(call, input)
        if self.open_to == "operator":
            await call.require_operator(call.caller.header("X-Operator-Key"))
        if self.open_to == "accounts" and not self.batched:
            async with call.services.turns.take(call.caller.digest, self.signature.subject(input), writes=True):
                answer = await self._act(call, input)
        else:
            answer = await self._act(call, input)
        if self.open_to == "operator" and self.method != "GET":
            logger.info(
                "operator acted", route=f"{self.method} {self.path}", address=str(call.caller.address), **input.path
            )
        return self.signature.encode(answer)

    async def _read(self, call: Call, input: Input) -> bytes:
        caller = call.caller
        answer = await call.services.reader.read(self.signature, input, caller.digest, caller.require_account)
        call.headers["Hearth-Seq"] = str(answer.seq)
        await call.renew(answer.viewer)
        return answer.body

    async def _act(self, call: Call, input: Input) -> Any:
        if self.signature.context is DbConnection:
            async with call.services.pool.connection() as db:
                return await self.signature.call(db, input)
        if self.open_to == "accounts":
            await call.sign_in_to_write(remembered=self.batched)
        if self.signature.context is Change:
            async with call.change() as change:
                return await self.signature.call(change, input)
        return await self.signature.call(call, input)
