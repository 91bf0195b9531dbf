"""A bot: handlers, and the loop that feeds them."""

import inspect
import logging
import re
import signal
import ssl
import sys
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from functools import partial
from math import inf
from pathlib import Path
from typing import Any, TypeVar
from zlib import crc32

import anyio
from anyio.abc import TaskStatus

from hearth.client.bookmark import Bookmark
from hearth.client.chains import Chains
from hearth.client.client import Client
from hearth.client.failures import Misconfigured
from hearth.client.incoming import Incoming, Press
from hearth.client.lanes import Lanes
from hearth.client.stream import EventStream, Progress, Resync
from hearth.models.errors import Forbidden, NotFound, Refusal, Unauthorized
from hearth.models.events import ActionPressed, Event, MessageCreated, MessageUpdated
from hearth.models.requests import parse
from hearth.models.shapes import Account, Command, Message, Place
from hearth.models.text import bare_name

E = TypeVar("E", bound=Event)
Handler = Callable[[E], Awaitable[object]]
MessageHandler = Callable[[Incoming], Awaitable[object]]
PressHandler = Callable[[Press], Awaitable[object]]

GRACE_SECONDS = 5
_COMMAND = re.compile(r"(?:(?P<addressee>[@\uff20]\w+)[,:]?\s+)?/(?P<name>[\w-]+)(?:\s+(?P<argument>.*))?", re.DOTALL)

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
        max_chain: int | None = 20,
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
        self._commands: dict[str, Command] = {}
        self._chains = Chains(max_chain)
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
        return partial(self._on_message, lambda body: "" if search(body) else None)

    def command(self, name: str, description: str = "") -> Callable[[MessageHandler], MessageHandler]:
        """Handle `/name` and `@bot /name`, with what follows as `argument`. People's composers then complete it."""
        command = parse(Command, {"name": name, "description": description})
        self._commands[command.name] = command

        def argument_in(body: str) -> str | None:
            typed = _COMMAND.fullmatch(body)
            if typed and typed["name"].lower() == command.name:
                addressee = typed["addressee"] or self.me.username
                return typed["argument"] or "" if bare_name(addressee).lower() == self.me.username.lower() else None
            return None

        return partial(self._on_message, argument_in)

    def _on_message(self, argument_in: Callable[[str], str | None], handler: MessageHandler) -> MessageHandler:
        """`argument_in` gives None for a text that the handler is not to hear."""
        key = self._key_of(handler)

        async def hear(event: MessageCreated) -> None:
            message = event.message
            if message.author and (argument := argument_in(message.body)) is not None:
                answered = partial(self._chains.answered, await self._chains.take_turn(message))
                incoming = Incoming(self.client, self.me, message, key, answered)
                incoming.argument = argument
                await handler(incoming)

        self.on(MessageCreated)(hear)
        return handler

    def press(self, pattern: str | re.Pattern[str] = ".*") -> Callable[[PressHandler], PressHandler]:
        """Handle presses of the bot's buttons: all, or those whose whole id the regular expression matches.

        A press is passed over if its button is gone by its turn, so removing a button makes a double click count once.
        """
        matches = re.compile(pattern).fullmatch

        def register(handler: PressHandler) -> PressHandler:
            key = self._key_of(handler)

            async def hear(event: ActionPressed) -> None:
                if matches(event.action_id) and (message := await self._message_with_button(event)):
                    await handler(Press(self.client, event, message, key))

            self.on(ActionPressed)(hear)
            return handler

        return register

    async def _message_with_button(self, event: ActionPressed) -> Message | None:
        with suppress(NotFound):
            message = await self.client.message(event.message_id)
            if any(button.id == event.action_id for button in message.actions or ()):
                return message
        return None

    def _key_of(self, handler: object) -> str:
        """The key comes from the handler's name, so adding a handler between runs changes no other's nonces."""
        _require_async(handler)
        self._names.append(name := getattr(handler, "__qualname__", ""))
        return f"{crc32(name.encode()):x}.{self._names.count(name)}"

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
                await self._declare_commands()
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

    async def _declare_commands(self) -> None:
        try:
            if self._commands:
                await self.client.declare_commands(list(self._commands.values()))
        except (Forbidden, NotFound):
            logger.warning("A limited token can't declare commands. They work, but won't complete as people type.")

    async def _dispatch(self, stream: EventStream, bookmark: Bookmark, task_status: TaskStatus[None]) -> None:
        async with anyio.create_task_group() as handling:
            lanes = Lanes(handling, self._concurrency)
            with anyio.CancelScope() as self._reading:
                task_status.started()
                async for event in stream:
                    position, handlers = stream.position, self._handlers_of(event)
                    if isinstance(event, MessageCreated):
                        self._chains.heard(event.message)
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
