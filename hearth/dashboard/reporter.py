"""Each process reports on itself once a second, watched or not, so the dashboard opens with its history."""

import socket
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from secrets import randbits
from typing import Any, Protocol

import psutil
import structlog
import trio

from hearth.dashboard import questions
from hearth.dashboard.processes import GONE_SECONDS
from hearth.dashboard.questions import Question
from hearth.db.connection import DbConnection
from hearth.models.errors import Unavailable
from hearth.models.operator import Levels, ProcessType
from hearth.runtime import disk
from hearth.runtime.meters import counts
from hearth.runtime.tasks import Doorbell, shielded_nursery
from hearth.settings import Settings

REPORT_SECONDS = 1
LAG_CHECK_SECONDS = 0.25
RETRY_SECONDS = 0.2
MAX_QUESTIONS = 100

logger = structlog.get_logger()

# Totals are taken in the order of their names, so that two reports can't deadlock.
_REPORT = """
    with seen as (
        insert into processes values ($1, pg_backend_pid(), now(), $2)
        on conflict (id) do update set backend = excluded.backend, seen_at = now(), report = excluded.report
    ), sampled as (
        insert into samples values (date_part('epoch', now()), $1, $3, $4, $2::jsonb -> 'levels')
    )
    insert into totals select key, value::float8 from jsonb_each_text($4) order by key
    on conflict (name) do update set total = totals.total + excluded.total
"""


class Gateway(Protocol):
    @property
    def closed_on_stopping(self) -> int:
        """The sockets that it closed as it stopped."""

    async def report(self, db: DbConnection) -> Levels:
        """Store what has happened to its connections, and return the current totals."""

    async def answer(self, question: Question) -> object: ...


@asynccontextmanager
async def reporting(settings: Settings, type: ProcessType, gateway: Gateway | None = None) -> AsyncIterator[trio.Event]:
    """Reports throughout the block, and once more at its end. The event is set once the process is listed."""
    reporter = _Reporter(settings, type, gateway)
    async with shielded_nursery() as nursery:
        nursery.start_soon(reporter.run)
        nursery.start_soon(reporter.watch_loop)
        try:
            yield reporter.listed
        except Exception:
            reporter.failed = True
            raise
        finally:
            with trio.move_on_after(REPORT_SECONDS, shield=True):
                await reporter.finish()


class _Reporter:
    def __init__(self, settings: Settings, type: ProcessType, gateway: Gateway | None) -> None:
        self.listed = trio.Event()
        self.failed = False
        self._settings, self._type, self._gateway = settings, type, gateway
        self._id = randbits(63)
        self._process = psutil.Process()
        self._questions: deque[str] = deque(maxlen=MAX_QUESTIONS)
        self._doorbell = Doorbell()
        self._reported_at = trio.current_time()
        self._loop_lag = 0.0
        self._finishing = False
        self._finished = trio.Event()

    async def watch_loop(self) -> None:
        while True:
            due = trio.current_time() + LAG_CHECK_SECONDS
            await trio.sleep_until(due)
            self._loop_lag = max(self._loop_lag, trio.current_time() - due)

    async def finish(self) -> None:
        self._finishing = True
        self._doorbell.ring()
        await self._finished.wait()

    async def run(self) -> None:
        while not self._finishing:
            try:
                with suppress(Unavailable), closing(await DbConnection.open(self._settings.dsn)) as db:
                    await self._serve(db)
            except Exception:  # The chat goes on without its dashboard.
                logger.exception("reporting failed")
                await trio.sleep(REPORT_SECONDS)
            if not self._finishing:
                await trio.sleep(RETRY_SECONDS)
        self._finished.set()

    async def _serve(self, db: DbConnection) -> None:
        await db.execute(f"set idle_session_timeout = '{GONE_SECONDS}s'")
        if self._gateway:
            await db.listen(questions.CHANNEL, self._hear)
        while not self._finishing:
            await self._report(db)
            self.listed.set()
            due = self._reported_at + REPORT_SECONDS
            while trio.current_time() < due and not self._finishing:
                if self._gateway and self._questions:
                    question = questions.read(self._questions.popleft())
                    await questions.reply(db, self._id, question, await self._gateway.answer(question))
                else:
                    with trio.move_on_at(due):
                        await self._doorbell.wait()
        await self._report(db)

    def _hear(self, payload: str) -> None:
        self._questions.append(payload)
        self._doorbell.ring()

    async def _report(self, db: DbConnection) -> None:
        report = self._describe(await self._gateway.report(db) if self._gateway else None)
        before, self._reported_at = self._reported_at, trio.current_time()
        counted, self._loop_lag = dict(counts), 0
        counts.clear()
        await db.execute(_REPORT, self._id, report, self._reported_at - before, counted)

    def _describe(self, levels: Levels | None) -> dict[str, Any]:
        free = disk.free_bytes(self._settings)
        return {
            "type": self._type,
            "host": socket.gethostname(),
            "pid": self._process.pid,
            "started_at": self._process.create_time(),
            "cpu_percent": self._process.cpu_percent(),
            "memory_bytes": self._process.memory_info().rss,
            "loop_lag_ms": round(1000 * self._loop_lag, 1),
            "levels": levels and dict(levels),
            "disk": None if free is None else {"free_bytes": free, "low": disk.is_low(self._settings)},
            "stopped": self._finishing and not self.failed,
            "closed_on_stopping": self._gateway.closed_on_stopping if self._gateway and self._finishing else 0,
        }
