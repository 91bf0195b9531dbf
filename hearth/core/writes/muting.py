"""Muting and unmuting channels."""

from hearth.core.access.rules import ChannelFeed
from hearth.core.writes.batch import Batch
from hearth.core.writes.jobs import NO_CONTENT, Job
from hearth.models.events import ChannelUpdated

_MUTE = "insert into mutes values ($1, $2) on conflict do nothing"
_UNMUTE = "delete from mutes where (channel_id, account_id) = ($1, $2)"


async def choose(batch: Batch, jobs: list[Job], *, muted: bool) -> None:
    for job in jobs:
        channel = job.feed
        assert isinstance(channel, ChannelFeed)
        if await batch.db.execute(_MUTE if muted else _UNMUTE, channel.id, job.account.id):
            event = ChannelUpdated(server_id=channel.server_id, channel=channel.to_info(muted=muted))
            batch.effects.tell_account(job.account.id, event, channel.server_id)
        job.outcome = NO_CONTENT
