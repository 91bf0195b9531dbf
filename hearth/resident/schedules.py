"""Schedules: when one is due, whether it may still run, and whether anything is new."""

import asyncio
import logging
import time

from hearth.client import Client, Refusal
from hearth.models.shapes import Account, ChannelInfo, Member
from hearth.resident.knowledge.rss import read_rss
from hearth.resident.knowledge.sources import Sources
from hearth.resident.policy.access import Declined, permit
from hearth.resident.policy.profile import Schedule
from hearth.resident.policy.visibility import top_of
from hearth.resident.resident import Resident
from hearth.resident.state.records import Run
from hearth.resident.tasks import Tasks

MAX_ITEMS_PER_RUN = 10
MAX_ITEMS_REMEMBERED = 20_000

logger = logging.getLogger("hearth.resident")


async def can_read(client: Client, member: Member, channel: ChannelInfo) -> bool:
    """Whether a member is on the channel's access list, in person or by a role. The list includes the owner."""
    if not channel.private:
        return True
    access = await client.channel_access(channel)
    return any(each.id == member.id for each in access.members) or not {*member.role_ids}.isdisjoint(access.role_ids)


async def authorise(resident: Resident, schedule: Schedule) -> tuple[Account, ChannelInfo]:
    permit(resident.profile, schedule.owner, "read")
    resident.visibility.forget_channels()
    channel = await resident.visibility.channel(schedule.channel)
    if not (channel and channel.can_send):
        raise Declined(f"I can't send to channel {schedule.channel}.")
    owner = next((each for each in await resident.client.members(channel.server_id) if each.id == schedule.owner), None)
    if not (owner and await can_read(resident.client, owner, channel)):
        raise Declined("Its owner can't read its channel.")
    return owner, channel


class Schedules:
    def __init__(self, resident: Resident, tasks: Tasks) -> None:
        self._resident, self._store, self._tasks = resident, resident.store, tasks
        self._busy: set[str] = set()

    def start_due(self, group: asyncio.TaskGroup) -> None:
        """Start the schedules that are due. However many times one was missed, it runs once."""
        now = time.time()
        for schedule in self._resident.profile.settings.schedules:
            last = self._store.mark(mark := f"ran {schedule.name}")
            if last is None:
                self._store.set_mark(mark, now)
            elif schedule.name not in self._busy and schedule.next_after(last).timestamp() <= now:
                self._store.set_mark(mark, now)
                self._busy.add(schedule.name)
                group.create_task(self._run(schedule, last))

    async def _run(self, schedule: Schedule, last: float) -> None:
        trigger = f"schedule {schedule.name}"
        try:
            outcome = await self._start_task(schedule, trigger, last)
            self._resident.problems.pop(trigger, None)
        except (Declined, Refusal) as reason:
            outcome = f"skipped: {reason}"
            self._resident.problems[trigger] = f"Schedule {schedule.name} was skipped. {reason}"
            logger.warning("%s", self._resident.problems[trigger])
        finally:
            self._busy.discard(schedule.name)
        if outcome:
            self._store.runs.add(Run(task_id=None, owner_id=schedule.owner, trigger=trigger, outcome=outcome))

    async def _start_task(self, schedule: Schedule, trigger: str, last: float) -> str | None:
        """Start the schedule's task and return None, or return the reason why no task was needed."""
        owner, channel = await authorise(self._resident, schedule)
        if self._store.tasks.last("state = 'running' and schedule = ?", schedule.name):
            return "still running"
        if schedule.when == "new_messages" and not await self._has_news(channel, last):
            return "nothing new"
        mark, new = f"seen {schedule.name} {schedule.feed}", []
        seen = self._store.mark(mark)
        if schedule.feed:
            items = await read_rss(str(schedule.feed))
            if seen is None:  # The items found by the first poll don't count as new.
                self._store.set_mark(mark, seen := [item.key for item in items])
            known = set(seen)
            if not (new := [item for item in items if item.key not in known][-MAX_ITEMS_PER_RUN:]):
                return "nothing new"
        task = self._tasks.start(owner, top_of(channel), trigger, schedule.prompt, None, schedule.name)
        sources = Sources(self._resident, task)
        for item in new:
            sources.add(
                "feed", item.link, item.key, f"Feed item {item.title}: {item.link}", item.summary or item.title or "-"
            )
        if new:
            self._store.set_mark(mark, [*seen, *(item.key for item in new)][-MAX_ITEMS_REMEMBERED:])
        return None

    async def _has_news(self, channel: ChannelInfo, since: float) -> bool:
        async for message in self._resident.client.history(channel):
            if message.created_at.timestamp() <= since:
                break
            if message.author and message.author.id != self._resident.me.id:
                return True
        return False
