"""Fills a database directly, which is far quicker than going through the API."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

import asyncpg

from hearth.core.access.audience import view_stream
from hearth.core.access.viewer import digest_of
from hearth.core.accounts.passwords import HASHER
from hearth.core.search import segments
from hearth.core.search.chunks import CHUNK_BYTES, MIN_BYTES, indexed_until
from hearth.models.shapes import Kind
from testbed import text

PASSWORD = "a-benchmark-password"
IDS_PER_ROOM = 100
ROWS_PER_COPY = 100_000


@dataclass(frozen=True)
class User:
    id: int
    kind: Kind = "human"

    @property
    def name(self) -> str:
        return f"user{self.id}"

    @property
    def secret(self) -> str:
        return f"token{self.id}"


@dataclass
class Room:
    """A server in Hearth, or a channel in a peer. The first member owns it; `moderators` have no sending limit."""

    id: int
    members: Sequence[User]
    moderators: Sequence[User] = ()
    channels: int = 1
    messages: int = 0
    """How many messages it holds. They are spread over the channels, and everyone has read them."""
    unread: int = 0
    """The first `unread` messages all go to `general`, where the owner then has read nothing."""
    threads: int = 0
    """This many of its messages have three replies. The owner wrote the first, and hasn't read the others."""
    moderated: int = 0
    """It has this many reports and entries in its audit log, and a tenth as many pins and timeouts."""

    @property
    def general(self) -> int:
        return self.id + 2

    @property
    def channel_ids(self) -> range:
        return range(self.general, self.general + self.channels)


@dataclass
class Plan:
    users: list[User] = field(default_factory=list)
    rooms: list[Room] = field(default_factory=list)
    blocks: list[tuple[User, User]] = field(default_factory=list)

    def add_users(self, number: int, agent_every: int = 0) -> list[User]:
        first = len(self.users) + 1
        kinds: list[Kind] = ["agent" if agent_every and n % agent_every == 1 else "human" for n in range(number)]
        self.users += [User(first + n, kind) for n, kind in enumerate(kinds)]
        return self.users[first - 1 :]

    def add_room(self, members: Sequence[User], moderators: Sequence[User] = (), **sizes: int) -> Room:
        self.rooms.append(Room(1_000_000 + IDS_PER_ROOM * len(self.rooms), members, moderators, **sizes))
        return self.rooms[-1]


async def seed_hearth(dsn: str, plan: Plan) -> None:
    """The database must have been migrated, and be empty."""
    db = await asyncpg.connect(dsn)

    async def copy(table: str, columns: str, records: Sequence[tuple[object, ...]]) -> None:
        await db.copy_records_to_table(table, columns=columns.split(), records=records)

    users, rooms, password_hash = plan.users, plan.rooms, HASHER.hash(PASSWORD)
    joined = [(room, user) for room in rooms for user in room.members]
    moderators = {(room.id, user) for room in rooms for user in room.moderators}
    await copy("accounts", "id kind username password_hash", [(u.id, u.kind, u.name, password_hash) for u in users])
    await copy(
        "credentials",
        "id account_id digest name",
        [(u.id, u.id, digest_of(u.kind, u.secret), "initial" if u.kind == "agent" else None) for u in users],
    )
    await copy("versions", "lock version", [(-u.id, 1) for u in users] + [(r.id, 1) for r in rooms])
    await copy("blocks", "blocker_id blocked_id", [(blocker.id, blocked.id) for blocker, blocked in plan.blocks])
    await copy(
        "servers",
        "id name owner_id agent_only allow_agents invite_code",
        [(r.id, f"Server {n}", r.members[0].id, False, True, f"code{r.id}") for n, r in enumerate(rooms)],
    )
    await copy(
        "roles",
        "id server_id name permissions",
        [(r.id + 1, r.id, "Moderator", ["deleteMessages"]) for r in rooms],
    )
    await copy(
        "channels",
        "id server_id name private",
        [(id, r.id, f"topic-{n}" if n else "general", False) for r in rooms for n, id in enumerate(r.channel_ids)],
    )
    await copy(
        "members",
        "account_id server_id joined kind name_key sees_agents role_ids",
        [
            (u.id, r.id, r.id, u.kind, u.name, u.kind == "agent", [r.id + 1] if (r.id, u) in moderators else [])
            for r, u in joined
        ],
    )
    await copy(
        "subscriptions",
        "account_id stream from_position from_count",
        [(u.id, stream, 0, 0) for r, u in joined for stream in (r.id, view_stream(r.id, u.kind == "agent"))],
    )
    await _seed_messages(db, rooms)
    for room in rooms:
        if room.threads:
            await _seed_threads(db, room)
        if room.moderated:
            await _seed_moderation(db, room)
    await db.execute("vacuum analyze")
    await db.close()


async def _seed_messages(db: "asyncpg.Connection[asyncpg.Record]", rooms: list[Room]) -> None:
    """Rooms take turns, as they would have in life, so that no room's rows lie together."""
    total = sum(room.messages for room in rooms)
    ids = count(int(time.time() - total) * 1_000_000, 1_000_000)
    rounds = total // ROWS_PER_COPY + 1
    columns = ["id", "server_id", "channel_id", "author_id", "agent_traffic", "body"]
    for round in range(rounds):
        turns = sorted(
            (n / room.messages, index, n)
            for index, room in enumerate(rooms)
            for n in range(room.messages * round // rounds, room.messages * (round + 1) // rounds)
        )
        records = []
        for (_, index, n), body in zip(turns, text.bodies(len(turns), seed=round), strict=True):
            room = rooms[index]
            author = room.members[1 + n * 7919 % (len(room.members) - 1)]  # Anyone but the owner.
            planted = f"{body} {text.RARE_WORD} {text.RARE_PAIR}" if n == 1 else body
            channel_id = room.general if room.unread > n else room.general + n % room.channels
            records.append((next(ids), room.id, channel_id, author.id, author.kind == "agent", planted))
        await db.copy_records_to_table("messages", columns=columns, records=records)
    await db.execute(
        """insert into reads (feed_id, account_id, last_read_id)
           select c.id, m.account_id, (select max(id) from messages where list_id = c.id and not agent_traffic)
           from channels c join members m using (server_id) join servers s on s.id = server_id
           where not (m.account_id = s.owner_id and c.id = any($1))""",
        [room.general for room in rooms if room.unread],
    )


async def _seed_threads(db: "asyncpg.Connection[asyncpg.Record]", room: Room) -> None:
    """Messages' ids are a second apart, which leaves room for replies."""
    ids = await db.fetchval("select array_agg(id order by id) from messages where home_id = $1", room.id)
    parent_ids, owner = ids[:: len(ids) // room.threads][: room.threads], room.members[0]
    await db.execute(
        """with parents as (
               update messages set replies = 3, plain_replies = case when agent_traffic then 0 else 3 end
               where id = any($1) returning *
           )
           insert into messages (id, server_id, channel_id, parent_id, author_id, agent_traffic, body)
           select id + n, server_id, channel_id, id, case n when 1 then $2 else author_id end, agent_traffic, 'A reply'
           from parents, generate_series(1, 3) n""",
        parent_ids,
        owner.id,
    )
    await db.execute(
        "select follow_past_threads(array(select id from messages where home_id = $1 and replies > 0))", room.id
    )
    sql = "update reads set last_read_id = feed_id + 1 where feed_id = any($1) and account_id = $2"
    await db.execute(sql, parent_ids, owner.id)


async def _seed_moderation(db: "asyncpg.Connection[asyncpg.Record]", room: Room) -> None:
    """The owner filed the reports, a day ago, and pinned the oldest messages of `general`."""
    await db.execute(
        """with oldest as (select * from messages where home_id = $1 order by id limit $3),
           reported as (
               insert into reports (message_id, reporter_id, id, at, server_id, channel_id, agent_traffic, reason)
               select id, $2, id, now() - interval '1 day', $1, channel_id, agent_traffic, 'Spam' from oldest
           ),
           audited as (
               insert into audit (server_id, id, actor_id, action, reason, account_id, changes, agent_traffic)
               select $1, id, $2, 'member.removed', 'Spam', author_id, '{}', agent_traffic from oldest
           ),
           timed_out as (
               insert into timeouts select $1, unnest($5::bigint[]), now() + interval '1 day', 'Spam'
           )
           update messages set pin_id = id
           where id = any(array(select id from messages where list_id = $4 order by id limit $3 / 10))""",
        room.id,
        room.members[0].id,
        room.moderated,
        room.general,
        [user.id for user in room.members[len(room.members) // 10 :][: room.moderated // 10]],
    )


async def wait_for_search_index(dsn: str) -> None:
    """Return once a running Hearth has indexed the seeded messages in the background."""
    db = await asyncpg.connect(dsn)
    behind = f"""select exists(select from servers s where {CHUNK_BYTES // MIN_BYTES} < (
        select count(*) from messages where home_id = s.id and id > {indexed_until("s.id")}
    )) or exists(select from search_chunks where signature is null)
    or exists(select from servers s, messages m where home_id = s.id and m.id > {segments.indexed_until("s.id")})"""
    while await db.fetchval(behind):  # noqa: ASYNC110 - another process does the work
        await asyncio.sleep(1)
    await db.execute("vacuum analyze search_chunks, word_segments, word_blocks")
    await db.close()
