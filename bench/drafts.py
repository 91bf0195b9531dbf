"""How soon a streamed token reaches its watchers, and what streaming costs others: `python -m bench drafts`."""

import asyncio
from functools import partial
from itertools import count
from time import monotonic

import asyncpg
import numpy as np
import orjson
import uvloop

from bench.clients import Http, Socket, connect, mark
from bench.contenders import Node, Postgres
from bench.crowd.bystander import LEGEND, Bystander, Span, compare
from testbed.seeding import Plan, User
from testbed.valkey import Valkey

AGENTS_PER_SERVER = 50
WATCHERS_PER_AGENT = 10
TOKENS_PER_SECOND = 30
TOKENS_PER_ANSWER = 300
REST_SECONDS = 3

plan = Plan()
ELSEWHERE = plan.add_room(_bystanders := plan.add_users(8), _bystanders, messages=1000)
_ROOMS = [
    plan.add_room(plan.add_users(AGENTS_PER_SERVER * (WATCHERS_PER_AGENT + 1), WATCHERS_PER_AGENT + 1), channels=50)
    for _ in range(2)
]


class Stream:
    """One agent's answers in a channel of its own. Each draft ends in the number of its last token."""

    def __init__(self, channel_id: int, agent: Socket, delays: list[float]) -> None:
        self._channel_id, self._agent, self._delays = channel_id, agent, delays
        self._written: list[float] = []
        self._seen: dict[User, int] = {}

    @property
    def missing(self) -> int:
        return sum(len(self._written) - seen for seen in self._seen.values())

    async def add_watcher(self, watcher: Socket) -> None:
        assert await watcher.ask({"type": "watch", "ids": [self._channel_id]}) == 204
        self._seen[watcher.user], watcher.watch = 0, partial(self._see, watcher.user)

    def write_token(self) -> None:
        self._written.append(monotonic())
        text = "token " * (len(self._written) % TOKENS_PER_ANSWER) + mark(len(self._written))
        self._agent.send(orjson.dumps({"type": "draft", "channelId": self._channel_id, "text": text}))

    def _see(self, user: User, marks: list[bytes], _: bytes) -> None:
        if marks:
            now, latest = monotonic(), int(marks[-1][1:])
            self._delays += [now - at for at in self._written[self._seen[user] : latest]]
            self._seen[user] = latest


def time_drafts(postgres: Postgres, seconds: int) -> None:
    print(LEGEND)
    with Valkey() as valkey:
        for name, bus_url in [("One node", ""), ("Agents on one node, watchers on another", valkey.url)]:
            first = Node(postgres, plan, None, bus_url)
            with first.running(), Bystander(first, ELSEWHERE) as bystander:
                if bus_url:
                    with (second := Node(postgres, plan, first, bus_url)).running():
                        outcome, *spans = uvloop.run(_stream(second, first, seconds))
                else:
                    outcome, *spans = uvloop.run(_stream(first, first, seconds))
                print(f"\n{name}: {outcome}")
                compare(bystander.stop(), *spans)


async def _open(of_agents: Node, of_people: Node, delays: list[float]) -> list[Stream]:
    streams, http = [], Http(of_people)
    for room in _ROOMS:
        people = [user for user in room.members if user.kind == "human"]
        for person in people:
            await http.request(person, "PUT", f"/servers/{room.id}/view", b'{"showAgents":true}')
        agents = await connect(of_agents, [user for user in room.members if user.kind == "agent"])
        its_streams = [Stream(id, agent, delays) for id, agent in zip(room.channel_ids, agents, strict=True)]
        for n, watcher in enumerate(await connect(of_people, people)):
            await its_streams[n % len(agents)].add_watcher(watcher)
        streams += its_streams
    return streams


async def _stream(of_agents: Node, of_people: Node, seconds: int) -> tuple[str, Span, Span]:
    delays: list[float] = []
    streams, db = await _open(of_agents, of_people, delays), await asyncpg.connect(of_people.dsn)
    rest = monotonic()
    await asyncio.sleep(REST_SECONDS)
    start, position = monotonic(), await db.fetchval("select head from log_head")
    for n in count():
        if (due := start + n / (len(streams) * TOKENS_PER_SECOND)) > start + seconds:
            break
        if due > monotonic() + 0.001:
            await asyncio.sleep(due - monotonic())
        streams[n % len(streams)].write_token()
    end = monotonic()
    await asyncio.sleep(1)
    sql = "select count(*) from log where position > $1 and home_id is distinct from $2"
    logged = await db.fetchval(sql, position, ELSEWHERE.id)
    await db.close()
    median, p99, worst = 1000 * np.percentile(delays, [50, 99, 100])
    outcome = (
        f"{len(streams)} agents, {len(delays):,} tokens seen, {sum(each.missing for each in streams)} missed; "
        f"median {median:.0f} ms, p99 {p99:.0f}, worst {worst:.0f}; {logged} entries in the log"
    )
    return outcome, (rest, start), (start, end)
