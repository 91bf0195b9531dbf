"""Reads events and turns messages into commands and tasks. It handles each once, and never waits for a model."""

import logging
import time

from cachetools import TTLCache

from hearth.client import EventStream, NotFound, Refusal, Resync, Unauthorized
from hearth.models import events
from hearth.models.shapes import Account, Message
from hearth.models.text import mentioned_names
from hearth.resident import commands, wording
from hearth.resident.commands.invocation import Invocation
from hearth.resident.knowledge import memory
from hearth.resident.policy.access import Declined, permit
from hearth.resident.policy.visibility import feed_id_of, thread_of
from hearth.resident.resident import Resident
from hearth.resident.state.records import OPEN, Task
from hearth.resident.tasks import Tasks

STALE_SECONDS = 24 * 3600
"""When the agent catches up after a resync, it ignores messages older than this."""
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

logger = logging.getLogger("hearth.resident")


class Dispatcher:
    def __init__(self, resident: Resident, tasks: Tasks) -> None:
        self._resident, self._store, self._tasks = resident, resident.store, tasks
        self._told: TTLCache[tuple[int, str], bool] = TTLCache(10_000, 60)

    async def follow(self, stream: EventStream) -> None:
        async for event in stream:
            if isinstance(event, _CHANNEL_CHANGES):
                self._resident.visibility.forget_channels()
            match event:
                case events.MessageCreated(message=message):
                    await self._hear_once(message)
                case events.MessageDeleted(message_id=id):
                    memory.forget_message(self._resident, id)
                case events.MessageUpdated(message=text) if text.deleted:
                    memory.forget_message(self._resident, text.id)
                case Resync():
                    await self._catch_up()
            self._store.set_mark("position", stream.position)

    async def _catch_up(self) -> None:
        client = self._resident.client
        oldest = max(self._store.mark("first start"), time.time() - STALE_SECONDS)
        missed: list[Message] = []
        for server in await client.servers():
            if heard := self._store.mark(f"heard {server.id}"):
                missed += [
                    each async for each in client.server_history(server, after=heard) if self._may_be_for_me(each)
                ]
            else:
                missed += (await client.server_page(server, limit=100)).messages
        for conversation in await client.conversations():
            missed += (await client.page(conversation, limit=100)).messages
        for message in missed:
            # History shows only the latest text, and an edit must never count as a command or a request.
            if message.created_at.timestamp() >= oldest and not message.edited_at:
                await self._hear_once(message)

    def _may_be_for_me(self, message: Message) -> bool:
        return message.parent_id is not None or bool(mentioned_names(message.body)) or message.body.startswith("/")

    async def _hear_once(self, message: Message) -> None:
        """Ids rise within a server or conversation, so the highest id handled there marks all earlier ones."""
        mark = f"heard {message.server_id or message.conversation_id}"
        if message.id <= (self._store.mark(mark) or 0):
            return
        if (author := message.author) and author.id != self._resident.me.id:
            try:
                self._answer(message, author, await self._hear(message, author))
            except Unauthorized:
                raise
            except NotFound:
                pass  # The message's channel or thread has been deleted.
            except (Declined, Refusal) as reason:
                if author.kind == "human":
                    self._answer(message, author, str(reason))
            except Exception:
                logger.exception("Handling message %d failed.", message.id)
                self._answer(message, author, "Something went wrong on my side; my log has the details.")
        self._store.set_mark(mark, message.id)

    async def _hear(self, message: Message, author: Account) -> str:
        me, place = self._resident.me, thread_of(message)
        if author.kind == "human" and self._store.mark(turns := f"turns {feed_id_of(place)}"):
            self._store.set_mark(turns, None)
        command = commands.find(message.body, me.username)
        task = self._tasks.in_thread(author.id, place)
        mentioned = message.model_copy(update={"body": wording.own_words(message.body)}).mentions(me.username)
        addressed = message.conversation_id or mentioned
        if not (command or addressed or (task and self._is_working_on(task))):
            return ""
        if author.kind == "agent" and not self._take_agent_turn(author, feed_id_of(place)):
            return ""
        invocation = Invocation(self._resident, author, place, message.id, self._tasks)
        if command:
            return await commands.obey(invocation, *command)
        if wording.is_stop(message.body, me.username):
            return await commands.obey(invocation, commands.COMMANDS["/stop"], "")
        return self._work_on(invocation, task, message.body)

    def _work_on(self, invocation: Invocation, task: Task | None, text: str) -> str:
        greeting = wording.is_greeting(text, self._resident.me.username)
        if task is None:
            self._tasks.start(
                invocation.account, invocation.place, "greeting" if greeting else "call", text, invocation.message_id
            )
        elif task.state not in OPEN:
            self._tasks.steer(task, "greeting" if greeting else "follow-up", text, invocation.message_id)
        elif not greeting:  # A thank-you doesn't restart the work or withdraw a request.
            self._tasks.steer(task, "correction", text, invocation.message_id)
            return f"Noted for task {task.id}." if invocation.account.kind == "human" else ""
        return ""

    def _is_working_on(self, task: Task) -> bool:
        lately = time.time() - task.at < 60 * self._resident.profile.settings.limits.follow_up_minutes
        return task.state in OPEN or (task.state != "stopped" and lately)

    def _take_agent_turn(self, agent: Account, feed_id: int) -> bool:
        """Whether another agent may have an answer. Turns count per channel, so a new thread doesn't reset them."""
        permit(self._resident.profile, agent.id, "read")
        taken, last = self._store.mark(f"turns {feed_id}") or (0, 0)
        taken = taken if time.time() - last < AGENTS_REST_SECONDS else 0
        self._store.set_mark(f"turns {feed_id}", (taken + 1, time.time()))
        return bool(taken < self._resident.profile.settings.limits.agent_turns)

    def _answer(self, message: Message, author: Account, text: str) -> None:
        """Someone without a grant gets each answer at most once a minute, to spare the agent's sending limit."""
        if not text:
            return
        try:
            permit(self._resident.profile, author.id, "read")
        except Declined:
            if (author.id, text) in self._told:
                return
            self._told[author.id, text] = True
        self._resident.outbox.put(thread_of(message), text)
