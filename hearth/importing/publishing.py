"""The end of an import's last transaction: the server, its channels and its people appear, and members are told."""

from hearth.core import limits
from hearth.core.access import rules
from hearth.core.access.audience import Audience
from hearth.core.access.transactions import Chore, account_locks, take_locks
from hearth.core.servers import announcing, members, servers
from hearth.core.servers.imports import UNCLAIMED
from hearth.db.connection import DbConnection
from hearth.importing import naming
from hearth.importing.plan import Plan
from hearth.log.appending import subscribe_unannounced
from hearth.models.base import MAX_ID
from hearth.models.errors import Conflict
from hearth.models.events import HistoryChanged
from hearth.models.shapes import Account
from hearth.models.text import MAX_CATEGORY, MAX_TOPIC, WHITE_SPACE, loose


def changed_meanwhile() -> Conflict:
    return Conflict("The server or its owner changed during the import, so nothing was added; run it again.")


async def lock(db: DbConnection, plan: Plan) -> None:
    """Lock the server, and check that the plan still holds."""
    await take_locks(db, [plan.server_id], changes_access=True)
    existing = dict(map(tuple, await db.rows("select id, name from channels where server_id = $1", plan.server_id)))
    targets = plan.channels.values()
    if (plan.is_top_up and not existing) or any(
        target.name in existing.values() if target.is_new else target.id not in existing for target in targets
    ):
        raise changed_meanwhile()


async def _lock_people(db: DbConnection, plan: Plan) -> None:
    """Those who may be signed in and will join. Their sends in every server then wait, so this comes late."""
    joining = [plan.owner.id, *(account.id for account in _joining(plan))]
    claimed = await db.column("select id from accounts where id = any($1) and password_hash is not null", joining)
    await take_locks(db, account_locks(claimed), changes_access=True)
    if await db.value("select deleted from accounts where id = $1", plan.owner.id):
        raise changed_meanwhile()


async def publish(chore: Chore, plan: Plan, *, has_messages: bool) -> None:
    db, server_id = chore.db, plan.server_id
    await _lock_people(db, plan)
    if not plan.is_top_up:
        await _create_server(db, plan)
    await _create_accounts(db, plan)
    joining = {account.id: account for account in _joining(plan)}
    if not plan.is_top_up:
        joining[plan.owner.id] = plan.owner
    present = await db.column("select account_id from members where server_id = $1", server_id)
    # Nobody can claim these before this commits, so they need no events and no read marks.
    sql = f"select id from accounts where id = any($1) and {UNCLAIMED} for share"
    unclaimed = set(await db.column(sql, [*joining, *present]))
    for id in await db.column("select id from accounts where id = any($1) and deleted", list(joining)):
        del joining[id]

    access = _new_access(plan, {*joining, *present} - {plan.owner.id})
    gaining = {account_id for _, account_id in access}
    async with announcing.access_of(chore, server_id, [id for id in present if id not in unclaimed or id in gaining]):
        await _create_channels(db, plan, access)
    await _admit_unclaimed(db, server_id, [id for id in joining if id in unclaimed])
    await members.admit(chore, server_id, [account for id, account in joining.items() if id not in unclaimed])
    await _remember(db, plan)
    if plan.is_top_up and (has_messages or joining or access):
        chore.effects.tell(Audience.server(server_id), HistoryChanged(server_id=server_id))


def _joining(plan: Plan) -> list[Account]:
    """A top-up admits only new people, so whoever left, was removed or was banned stays out."""
    people = plan.export.people
    return [
        account
        for key, account in plan.accounts.items()
        if account.kind == "human"
        and (key in plan.new_people or not plan.is_top_up)
        and not (key in people and people[key].has_left)
    ]


def _new_access(plan: Plan, member_ids: set[int]) -> list[tuple[int, int]]:
    """Pairs of a private channel and a member."""
    return [
        (target.id, account.id)
        for target in plan.channels.values()
        for key in target.new_member_keys
        if (account := plan.accounts.get(key)) and account.id in member_ids
    ]


async def _create_server(db: DbConnection, plan: Plan) -> None:
    await db.execute(
        """with versioned as (insert into versions values ($1, $1))
           insert into servers (id, name, owner_id, agent_only, invite_code) values ($1, $2, $3, false, $4)""",
        plan.server_id,
        plan.server_name,
        plan.owner.id,
        servers.new_invite_code(),
    )
    await db.execute(
        "insert into imports values ($1, $2, $3, $4) on conflict (id) do update set server_id = excluded.server_id",
        plan.import_id,
        plan.export.origin,
        plan.owner.id,
        plan.server_id,
    )


async def _create_accounts(db: DbConnection, plan: Plan) -> None:
    """Someone may have signed up with one of the names since it was chosen. That account gets the next one.

    A bot's account is deleted from the start, as a webhook's is: it only names an author.
    """
    waiting = plan.new_people
    while waiting:
        accounts = [plan.accounts[key] for key in waiting]
        rows = [(a.id, a.kind, a.username, a.display_name, a.display_name and loose(a.display_name)) for a in accounts]
        created = await db.column(
            """with created as (
                   insert into accounts (id, kind, username, display_name, display_key, deleted)
                   select *, kind = 'agent'
                   from unnest($1::bigint[], $2::text[], $3::text[], $4::text[], $5::text[]) new(id, kind)
                   on conflict do nothing returning id, deleted
               ),
               versioned as (insert into versions select -id, id from created where not deleted)
               select id from created""",
            *zip(*rows, strict=True),
        )
        done = set(created)
        waiting = {key: person for key, person in waiting.items() if plan.accounts[key].id not in done}
        for key, username in (await naming.name_people(db, waiting)).items():
            plan.accounts[key] = plan.accounts[key].model_copy(update={"username": username})


async def _create_channels(db: DbConnection, plan: Plan, access: list[tuple[int, int]]) -> None:
    for target in plan.channels.values():
        if target.is_new:
            await db.execute(
                "insert into channels (id, server_id, name, private, topic, category) values ($1, $2, $3, $4, $5, $6)",
                target.id,
                plan.server_id,
                target.name,
                target.source.private,
                target.source.topic.strip(WHITE_SPACE)[:MAX_TOPIC] or None,
                naming.line(target.source.category, MAX_CATEGORY),
            )
    await limits.CHANNELS.enforce(db, plan.server_id)
    if access:
        await db.execute(
            "insert into channel_members select * from unnest($1::bigint[], $2::bigint[]) on conflict do nothing",
            *zip(*access, strict=True),
        )


async def _admit_unclaimed(db: DbConnection, server_id: int, account_ids: list[int]) -> None:
    await members.add_rows(db, server_id, account_ids)
    await subscribe_unannounced(db, await announcing.subscriptions_due(db, server_id, account_ids))


async def _remember(db: DbConnection, plan: Plan) -> None:
    """Note what each key became, and that the names of authors who aren't members show here."""
    await db.execute(
        "insert into imported_accounts select $1, * from unnest($2::text[], $3::bigint[])",
        plan.import_id,
        list(plan.new_people),
        [plan.accounts[key].id for key in plan.new_people],
    )
    await db.execute(
        """insert into past_members select id, $1 from unnest($2::bigint[]) id
           where not exists(select from members where (account_id, server_id) = (id, $1)) on conflict do nothing""",
        plan.server_id,
        [account.id for account in plan.accounts.values()],
    )
    for key, target in plan.channels.items():
        await db.execute(
            "delete from imported_channels where server_id = $1 and (key = $2 or channel_id = $3)",
            plan.server_id,
            key,
            target.id,
        )
        await db.execute(
            "insert into imported_channels select server_id, $2, id, private, $3 from channels where id = $1",
            target.id,
            key,
            [*target.known_member_keys, *target.new_member_keys],
        )


def _mark_past_imports(mark: str, sees_agents: str) -> str:
    """SQL for the latest message before the first unread one that this transaction didn't write."""
    traffic = f"from unnest({rules.traffic_seen(sees_agents)}) traffic"
    in_list = "from messages where list_id = feed_id and agent_traffic = traffic"
    return f"""(
        select max((select max(id) {in_list} and id < first_unread)) {traffic}, (
            select coalesce(min((
                select id {in_list} and id > coalesce({mark}, 0) and not xmin = pg_current_xact_id()::xid
                order by id limit 1
            )), {MAX_ID}) {traffic}
        ) unread(first_unread)
    )"""


_MARK_READ = f"""
    with moved as materialized (
        select feed_id, account_ids, {_mark_past_imports("last_read_id", "false")} as plain,
            {_mark_past_imports("greatest(last_read_id, joined_after_id)", "true")} as with_agents
        from (
            select feed_id, last_read_id, joined_after_id, array_agg(account_id) as account_ids
            from reads where feed_id = any($2) group by 1, 2, 3
        ) alike
    )
    update reads r set joined_after_id = greatest(joined_after_id, with_agents), last_read_id = greatest(
        last_read_id, case when {rules.sees_agents_in("$1", "r.account_id")} then with_agents else plain end
    )
    from moved, unnest(account_ids) account where (r.feed_id, r.account_id) = (moved.feed_id, account)
"""


async def mark_read(db: DbConnection, server_id: int, list_ids: list[int]) -> None:
    """Move marks past what this transaction has added to these lists, but never past an unread message of Hearth's."""
    await db.execute(_MARK_READ, server_id, list_ids)
