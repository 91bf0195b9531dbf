"""Deciding where an export goes: to which server, channels and accounts. Nothing is stored here."""

from collections.abc import Collection
from dataclasses import dataclass, field

from hearth.core import limits
from hearth.core.access.viewer import ACCOUNT, account_from
from hearth.core.servers.channels import GENERAL
from hearth.db.connection import DbConnection
from hearth.importing import naming
from hearth.importing.export import Channel, Export, Person
from hearth.models.errors import Conflict
from hearth.models.shapes import DELETED_USERNAME, Account
from hearth.models.text import MAX_DISPLAY_NAME, MAX_SERVER_NAME

NO_KEY = ""  # Of a `general` that the export doesn't have.


@dataclass
class Target:
    """The channel that one of the export's becomes."""

    id: int
    name: str
    source: Channel
    is_new: bool
    known_member_keys: Collection[str] = ()
    """Those that an earlier run listed. They aren't added again, since the owner may have removed them."""

    @property
    def new_member_keys(self) -> list[str]:
        known = set(self.known_member_keys)
        return [key for key in self.source.member_keys if key not in known]


@dataclass
class Plan:
    export: Export
    owner: Account
    import_id: int
    server_id: int
    server_name: str
    is_top_up: bool
    channels: dict[str, Target] = field(default_factory=dict)
    empty_channels: int = 0
    """How many are left out to keep to the limit."""
    pins: dict[tuple[int, bool], int] = field(default_factory=dict)
    """How many each channel has already, of plain and of agent traffic."""
    accounts: dict[str, Account] = field(default_factory=dict)
    new_people: dict[str, Person] = field(default_factory=dict)

    def channel_keys(self, *, are_new: bool) -> list[str]:
        return [key for key, target in self.channels.items() if target.is_new == are_new]

    def name_of(self, sign: str, key: str) -> str:
        """What a mention says. Someone who never posted has no account, and is named as they were."""
        if sign == "#":
            return self.channels[key].name if key in self.channels else self.export.channels[key].name
        if (account := self.accounts.get(key)) and account.username != DELETED_USERNAME:
            return account.username
        return self.export.people[key].display_name if key in self.export.people else key


async def find_server(db: DbConnection, export: Export, owner: Account, name: str | None) -> Plan:
    """An export tops up a server only if it was made for this owner, or is theirs now."""
    earlier = await db.row(
        """select i.id, s.id as server_id, s.name, a.id as owner_id from imports i
           left join servers s on s.id = i.server_id left join accounts a on a.id = s.owner_id
           where origin = $1 and $2 in (i.owner_id, s.owner_id) order by s.owner_id = $2 desc nulls last limit 1""",
        export.origin,
        owner.id,
    )
    if earlier and earlier["server_id"]:
        owner = account_from(await db.one("select * from accounts where id = $1", earlier["owner_id"]))
        return Plan(export, owner, earlier["id"], earlier["server_id"], earlier["name"], is_top_up=True)
    await limits.SERVERS.enforce(db, owner.id, adding=1)
    await limits.OWNED_SERVERS.enforce(db, owner.id, adding=1)
    import_id, server_id = await _take_ids(db, 2)
    name = name or naming.line(export.name, MAX_SERVER_NAME) or "Imported server"
    return Plan(export, owner, earlier["id"] if earlier else import_id, server_id, name, is_top_up=False)


async def place_channels(db: DbConnection, plan: Plan) -> None:
    """A channel that was deleted here stays deleted, unless it was public and is to be private now."""
    rows = await db.rows("select id, name from channels where server_id = $1", plan.server_id)
    existing: dict[int, str] = dict(map(tuple, rows))
    earlier = {row["key"]: row for row in await db.rows(_EARLIER_CHANNELS, plan.server_id)}
    plan.pins = {(id, is_hidden): count for id, is_hidden, count in await db.rows(_PINS, list(existing))}
    new = {}
    for key, channel in plan.export.channels.items():
        row = earlier.get(key)
        is_now_private = row and channel.private and not row["private"]
        if row and (name := existing.get(row["channel_id"])):
            if is_now_private:
                remedy = "delete the server" if name == GENERAL else "delete it"
                raise Conflict(f"The channel {name} was imported as public; {remedy}, and import again.")
            plan.channels[key] = Target(row["channel_id"], name, channel, False, row["member_keys"])
        elif not row or is_now_private:
            new[key] = channel
    _keep_to_limit(plan, new, len(existing))

    stand_in = earlier.get(NO_KEY)
    names = naming.name_channels(new, set(existing.values()) - ({GENERAL} if stand_in else set()))
    if not plan.is_top_up and GENERAL not in names.values():
        new[NO_KEY], names[NO_KEY] = Channel(GENERAL), GENERAL
    in_order = sorted(new, key=lambda key: names[key] != GENERAL)
    for key, id in zip(in_order, await _take_ids(db, len(new)), strict=True):
        if stand_in and names[key] == GENERAL:
            plan.channels[key] = Target(stand_in["channel_id"], GENERAL, new[key], is_new=False)
        else:
            plan.channels[key] = Target(id, names[key], new[key], is_new=True)


_EARLIER_CHANNELS = "select * from imported_channels where server_id = $1"
_PINS = """
    select coalesce(channel_id, conversation_id), agent_traffic, count(*) from messages
    where coalesce(channel_id, conversation_id) = any($1) and pin_id is not null group by 1, 2
"""


def _keep_to_limit(plan: Plan, new: dict[str, Channel], existing: int) -> None:
    has_general = any(naming.channel_name(each.name) == GENERAL and not each.private for each in new.values())
    room = limits.CHANNELS.maximum - (existing or not has_general)
    if len(new) > room:
        with_posts = {key for [key] in plan.export.db.execute("select distinct channel from posts")}
        for key in new.keys() - with_posts:
            if naming.channel_name(new[key].name) != GENERAL:
                del new[key]
                plan.empty_channels += 1
    if len(new) > room:
        raise Conflict(
            f"A server can have {limits.CHANNELS.maximum} channels at most; "
            f"take the files of {len(new) - room:,} out of the export."
        )


async def place_people(db: DbConnection, plan: Plan, keys: Collection[str]) -> None:
    """Give these people and the private channels' members accounts. Only an earlier run's accounts are used again."""
    sql = f"select key, {ACCOUNT} from imported_accounts join accounts a on a.id = account_id where import_id = $1"
    plan.accounts = {row["key"]: account_from(row) for row in await db.rows(sql, plan.import_id)}
    listed = {key for target in plan.channels.values() for key in target.new_member_keys}
    people = plan.export.people
    for key in sorted({*keys, *listed} - plan.accounts.keys()):
        person = people.get(key) or Person(key, key)
        if key in keys or not (person.is_bot or person.has_left):
            plan.new_people[key] = person
    usernames = await naming.name_people(db, plan.new_people)
    for (key, person), id in zip(plan.new_people.items(), await _take_ids(db, len(usernames)), strict=True):
        display_name = naming.line(person.display_name, MAX_DISPLAY_NAME)
        plan.accounts[key] = Account(
            id=id, username=usernames[key], kind=naming.kind_of(person), display_name=display_name
        )


async def _take_ids(db: DbConnection, count: int) -> range:
    first = await db.value("select take_ids($1)", count)
    return range(first, first + count)
