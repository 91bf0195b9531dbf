"""Running many callers' quick reads in one round trip, which costs Postgres and us half as much for each."""

from dataclasses import dataclass, field

import trio

from hearth.db.connection import Row
from hearth.db.pool import Pool

CONNECTIONS = 2
MAX_GATHERED = 16


@dataclass
class _Group:
    arguments: list[tuple[object, ...]] = field(default_factory=list)
    result: list[Row] | Exception | None = None
    """It stays None if the first caller, who runs the statement for all, is cancelled before that."""
    done: trio.Event = field(default_factory=trio.Event)


class Gatherer:
    """Calls gather only while they wait for a connection, so a lone one is not delayed."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool.sibling(CONNECTIONS)  # Slow reads can't take these.
        self._waiting: dict[str, _Group] = {}

    def close(self) -> None:
        self._pool.close()

    async def one(self, sql: str, *args: object) -> Row:
        """The result of a statement that writes nothing, and always returns exactly one row."""
        group = self._waiting.get(sql)
        if group is None or len(group.arguments) == MAX_GATHERED:
            group = self._waiting[sql] = _Group()
        index = len(group.arguments)
        group.arguments.append(args)
        if index:
            await group.done.wait()
        else:
            await self._run(sql, group)
        if group.result is None:
            return await self.one(sql, *args)
        if isinstance(group.result, Exception):
            raise group.result
        return group.result[index]

    async def _run(self, sql: str, group: _Group) -> None:
        try:
            async with self._pool.connection() as db:
                self._stop_gathering(sql, group)
                group.result = await db.rows_of_each(sql, group.arguments)
        except Exception as error:
            group.result = error
        finally:
            self._stop_gathering(sql, group)
            group.done.set()

    def _stop_gathering(self, sql: str, group: _Group) -> None:
        if self._waiting.get(sql) is group:
            del self._waiting[sql]
