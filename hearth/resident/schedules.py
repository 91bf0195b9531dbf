"""Schedules: when one is due, whether it may still run, and whether anything is new."""

import asyncio
import logging
import time

from hearth.client import Refusal
from hearth.models.shapes import Account, ChannelInfo
from hearth.resident.access import Declined, permit
from hearth.resident.audience import top_of
from hearth.resident.feeds import read_feed
from hearth.resident.home import Home
from hearth.resident.profile import Schedule
from hearth.resident.records import Run
from hearth.resident.sources import Sources
from hearth.resident.tasks import Tasks

ITEMS_AT_ONCE = 10
ITEMS_REMEMBERED = 20_000

log = logging.getLogger("hearth.resident")


async def authorise(home: Home, schedule: Schedule) -> tuple[Account, ChannelInfo]:
    permit(home.profile, schedule.owner, "read")
    home.audiences.forget_channels()
    channel = await home.audiences.channel(schedule.channel)
    if not (channel and channel.can_send):
        raise Declined(f"I can't send to channel {schedule.channel}.")
    owner = next((each for each in await home.client.members(channel.server_id) if each.id == schedule.owner), None)
    if owner and channel.private:
        access = await home.client.channel_access(channel)
        if all(each.id != owner.id for each in access.members) and not {*owner.role_ids} & {*access.role_ids}:
            owner = None
    if owner is None:
        raise Declined("Its owner can't read its channel.")
    return owner, channel


class Schedules:
    def __init__(self, home: Home, tasks: Tasks) -> None:
        self._home, self._store, self._tasks = home, home.store, tasks
        self._busy: set[str] = set()

    def start_due(self, group: asyncio.TaskGroup) -> None:
        """Times that were missed while the agent was down add up to one run."""
        now = time.time()
        for schedule in self._home.profile.settings.schedules:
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
            self._home.problems.pop(trigger, None)
        except (Declined, Refusal) as reason:
            outcome = f"skipped: {reason}"
            self._home.problems[trigger] = f"Schedule {schedule.name} was skipped. {reason}"
            log.warning("%s", self._home.problems[trigger])
        finally:
            self._busy.discard(schedule.name)
        if outcome:
            self._store.runs.add(Run(task_id=None, owner_id=schedule.owner, trigger=trigger, outcome=outcome))

    async def _start_task(self, schedule: Schedule, trigger: str, last: float) -> str | None:
        """Or else say why none was needed."""
        owner, channel = await authorise(self._home, schedule)
        if self._store.tasks.last("state = 'running' and schedule = ?", schedule.name):
            return "still running"
        if schedule.when == "new_messages" and not await self._has_news(channel, last):
            return "nothing new"
        mark, new = f"seen {schedule.name} {schedule.feed}", []
        seen = self._store.mark(mark)
        if schedule.feed:
            items = await read_feed(str(schedule.feed))
            if seen is None:  # What a feed holds when the watch begins isn't news.
                self._store.set_mark(mark, seen := [item.key for item in items])
            known = set(seen)
            if not (new := [item for item in items if item.key not in known][-ITEMS_AT_ONCE:]):
                return "nothing new"
        task = self._tasks.start(owner, top_of(channel), trigger, schedule.prompt, None, schedule.name)
        sources = Sources(self._home, task)
        for item in new:
            sources.add(
                "feed", item.link, item.key, f"Feed item {item.title}: {item.link}", item.summary or item.title or "-"
            )
        if new:
            self._store.set_mark(mark, [*seen, *(item.key for item in new)][-ITEMS_REMEMBERED:])
        return None

    async def _has_news(self, channel: ChannelInfo, since: float) -> bool:
        async for message in self._home.client.history(channel):
            if message.created_at.timestamp() <= since:
                break
            if message.author and message.author.id != self._home.me.id:
                return True
        return False
