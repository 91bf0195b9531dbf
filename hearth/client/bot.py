"""A bot: handlers, and the loop that feeds them."""

import inspect
import logging
import re
import signal
import ssl
import sys
from collections.abc import Awaitable, Callable, Hashable
from functools import partial
from math import inf
from pathlib import Path
from typing import Any, TypeVar
from zlib import crc32

import anyio
from anyio.abc import TaskStatus

from hearth.client.bookmark import Bookmark
from hearth.client.client import Client
from hearth.client.failures import Misconfigured
from hearth.client.incoming import Incoming
from hearth.client.lanes import Lanes
from hearth.client.stream import EventStream, Progress, Resync
from hearth.models.errors import Refusal, Unauthorized
from hearth.models.events import Event, MessageCreated, MessageUpdated
from hearth.models.shapes import Account, Place

E = TypeVar("E", bound=Event)
Handler = Callable[[E], Awaitable[object]]
MessageHandler = Callable[[Incoming], Awaitable[object]]

GRACE_SECONDS = 5

logger = logging.getLogger("hearth.client")


class Bot:
    """Events of one channel, thread or conversation are handled in order, and up to `concurrency` places at once.

    With a `position` file, the bot goes on after a restart from where it stopped.
    """

    me: Account
    """The bot's account. It is set once the bot is running."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        position: str | Path | None = None,
        concurrency: int = 16,
        hear_self: bool = False,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        if concurrency < 1:
            raise ValueError("A bot's concurrency is at least 1.")
        self.client = Client(url, token, patience=inf, tls=tls)
        self._path = None if position is None else Path(position).expanduser()
        self._concurrency = concurrency
        self._hear_self = hear_self
        self._handlers: list[tuple[type[Event], Handler[Any]]] = []
        self._names: list[str] = []
        self._starters: list[Callable[[], Awaitable[object]]] = []
        self._reading: anyio.CancelScope | None = None

    def on(self, kind: type[E]) -> Callable[[Handler[E]], Handler[E]]:
        """Handle the events of a class from `hearth.models.events`, or `Resync`."""

        def register(handler: Handler[E]) -> Handler[E]:
            _require_async(handler)
            self._handlers.append((kind, handler))
            return handler

        return register

    def message(self, pattern: str | re.Pattern[str] = "") -> Callable[[MessageHandler], MessageHandler]:
        """Handle new messages: all, or those in which the regular expression is found."""
        search = re.compile(pattern).search

        def register(handler: MessageHandler) -> MessageHandler:
            _require_async(handler)
            # The key comes from the handler's name, so adding a handler between runs changes no other's nonces.
            self._names.append(name := getattr(handler, "__qualname__", ""))
            key = f"{crc32(name.encode()):x}.{self._names.count(name)}"

            async def hear(event: MessageCreated) -> None:
                if event.message.author and search(event.message.body):
                    await handler(Incoming(self.client, self.me, event.message, key))

            self.on(MessageCreated)(hear)
            return handler

        return register

    def on_start(self, starter: Callable[[], Awaitable[object]]) -> Callable[[], Awaitable[object]]:
        """Register a function to run once, after connecting and before any handler. Its exception ends the bot."""
        _require_async(starter)
        self._starters.append(starter)
        return starter

    def run(self, backend: str = "asyncio") -> None:
        """Run the bot until Ctrl-C or SIGTERM. If it can't run, exit with a sentence that says why."""
        logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
        try:
            anyio.run(self._serve_until_signal, backend=backend)
        except (Misconfigured, Refusal) as reason:
            sys.exit(str(reason))

    async def _serve_until_signal(self) -> None:
        async def watch() -> None:
            with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
                async for _ in signals:
                    if self._reading and not self._reading.cancel_called:
                        self.stop()
                    else:
                        tasks.cancel_scope.cancel()

        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(watch)
                await self.serve()
                tasks.cancel_scope.cancel()
        except ExceptionGroup as group:
            raise _first_of(group) from None

    def stop(self) -> None:
        """Take no more events, and give running handlers a few seconds to finish."""
        if self._reading:
            self._reading.cancel()

    async def serve(self, *, task_status: TaskStatus[None] = anyio.TASK_STATUS_IGNORED) -> None:
        """Run in your own event loop, until cancelled or stopped. Raises `Unauthorized` if the token is revoked."""
        async with self.client as client:
            self.me = await client.me()
            bookmark = Bookmark(self._path, self.me.id)
            async with client.events(bookmark.since) as stream:
                if bookmark.since is None:
                    bookmark.start_at(stream.position)
                await bookmark.save()
                for starter in self._starters:
                    await starter()
                try:
                    async with anyio.create_task_group() as saving:
                        saving.start_soon(bookmark.keep_saving)
                        await self._dispatch(stream, bookmark, task_status)
                        saving.cancel_scope.cancel()
                except ExceptionGroup as group:
                    raise _first_of(group) from None
                finally:
                    self._reading = None
                    with anyio.CancelScope(shield=True):
                        await bookmark.save()

    async def _dispatch(self, stream: EventStream, bookmark: Bookmark, task_status: TaskStatus[None]) -> None:
        async with anyio.create_task_group() as handling:
            lanes = Lanes(handling, self._concurrency)
            with anyio.CancelScope() as self._reading:
                task_status.started()
                async for event in stream:
                    position, handlers = stream.position, self._handlers_of(event)
                    if isinstance(event, Resync):
                        logger.warning("Some events were missed, and Hearth can no longer replay them.")
                        await self._handle(event, handlers, partial(bookmark.start_at, position))
                    elif handlers and not bookmark.is_handled(position):
                        await lanes.add(
                            _lane_of(event), partial(self._handle, event, handlers, bookmark.begin(position))
                        )
                    else:
                        bookmark.pass_over(position)
            lanes.close()
            handling.cancel_scope.deadline = anyio.current_time() + GRACE_SECONDS

    def _handlers_of(self, event: Event) -> list[Handler[Any]]:
        if isinstance(event, Progress):
            return []
        if not self._hear_self and isinstance(event, MessageCreated | MessageUpdated):
            author = event.message.author
            if author and author.id == self.me.id:
                return []
        return [handler for kind, handler in self._handlers if isinstance(event, kind)]

    async def _handle(self, event: Event, handlers: list[Handler[Any]], finish: Callable[[], None]) -> None:
        for handler in handlers:
            try:
                await handler(event)
            except Exception as error:
                if isinstance(error, Unauthorized):
                    # If the bot's own token was revoked, this raises and ends the bot with the event unfinished.
                    await self.client.me()
                logger.exception("A handler failed on %s (seq %d); the bot goes on.", event.type, event.seq)
        finish()


def _require_async(handler: object) -> None:
    if not inspect.iscoroutinefunction(handler):
        raise TypeError("A handler must be an `async def` function.")


def _lane_of(event: Event) -> Hashable:
    place = getattr(event, "message", event)
    return (place.parent_id or place.channel_id or place.conversation_id) if isinstance(place, Place) else None


def _first_of(error: Exception) -> Exception:
    return _first_of(error.exceptions[0]) if isinstance(error, ExceptionGroup) else error
