"""One connection to Postgres. Losing it, or any other transient error, raises `Unavailable`."""

from collections.abc import AsyncIterator, Callable, Coroutine, Iterable
from contextlib import asynccontextmanager
from typing import Any, TypeAlias, TypeVar

import asyncpg
import orjson
import trio
from asyncpg import exceptions as errors

from hearth.db import bridge
from hearth.db.address import connect_options
from hearth.models.errors import Unavailable

T = TypeVar("T")
Row: TypeAlias = asyncpg.Record

STATEMENT_SECONDS = 20
SILENT_SECONDS = 10

_SESSION = {
    # Every statement is written as lookups in indexes. Planning each once, and only that way, keeps its cost from
    # depending on statistics, which are missing or stale just when a table starts to grow.
    "plan_cache_mode": "force_generic_plan",
    "enable_seqscan": "off",
    "enable_bitmapscan": "off",
    "enable_hashjoin": "off",
    "enable_mergejoin": "off",
    "max_parallel_workers_per_gather": "0",
    "jit": "off",
    # These free the locks of a frozen process. stalls.py handles one that froze in the middle of a statement.
    "idle_in_transaction_session_timeout": f"{SILENT_SECONDS}s",
    "lock_timeout": "15s",
    # Without these, a vanished machine would keep its connections for two hours.
    "tcp_keepalives_idle": "30",
    "tcp_keepalives_interval": "10",
    "tcp_keepalives_count": "3",
    "tcp_user_timeout": "60s",
}

_TRANSIENT_ERRORS = (
    OSError,  # TimeoutError too
    errors.InternalClientError,
    errors.PostgresConnectionError,
    errors.OperatorInterventionError,
    errors.InsufficientResourcesError,
    errors.PostgresSystemError,
    errors.InvalidTransactionStateError,  # read-only standby, or idle for too long
    errors.LockNotAvailableError,
    errors.TransactionRollbackError,
    errors.InvalidCachedStatementError,  # a newer node has just migrated the database
)


def unavailable() -> Unavailable:
    return Unavailable("Hearth can't reach its database right now; try again in a moment.")


def is_storage_fault(error: BaseException) -> bool:
    """Whether Postgres failed for want of disk or memory, or on a file that it can't read."""
    faults = (errors.InsufficientResourcesError, errors.PostgresSystemError, errors.InternalServerError)
    return isinstance(error.__cause__ or error, faults)


class DbConnection:
    def __init__(self, raw: "asyncpg.Connection[Row]") -> None:
        self._raw = raw

    @classmethod
    async def open(cls, dsn: str, statement_seconds: float | None = STATEMENT_SECONDS) -> "DbConnection":
        # Postgres finishes a statement whose client has gone, holding its locks, unless it has a time limit too.
        session = _SESSION | {"statement_timeout": f"{statement_seconds or 0}s"}

        async def connect() -> "asyncpg.Connection[Row]":
            raw: asyncpg.Connection[Row] = await asyncpg.connect(
                **connect_options(dsn),
                command_timeout=statement_seconds,
                server_settings={"application_name": "hearth"},
                statement_cache_size=512,
                max_cached_statement_lifetime=0,
            )
            # A pooler refuses these as parameters of the connection.
            await raw.execute("; ".join(f"set {name} = '{value}'" for name, value in session.items()))
            await raw.set_type_codec(
                "jsonb", schema="pg_catalog", encoder=lambda value: orjson.dumps(value).decode(), decoder=orjson.loads
            )
            return raw

        await trio.lowlevel.checkpoint_if_cancelled()
        try:
            return cls(await bridge.call(bridge.in_task(connect())))
        except (*_TRANSIENT_ERRORS, errors.PostgresError, errors.InterfaceError) as error:
            raise unavailable() from error

    @property
    def reusable(self) -> bool:
        return not self._raw.is_closed() and not self._raw.is_in_transaction()

    def close(self) -> None:
        self._raw.terminate()

    async def rows(self, sql: str, *args: object) -> list[Row]:
        return await self._call(self._raw.fetch, sql, *args)

    async def rows_of_each(self, sql: str, arguments: list[tuple[object, ...]]) -> list[Row]:
        """Run `sql` once for each set of arguments, in one round trip."""
        return await self._call(lambda: bridge.in_task(self._raw.fetchmany(sql, arguments)))

    async def row(self, sql: str, *args: object) -> Row | None:
        return await self._call(self._raw.fetchrow, sql, *args)

    async def one(self, sql: str, *args: object) -> Row:
        """The result of a statement that always returns exactly one row."""
        (row,) = await self.rows(sql, *args)
        return row

    async def value(self, sql: str, *args: object) -> Any:
        return await self._call(self._raw.fetchval, sql, *args)

    async def column(self, sql: str, *args: object) -> list[Any]:
        return [row[0] for row in await self.rows(sql, *args)]

    async def execute(self, sql: str, *args: object) -> bool:
        """Run `sql`, which without `args` may be several statements. True if the last one touched a row."""
        status = await self._call(self._raw.execute, sql, *args)
        return not status.endswith(" 0")

    async def notice_from(self, sql: str, code: str) -> tuple[str, str] | None:
        """Run several statements, and return the message and detail of the notice with this SQLSTATE."""
        notices = []

        def hear(_raw: object, notice: Any) -> None:
            if notice.sqlstate == code:
                notices.append((notice.message, notice.detail))

        async def execute() -> None:
            self._raw.add_log_listener(hear)
            try:
                await self._raw.execute(sql)
            finally:
                self._raw.remove_log_listener(hear)

        await self._call(execute)
        return notices[0] if notices else None

    async def copy_out(self, table: str, columns: list[str], write: Callable[[bytes], object]) -> None:
        """Call `write` with each piece of a table in COPY's binary format, outside of any trio task."""

        async def output(piece: bytes) -> None:
            write(piece)

        await self._call(
            bridge.in_task, self._raw.copy_from_table(table, columns=columns, output=output, format="binary")
        )

    async def copy_in(self, table: str, columns: list[str], pieces: Iterable[bytes]) -> None:
        """Fill a table that this transaction has made or emptied. Its rows are frozen, so it needs no vacuum."""

        async def source() -> AsyncIterator[bytes]:
            for piece in pieces:
                yield piece

        copy = self._raw.copy_to_table(table, columns=columns, source=source(), format="binary", freeze=True)
        # asyncpg would wait for ever for room to write on a connection that has ended.
        await self._call(bridge.in_task, copy, self._raw.add_termination_listener)

    async def copy_rows(self, table: str, columns: list[str], rows: Iterable[tuple[object, ...]]) -> None:
        """For thousands of rows, this is quicker than an insert."""
        copy = self._raw.copy_records_to_table(table, columns=columns, records=rows)
        await self._call(bridge.in_task, copy, self._raw.add_termination_listener)

    async def listen(self, channel: str, heard: Callable[[str], object]) -> None:
        """Call `heard` with each notification's payload, outside of any trio task."""
        await self._call(self._raw.add_listener, channel, lambda _raw, _pid, _channel, payload: heard(str(payload)))

    @asynccontextmanager
    async def transaction(self, mode: str = "isolation level read committed") -> AsyncIterator[None]:
        """Commits at the end of the block, unless the block has; rolls back on an exception or cancellation."""
        await self.execute(f"begin {mode}")
        ending = "rollback"
        try:
            yield
            ending = "commit"
        finally:
            if not self._raw.is_closed() and self._raw.is_in_transaction():
                with trio.CancelScope(shield=True):
                    await self.execute(ending)
            elif self._raw.is_closed() and ending == "commit":
                raise unavailable()  # The connection was lost, and the block may not have committed.

    async def _call(self, method: Callable[..., Coroutine[Any, Any, T]], *args: object) -> T:
        await trio.lowlevel.checkpoint_if_cancelled()
        try:
            return await bridge.call(method(*args))
        except Exception as error:
            if not isinstance(error, _TRANSIENT_ERRORS) and not self._raw.is_closed():
                raise
            self.close()
            raise unavailable() from error
