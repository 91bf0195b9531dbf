"""Roles: named sets of permissions, managed by the owner."""

from hearth.core import limits
from hearth.core.access import lookup
from hearth.core.access.rules import Standing
from hearth.core.access.transactions import Change, Snapshot, Transaction
from hearth.core.servers import announcing, audit, members
from hearth.core.servers.audit import Deed
from hearth.db.connection import DbConnection
from hearth.models import events
from hearth.models.errors import Conflict, NotFound
from hearth.models.requests import NewRole, RoleChanges, Unchecked
from hearth.models.shapes import Role
from hearth.models.text import folded


async def find(at: Transaction, server_id: int, role_id: int) -> Role:
    row = await at.db.row("select * from roles where (id, server_id) = ($1, $2)", role_id, server_id)
    if row is None:
        raise NotFound
    return Role(**row)


async def holders(db: DbConnection, server_id: int, role_id: int) -> list[int]:
    return await db.column(
        "select account_id from members where server_id = $1 and role_ids <> '{}' and $2 = any(role_ids)",
        server_id,
        role_id,
    )


async def list_roles(at: Snapshot, server_id: int) -> list[Role]:
    """The server's roles, oldest first."""
    await lookup.server(at, server_id)
    return [Role(**row) for row in await at.db.rows("select * from roles where server_id = $1 order by id", server_id)]


async def _require_free_name(change: Change, server_id: int, name: str) -> None:
    if folded(name) in map(folded, await change.db.column("select name from roles where server_id = $1", server_id)):
        raise Conflict("This server already has a role with that name.", "name_taken")


async def create(change: Change, server_id: int, request: Unchecked[NewRole]) -> Role:
    """Create a role in your server."""
    standing = await lookup.locked_server(change, server_id)
    standing.require_owner()
    new = request.check()
    await _require_free_name(change, server_id, new.name)
    role = Role(
        **await change.db.one(
            "insert into roles (server_id, name, permissions) values ($1, $2, $3) returning *",
            server_id,
            new.name,
            new.permissions,
        )
    )
    await limits.ROLES.enforce(change.db, server_id)
    change.effects.tell(standing.audience, events.RoleCreated(server_id=server_id, role=role))
    deed = Deed("role.created", role_name=role.name, changes={"permissions": role.permissions})
    await audit.record(change, server_id, deed)
    return role


async def _owned(change: Change, server_id: int, role_id: int) -> tuple[Standing, Role]:
    standing = await lookup.locked_server(change, server_id)
    role = await find(change, server_id, role_id)
    standing.require_owner()
    return standing, role


async def update(change: Change, server_id: int, role_id: int, request: Unchecked[RoleChanges]) -> Role:
    """Rename a role, or change its permissions."""
    standing, before = await _owned(change, server_id, role_id)
    role = before.model_copy(update=request.check().model_dump(exclude_none=True))
    if role == before:
        return role
    if folded(role.name) != folded(before.name):
        await _require_free_name(change, server_id, role.name)
    affected = await holders(change.db, server_id, role_id) if role.permissions != before.permissions else []
    async with announcing.access_of(change, server_id, affected):
        await change.db.execute(
            "update roles set name = $2, permissions = $3 where id = $1",
            role_id,
            role.name,
            role.permissions,
        )
        change.effects.tell(standing.audience, events.RoleUpdated(server_id=server_id, role=role))
    changes = {key: value for key, value in role if value != getattr(before, key)}
    await audit.record(change, server_id, Deed("role.updated", role_name=before.name, changes=changes))
    return role


async def delete(change: Change, server_id: int, role_id: int) -> None:
    """Delete a role, along with the access and the overrides that it had."""
    standing, role = await _owned(change, server_id, role_id)
    await audit.record(change, server_id, Deed("role.deleted", role_name=role.name))
    holder_ids = await holders(change.db, server_id, role_id)
    async with announcing.access_of(change, server_id, holder_ids):
        touched = await change.db.rows(
            """
            with deleted as (delete from roles where id = $2),
            taken as (
                update members set role_ids = array_remove(role_ids, $2) where server_id = $1 and account_id = any($3)
            ),
            touched as (
                select id, $2 = any(role_ids) as opened, overrides ? $2::text as overridden
                from channels where server_id = $1
            )
            update channels c set role_ids = array_remove(role_ids, $2), overrides = overrides - $2::text
            from touched where c.id = touched.id and (opened or overridden) returning c.id, opened, overridden
            """,
            server_id,
            role_id,
            holder_ids,
        )
        change.effects.tell(standing.audience, events.RoleDeleted(server_id=server_id, role_id=role_id))
    announcing.access_lists_updated(change, server_id, [row["id"] for row in touched if row["opened"]])
    for row in touched:
        if row["overridden"]:
            event = events.ChannelOverridesUpdated(server_id=server_id, channel_id=row["id"])
            change.effects.tell((await lookup.channel(change, row["id"])).audience, event)


async def give(change: Change, server_id: int, account_id: int, role_id: int) -> None:
    """Give a member a role."""
    await _set_held(change, server_id, account_id, role_id, held=True)


async def take(change: Change, server_id: int, account_id: int, role_id: int) -> None:
    """Take a role from a member."""
    await _set_held(change, server_id, account_id, role_id, held=False)


async def _set_held(change: Change, server_id: int, account_id: int, role_id: int, *, held: bool) -> None:
    standing = await lookup.locked_server(change, server_id)
    member = await members.target(change, server_id, account_id)
    role = await find(change, server_id, role_id)
    standing.require_owner()
    if (role_id in member.role_ids) == held:
        return
    await audit.record(change, server_id, Deed("role.given" if held else "role.taken", account_id, role_name=role.name))
    async with announcing.access_of(change, server_id, [account_id]):
        await change.db.execute(
            "update members set role_ids = $3 where (account_id, server_id) = ($1, $2)",
            account_id,
            server_id,
            sorted({*member.role_ids} ^ {role_id}),
        )
        await members.announce_updated(change, standing, [account_id])
