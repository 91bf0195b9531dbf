"""Fills a peer's database from the same plan as Hearth's."""

from hashlib import sha256
from pathlib import Path

import asyncpg

from testbed import text
from testbed.seeding import Plan

PEERS = Path(__file__).parent / "peers"


async def seed_peer(dsn: str, plan: Plan) -> None:
    db = await asyncpg.connect(dsn)
    await db.execute((PEERS / "schema.sql").read_text())
    tables: dict[str, list[tuple[object, ...]]] = {
        "users": [(user.id, user.name) for user in plan.users],
        "sessions": [(sha256(user.secret.encode()).digest(), user.id) for user in plan.users],
        "members": [(room.general, user.id) for room in plan.rooms for user in room.members],
    }
    for table, records in tables.items():
        await db.copy_records_to_table(table, records=records)
    for room in plan.rooms:
        bodies = text.bodies(room.messages, seed=0)
        records = [(room.general, room.members[n % len(room.members)].id, body) for n, body in enumerate(bodies)]
        if records:
            await db.copy_records_to_table("messages", columns=["channel_id", "author_id", "content"], records=records)
    await db.execute("vacuum analyze")
    await db.close()
