"""Who is in a private channel, and who may send and delete in any channel."""

from hearth.core.access import lookup
from hearth.core.access.rules import ChannelFeed
from hearth.core.access.transactions import Change, Snapshot
from hearth.core.servers import announcing, audit, members, roles
from hearth.core.servers.audit import Deed
from hearth.models import events
from hearth.models.errors import Invalid
from hearth.models.requests import Named, OverrideSettings, OverrideTarget, Unchecked
from hearth.models.shapes import ChannelAccess, Override


async def get(at: Snapshot, channel_id: int) -> ChannelAccess:
    """Who has access by name, and which roles have."""
    channel = await lookup.channel(at, channel_id)
    added = await at.db.column("select account_id from channel_members where channel_id = $1", channel_id)
    listed = await members.load(at.db, channel.server_id, [channel.standing.owner_id, *added])
    return ChannelAccess(members=sorted(listed, key=lambda member: not member.owner), role_ids=channel.role_ids)


def _require_managed(channel: ChannelFeed) -> None:
    channel.standing.require("manageChannels")
    if not channel.private:
        raise Invalid("This channel is public, so every member of the server is in it.", "public_channel")


async def _apply(
    change: Change, channel: ChannelFeed, affected: list[int], deed: Deed, sql: str, value: object
) -> None:
    async with announcing.access_of(change, channel.server_id, affected):
        changed = await change.db.execute(sql, channel.id, value)
    if changed:
        announcing.access_lists_updated(change, channel.server_id, [channel.id])
        await audit.record(change, channel.server_id, deed._replace(channel=channel))


async def add_member(change: Change, channel_id: int, request: Unchecked[Named]) -> None:
    """Add a member of the server to a private channel. Needs Manage channels."""
    channel = await lookup.locked_channel(change, channel_id)
    _require_managed(channel)
    account = await lookup.account_named(change.db, channel.standing.server_kind, request.check().username)
    if account is None or not await members.load(change.db, channel.server_id, [account["id"]]):
        raise Invalid("Only members of this server can be added.", "not_a_member")
    if account["id"] != channel.standing.owner_id:
        sql = "insert into channel_members values ($1, $2) on conflict do nothing"
        await _apply(change, channel, [account["id"]], Deed("channel.access_given", account["id"]), sql, account["id"])


async def remove_member(change: Change, channel_id: int, account_id: int) -> None:
    """Take back access that was given by name. Needs Manage channels."""
    channel = await lookup.locked_channel(change, channel_id)
    _require_managed(channel)
    sql = "delete from channel_members where (channel_id, account_id) = ($1, $2)"
    await _apply(change, channel, [account_id], Deed("channel.access_taken", account_id), sql, account_id)


async def add_role(change: Change, channel_id: int, role_id: int) -> None:
    """Open a private channel to a role. Needs Manage channels."""
    await _set_role(change, channel_id, role_id, has_access=True)


async def remove_role(change: Change, channel_id: int, role_id: int) -> None:
    """Close a private channel to a role. Needs Manage channels."""
    await _set_role(change, channel_id, role_id, has_access=False)


async def _set_role(change: Change, channel_id: int, role_id: int, *, has_access: bool) -> None:
    channel = await lookup.locked_channel(change, channel_id)
    role = await roles.find(change, channel.server_id, role_id)
    _require_managed(channel)
    if (role_id in channel.role_ids) != has_access:
        holders = await roles.holders(change.db, channel.server_id, role_id)
        role_ids = sorted({*channel.role_ids} ^ {role_id})
        deed = Deed("channel.access_given" if has_access else "channel.access_taken", role_name=role.name)
        await _apply(change, channel, holders, deed, "update channels set role_ids = $2 where id = $1", role_ids)


async def list_overrides(at: Snapshot, channel_id: int) -> list[Override]:
    """The channel's overrides: everyone's, then the roles' in order. Those that change nothing are left out."""
    overrides = (await lookup.channel(at, channel_id)).overrides
    targets = sorted((int(key) if key.isdigit() else key for key in overrides), key=lambda t: (t != "everyone", t))
    return [Override(target=target, **overrides[str(target)]) for target in targets]


async def set_override(
    change: Change, channel_id: int, path: Unchecked[OverrideTarget], request: Unchecked[OverrideSettings]
) -> Override:
    """Allow or deny sending and deleting, for `everyone` or for a role. Needs Manage channels."""
    channel = await lookup.locked_channel(change, channel_id)
    target = path.check().target
    role_name = None if target == "everyone" else (await roles.find(change, channel.server_id, target)).name
    channel.standing.require("manageChannels")
    settings = request.check()
    overrides = {**channel.overrides, str(target): settings.model_dump()}
    if settings.send == settings.delete == "default":
        del overrides[str(target)]
    if overrides != channel.overrides:
        await change.db.execute("update channels set overrides = $2 where id = $1", channel_id, overrides)
        await announcing.channel_updated(change, await lookup.channel(change, channel_id))
        event = events.ChannelOverridesUpdated(server_id=channel.server_id, channel_id=channel_id)
        change.effects.tell(channel.audience, event)
        deed = Deed("channel.override_set", channel=channel, role_name=role_name, changes=settings.model_dump())
        await audit.record(change, channel.server_id, deed)
    return Override(target=target, **dict(settings))
