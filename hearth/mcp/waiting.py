"""One wait: it reads events from a position until some are news, or its time is up."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio

from hearth.client import EventStream, NotFound, Position, Resync, Unavailable
from hearth.mcp.backlog import Reader
from hearth.mcp.news import Filter
from hearth.mcp.seat import PATIENCE_SECONDS, Call
from hearth.models.events import ActionPressed, Event, MessageCreated
from hearth.models.shapes import Message

# Under 5 seconds, which is how long an httpx client waits for the next bytes unless it is told otherwise.
PROGRESS_SECONDS = 3
LAST_LOOK_SECONDS = 1
# Over HTTP a wait shares its process with everyone's requests, so it reads a long replay or a flood in portions.
PORTION = 32
PAUSE_SECONDS = 0.008


class Wait:
    """Whenever it is ended, what it holds is exactly the news up to `position`."""

    def __init__(self, call: Call, wanted: Filter, limit: int) -> None:
        self.messages: list[Message] = []
        self.presses: list[ActionPressed] = []
        self.questions: dict[int, Message] = {}
        """The messages that replies are under, by id."""
        self.more = False
        self.missed = False
        self.ran_out = False
        self._call, self._wanted, self._limit = call, wanted, limit
        self._position: Position | None = None
        self._taken: list[Position] = []
        self._seen = 0

    async def run(self, since: Position | None, seconds: float) -> Position:
        """Returns the position to go on from."""
        seat, started = self._call.seat, anyio.current_time()
        self._position = since
        with seat.waiting() as fall_idle:
            async with self._events(since) as events:
                self._position = events.position
                await self._catch_up(events, PATIENCE_SECONDS)
                fall_idle()
                await self._listen(events, started, seconds)
                await self._catch_up(events, LAST_LOOK_SECONDS)
                self.ran_out = not (self._taken or self.more)
        if self._position is None:
            raise Unavailable("Hearth is restarting; try again in a moment.")
        if seat.backlog:
            seat.backlog.note_returned(self._wanted, self._taken, self._position)
        return self._position

    @asynccontextmanager
    async def _events(self, since: Position | None) -> AsyncIterator[Reader | EventStream]:
        """Hearth replays whatever no backlog has."""
        seat = self._call.seat
        if (backlog := seat.backlog) and (kept := backlog.after(since) if since else backlog.unreturned(self._wanted)):
            yield kept
        else:
            async with seat.new_client() as client, client.events(since, max_waiting=PORTION) as stream:
                yield stream

    async def _catch_up(self, events: Reader | EventStream, seconds: float) -> None:
        """Take what has come already. A replay that is very long, or is cut off, goes on in the next wait."""
        with anyio.move_on_after(seconds) as patience:
            while not self.more and (event := await events.poll()):
                await self._take(event, events.position)
        self.more |= patience.cancelled_caught
        if not self.more:
            self._position = events.position

    async def _listen(self, events: Reader | EventStream, started: float, seconds: float) -> None:
        report_at, deadline = anyio.current_time() + PROGRESS_SECONDS, started + seconds
        while not (self._taken or self.more) and (now := anyio.current_time()) < deadline:
            if now >= report_at:
                report_at = now + PROGRESS_SECONDS
                if self._call.report_progress:
                    await self._call.report_progress(round(now - started, 1), seconds)
            with anyio.CancelScope(deadline=min(report_at, deadline)) as pause:
                event = await anext(events)
            if not pause.cancelled_caught:
                await self._take(event, events.position)

    async def _take(self, event: Event, position: Position) -> None:
        if isinstance(event, Resync):
            self.missed = True
            self._taken.append(position)
        elif self._wanted.takes(event):
            if len(self.messages) + len(self.presses) == self._limit:
                self.more = True
                return
            with suppress(NotFound):
                if await self._add(event):
                    self._taken.append(position)
        self._position = position
        self._seen += 1
        if self._seen % PORTION == 0 and not self._call.seat.backlog:
            await anyio.sleep(PAUSE_SECONDS)

    async def _add(self, event: Event) -> bool:
        """An event may be old, so its message is read again: it may have been edited, deleted or put out of reach."""
        client = self._call.client
        if isinstance(event, ActionPressed):
            await client.message(event.message_id)
            self.presses.append(event)
            return True
        assert isinstance(event, MessageCreated)
        message = await client.message(event.message.id)
        if message.deleted or message.blocked:
            return False
        if message.parent_id and message.parent_id not in self.questions:
            self.questions[message.parent_id] = await client.message(message.parent_id)
        self.messages.append(message)
        return True
