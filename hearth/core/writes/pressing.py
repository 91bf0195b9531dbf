"""Pressing buttons. A press changes nothing; it is only an event for the message's author."""

import orjson

from hearth.core.access import lookup, rules
from hearth.core.writes.batch import Batch, changeable_message
from hearth.core.writes.jobs import NO_CONTENT, Job
from hearth.models.errors import NotFound
from hearth.models.events import ActionPressed


async def press(batch: Batch, jobs: list[Job]) -> None:
    messages = await batch.messages_named(jobs)
    in_channels = {(row["author_id"], row["channel_id"]) for row in messages.values() if row["channel_id"]}
    still_there = await lookup.load_channels(batch.db, in_channels)
    for job in jobs:
        with job:
            row, action_id, viewer = changeable_message(job, messages), job.checked().action_id, job.viewer
            author_id, buttons = row["author_id"], orjson.loads(row["extras"] or "{}").get("actions", ())
            if author_id in viewer.blocked or all(button["id"] != action_id for button in buttons):
                raise NotFound
            if row["channel_id"] and (author_id, row["channel_id"]) not in still_there:
                raise NotFound("The agent that wrote this is no longer here.", "agent_gone")
            rules.require_no_timeout(job.feed)
            if author_id not in viewer.blockers:
                place = job.feed.place | {"parent_id": row["parent_id"]}
                event = ActionPressed(**place, message_id=row["id"], action_id=action_id, account=viewer.account)
                batch.effects.tell_account(author_id, event, row["home_id"])
            job.outcome = NO_CONTENT
