"""Webhooks: secret addresses at which other programs post to a public channel. All of it is agent traffic."""

import secrets
from collections.abc import Collection
from typing import NamedTuple

from hearth.core import limits
from hearth.core.access import lookup, rules
from hearth.core.access.rules import ChannelFeed
from hearth.core.access.transactions import Change, Snapshot
from hearth.core.access.viewer import ACCOUNT, Viewer, account_from, digest_of
from hearth.core.servers import audit
from hearth.core.servers.audit import Deed
from hearth.db.connection import DbConnection, Row
from hearth.models.errors import Invalid, NotFound
from hearth.models.requests import NewWebhook, Unchecked
from hearth.models.shapes import WEBHOOK_USERNAME, AuditAction, Webhook

_POSTERS = f"""
    select {ACCOUNT}, {lookup.CHANNEL}, {rules.blockers_of("a.id")} as blockers, s.owner_id as server_owner_id
    from webhooks w join accounts a using (id)
    join channels c on c.id = w.channel_id join servers s on s.id = c.server_id,
    lateral (select a.id, a.kind, true, '{{}}'::bigint[]) me(account_id, kind, sees_agents, role_ids)
"""


class Poster(NamedTuple):
    """A webhook, as the author of messages. It has the standing of an agent with no role, but is no member."""

    viewer: Viewer
    channel: ChannelFeed
    owner_id: int
    """The server's owner."""

    @classmethod
    def from_row(cls, row: Row) -> "Poster":
        viewer = Viewer(account_from(row), row["id"], None, False, [row["server_id"]], [], row["blockers"])
        return cls(viewer, lookup.channel_from(row), row["server_owner_id"])


def unknown() -> NotFound:
    return NotFound("No webhook has that address; it may have been revoked.", "unknown_webhook")


async def poster_with(db: DbConnection, digest: bytes) -> Poster:
    if (row := await db.row(f"{_POSTERS} where w.digest = $1", digest)) is None:
        raise unknown()
    return Poster.from_row(row)


async def load_posters(db: DbConnection, ids: Collection[int]) -> dict[int, Poster]:
    """Of these webhooks, those that still exist."""
    return {row["id"]: Poster.from_row(row) for row in await db.rows(f"{_POSTERS} where w.id = any($1)", ids)}


def _require_manager(channel: ChannelFeed) -> None:
    if not channel.sees_agents:
        raise NotFound
    channel.standing.require("manageChannels")


async def list_webhooks(at: Snapshot, channel_id: int) -> list[Webhook]:
    """A channel's webhooks, oldest first, without their addresses. Needs Manage channels, and showing agents."""
    _require_manager(await lookup.channel(at, channel_id))
    sql = "select id, display_name as name from webhooks join accounts using (id) where channel_id = $1 order by id"
    return [Webhook(**row) for row in await at.db.rows(sql, channel_id)]


async def create(change: Change, channel_id: int, request: Unchecked[NewWebhook]) -> tuple[Webhook, str]:
    """Returns it with its secret, which is never stored."""
    channel = await lookup.locked_channel(change, channel_id)
    _require_manager(channel)
    rules.require_no_timeout(channel)
    if channel.private:
        raise Invalid("Only a public channel can have webhooks.", "private_channel")
    name, secret = request.check().name, secrets.token_urlsafe(32)
    await limits.WEBHOOKS.enforce(change.db, channel_id, adding=1)
    id = await change.db.value(
        """with author as (
               insert into accounts (kind, username, display_name, deleted) values ('agent', $1, $2, true) returning id
           )
           insert into webhooks select id, $3, $4 from author returning id""",
        WEBHOOK_USERNAME,
        name,
        channel_id,
        digest_of("webhook", secret),
    )
    await _record(change, "webhook.created", channel, name)
    return Webhook(id=id, name=name), secret


async def revoke(change: Change, webhook_id: int) -> None:
    """Revoke a webhook. Its posts stay. It is 404 unless you have Manage channels and show agents."""
    if (poster := (await load_posters(change.db, [webhook_id])).get(webhook_id)) is None:
        raise NotFound
    channel = await lookup.locked_channel(change, poster.channel.id)
    is_manager = channel.sees_agents and channel.standing.has("manageChannels")
    if not (is_manager and await change.db.execute("delete from webhooks where id = $1", webhook_id)):
        raise NotFound
    await _record(change, "webhook.revoked", channel, poster.viewer.account.display_name)


async def _record(change: Change, action: AuditAction, channel: ChannelFeed, name: str | None) -> None:
    deed = Deed(action, channel=channel, changes={"name": name}, agent_traffic=True)
    await audit.record(change, channel.server_id, deed)
