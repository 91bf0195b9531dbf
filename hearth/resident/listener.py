"""Hearing events, and deciding which messages are calls. Each is handled once, and never waits for a model."""

import logging
import time

from cachetools import TTLCache

from hearth.client import EventStream, Incoming, NotFound, Refusal, Resync, Unauthorized
from hearth.models import events
from hearth.models.shapes import Account, Message
from hearth.resident import commands, memory, wording
from hearth.resident.access import Declined, permit
from hearth.resident.audience import room_of, thread_of
from hearth.resident.commands.call import Call
from hearth.resident.home import Home
from hearth.resident.records import OPEN, Task
from hearth.resident.tasks import Tasks

STALE_SECONDS = 24 * 3600
"""A call that is older when it is caught up with gets no answer."""
AGENTS_REST_SECONDS = 3600

_CHANNEL_CHANGES = (
    events.ChannelAdded,
    events.ChannelUpdated,
    events.ChannelRemoved,
    events.ServerAdded,
    events.ServerRemoved,
    events.TokenUpdated,
    Resync,
)

log = logging.getLogger("hearth.resident")


class Listener:
    def __init__(self, home: Home, tasks: Tasks) -> None:
        self._home, self._store, self._tasks = home, home.store, tasks
        self._told: TTLCache[tuple[int, str], bool] = TTLCache(10_000, 60)

    async def follow(self, stream: EventStream) -> None:
        async for event in stream:
            if isinstance(event, _CHANNEL_CHANGES):
                self._home.audiences.forget_channels()
            match event:
                case events.MessageCreated(message=message):
                    await self._hear_once(message)
                case events.MessageDeleted(message_id=id):
                    memory.forget_message(self._home, id)
                case events.MessageUpdated(message=text) if text.deleted:
                    memory.forget_message(self._home, text.id)
                case Resync():
                    await self._catch_up()
            self._store.set_mark("position", stream.position)

    async def _catch_up(self) -> None:
        client = self._home.client
        oldest = max(self._store.mark("first start"), time.time() - STALE_SECONDS)
        missed: list[Message] = []
        for server in await client.servers():
            if heard := self._store.mark(f"heard {server.id}"):
                missed += [each async for each in client.server_history(server, after=heard) if self._may_be_call(each)]
            else:
                missed += (await client.server_page(server, limit=100)).messages
        for conversation in await client.conversations():
            missed += (await client.page(conversation, limit=100)).messages
        for message in missed:
            # History shows the latest text, and what was edited in is never a command or a call.
            if message.created_at.timestamp() >= oldest and not message.edited_at:
                await self._hear_once(message)

    def _may_be_call(self, message: Message) -> bool:
        return message.parent_id is not None or "@" in message.body or message.body.startswith("/")

    async def _hear_once(self, message: Message) -> None:
        """Ids rise within a server or conversation, so one number tells what has been heard there."""
        mark = f"heard {message.server_id or message.conversation_id}"
        if message.id <= (self._store.mark(mark) or 0):
            return
        if (author := message.author) and author.id != self._home.me.id:
            try:
                self._answer(message, author, await self._hear(message, author))
            except Unauthorized:
                raise
            except NotFound:
                pass  # The place is gone.
            except (Declined, Refusal) as reason:
                if author.kind == "human":
                    self._answer(message, author, str(reason))
            except Exception:
                log.exception("Handling message %d failed.", message.id)
                self._answer(message, author, "Something went wrong on my side; my log has the details.")
        self._store.set_mark(mark, message.id)

    async def _hear(self, message: Message, author: Account) -> str:
        me, place = self._home.me, thread_of(message)
        if author.kind == "human" and self._store.mark(turns := f"turns {room_of(place)}"):
            self._store.set_mark(turns, None)
        command = commands.find(message.body, me.username)
        task = self._tasks.in_thread(author.id, place)
        spoken = message.model_copy(update={"body": wording.own_words(message.body)})
        addressed = message.conversation_id or Incoming(self._home.client, me, spoken, "").mentions_me
        if not (command or addressed or (task and self._is_working_on(task))):
            return ""
        if author.kind == "agent" and not self._take_agent_turn(author, room_of(place)):
            return ""
        call = Call(self._home, author, place, message.id, self._tasks)
        if command:
            return await commands.obey(call, *command)
        if wording.is_stop(message.body, me.username):
            return await commands.obey(call, commands.COMMANDS["/stop"], "")
        return self._work_on(call, task, message.body)

    def _work_on(self, call: Call, task: Task | None, text: str) -> str:
        greeting = wording.is_greeting(text, self._home.me.username)
        if task is None:
            self._tasks.start(call.account, call.place, "greeting" if greeting else "call", text, call.message_id)
        elif task.state not in OPEN:
            self._tasks.steer(task, "greeting" if greeting else "follow-up", text, call.message_id)
        elif not greeting:  # A thank-you doesn't restart the work or withdraw a request.
            self._tasks.steer(task, "correction", text, call.message_id)
            return f"Noted for task {task.id}." if call.account.kind == "human" else ""
        return ""

    def _is_working_on(self, task: Task) -> bool:
        lately = time.time() - task.at < 60 * self._home.profile.settings.limits.follow_up_minutes
        return task.state in OPEN or (task.state != "stopped" and lately)

    def _take_agent_turn(self, agent: Account, room: int) -> bool:
        """Counted by channel, so that a new thread doesn't start the count again."""
        permit(self._home.profile, agent.id, "read")
        taken, last = self._store.mark(f"turns {room}") or (0, 0)
        taken = taken if time.time() - last < AGENTS_REST_SECONDS else 0
        self._store.set_mark(f"turns {room}", (taken + 1, time.time()))
        return bool(taken < self._home.profile.settings.limits.agent_turns)

    def _answer(self, message: Message, author: Account, text: str) -> None:
        """A stranger is told each thing once a minute, so as not to use up the agent's sending limit."""
        if not text:
            return
        try:
            permit(self._home.profile, author.id, "read")
        except Declined:
            if (author.id, text) in self._told:
                return
            self._told[author.id, text] = True
        self._home.outbox.put(thread_of(message), text)
