"""The queue of reported messages, which those who may delete them share."""

from dataclasses import replace

from hearth.core.access import lookup, rules
from hearth.core.access.rules import ChannelFeed
from hearth.core.access.transactions import Snapshot, Writer
from hearth.core.limits import PAGE
from hearth.core.messages import history
from hearth.models.events import ReportsUpdated
from hearth.models.requests import Before, Unchecked
from hearth.models.shapes import Report, Reports


async def list_reports(at: Snapshot, server_id: int, query: Unchecked[Before]) -> Reports:
    """The open reports in the channels where you may delete others' messages. There must be such a channel."""
    channels = await lookup.channels_in(at, server_id)
    moderated = [channel for channel in channels if channel.can_delete]
    rules.require_can_delete((moderated or channels)[0])
    rows = await at.db.rows(
        f"""select id, message_id, reason from reports
            where server_id = $1 and dismissed_at is null and id < $2 and channel_id = any($3)
                and {rules.sees("agent_traffic", "$4")}
            order by id desc limit {PAGE + 1}""",
        server_id,
        query.check().bound,
        [channel.id for channel in moderated],
        moderated[0].sees_agents,
    )
    found = await history.found_by(at, [row["message_id"] for row in rows[:PAGE]])
    reports = [Report(**dict(each), id=row["id"], reason=row["reason"]) for row, each in zip(rows, found, strict=False)]
    return Reports(reports=reports, has_more=len(rows) > PAGE)


async def announce(change: Writer, channel: ChannelFeed, *, agent_traffic: bool) -> None:
    """Tell those who may delete in a channel that its reports have changed."""
    db, server_id = change.db, channel.server_id
    if replace(channel, standing=channel.standing.as_ordinary()).can_delete:
        candidates = await db.column("select account_id from members where server_id = $1", server_id)
    else:
        groups = await lookup.member_groups(db, server_id)
        candidates = [id for standing, ids in groups if replace(channel, standing=standing).can_delete for id in ids]
    seen = await lookup.load_channels(db, [(id, channel.id) for id in candidates])
    told = [id for (id, _), each in seen.items() if each.can_delete and rules.is_seen(agent_traffic, each)]
    change.effects.tell_accounts(told, [ReportsUpdated(server_id=server_id, channel_id=channel.id)], server_id)
