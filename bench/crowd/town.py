"""The community that the loads act in, and their ways of acting together."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Iterable, Sequence
from time import monotonic
from typing import Any

import asyncpg
import orjson

from bench.clients import Http, Refused, Socket, connect
from bench.contenders import Hearth
from hearth.core.access.viewer import digest_of
from testbed.seeding import Plan, Room, User

SIGN_INS = 20

plan = Plan()
EVERYONE = plan.add_users(10_000)
THOUSAND = EVERYONE[:1000]
NEWCOMERS = plan.add_users(500)
HUGE = plan.add_room(EVERYONE, channels=10, messages=1000)
LARGE = plan.add_room(THOUSAND, channels=10, messages=1000)
WITH_ROLE = plan.add_room(EVERYONE[:1001], EVERYONE[1:1001], channels=50)
LEFT = plan.add_room(EVERYONE[:2001], channels=10)
SEARCHED = plan.add_room(plan.add_users(50), messages=250_000)
ELSEWHERE = plan.add_room(_bystanders := plan.add_users(8), _bystanders, messages=1000)


async def seed_extras(dsn: str) -> None:
    """The account that searches is signed in many times."""
    db = await asyncpg.connect(dsn)
    await db.executemany(
        "insert into credentials (account_id, digest) values ($1, $2)",
        [(SEARCHED.members[0].id, digest_of("human", f"searcher{n}")) for n in range(SIGN_INS)],
    )
    await db.close()


class Town:
    def __init__(self, server: Hearth) -> None:
        self.server = server
        self.sockets: list[Socket] = []
        self.statuses: Counter[int] = Counter()

    async def connect(self, users: Sequence[User]) -> list[Socket]:
        sockets = await connect(self.server, users)
        self.sockets += sockets
        return sockets

    async def request(
        self, who: User | str, method: str, path: str, body: object = None, http: Http | None = None
    ) -> Any:
        """Without `http`, it opens a connection of its own, as a browser that has been idle does."""
        client = http or Http(self.server)
        try:
            answer = await client.request(who, method, path, b"" if body is None else orjson.dumps(body))
        except Refused as refused:
            self.statuses[refused.status] += 1
            return None
        finally:
            if not http:
                client.close()
        self.statuses[200] += 1
        return answer

    async def ask(self, socket: Socket, **frame: object) -> None:
        status = await socket.ask(frame)
        self.statuses[200 if status < 300 else status] += 1

    async def announce(self, room: Room) -> int:
        """The id of a new message from the room's owner."""
        path = f"/channels/{room.general}/messages"
        id: int = orjson.loads(await Http(self.server).request(room.members[0], "POST", path, b'{"body":"News."}'))[
            "id"
        ]
        return id

    def summary(self) -> str:
        refused = {status: count for status, count in self.statuses.items() if status != 200}
        return f"refused: {refused or 'none'}; sockets closed: {sum(socket.lost for socket in self.sockets)}"


async def at_once(requests: Iterable[Awaitable[object]]) -> str:
    start = monotonic()
    answers = await asyncio.gather(*requests)
    return f"{len(answers):,} answered in {monotonic() - start:.2f} s"
