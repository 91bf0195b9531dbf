"""An action's signature says how to call it, and describes it for OpenAPI.

Its first parameter is what it runs in. An `int` is an id from the path. An `Unchecked` is the body (`request`), the
`query` or the `path`. An answer that is `Annotated[bytes, Model]` is that model's JSON already.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, NamedTuple, get_args, get_origin, get_type_hints

from pydantic import TypeAdapter

from hearth.core.access.transactions import Reading, Snapshot
from hearth.ingress.caller import read_query
from hearth.models.base import MAX_ID, Model
from hearth.models.errors import Invalid
from hearth.models.requests import Unchecked, read_json


class Input(NamedTuple):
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
class Signature:
    action: Callable[..., Awaitable[Any]]

    @cached_property
    def _hints(self) -> dict[str, Any]:
        return get_type_hints(self.action, include_extras=True)

    @cached_property
    def context(self) -> type:
        return next(iter(self._hints.values()))  # type: ignore[no-any-return]

    @cached_property
    def answer(self) -> Any:
        """The answer's type, if it has a body."""
        hint = self._hints["return"]
        if get_origin(hint) is Annotated:
            return get_args(hint)[1]
        return None if hint is type(None) else hint

    @cached_property
    def is_read(self) -> bool:
        return self.context in (Snapshot, Reading)

    @cached_property
    def ids(self) -> list[str]:
        return [name for name, hint in self._hints.items() if hint is int]

    @cached_property
    def inputs(self) -> dict[str, type[Model]]:
        return {part: get_args(self._hints[part])[0] for part in ("path", "query", "request") if part in self._hints}

    @cached_property
    def _encoder(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.answer)

    def call(self, context: object, input: Input) -> Awaitable[Any]:
        ids = {name: input.id(name) for name in self.ids}
        return self.action(context, **ids, **{part: Unchecked(m, input.read(part)) for part, m in self.inputs.items()})

    def encode(self, answer: Any) -> bytes:
        if answer is None or isinstance(answer, bytes):
            return answer or b""
        return self._encoder.dump_json(answer)

    def subject(self, input: Input) -> str | None:
        """What a crowd would all be asking about: the first id in the path."""
        return input.path[self.ids[0]].lstrip("0") if self.ids else None
