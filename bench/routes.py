"""Times every route, one request at a time, for several people in services of several shapes."""

import random
import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from functools import partial
from math import nan
from time import perf_counter
from typing import Any
from urllib.parse import quote

import numpy as np
import orjson
import uvloop

from bench import busy
from bench.clients import Http, connect
from bench.contenders import OPERATOR_KEY, Hearth, Postgres
from hearth.api.routes import ROUTES
from hearth.core.accounts.attempts import RENAMINGS
from testbed import text
from testbed.seeding import PASSWORD, Room, User

ROUNDS, WARM_UP_ROUNDS = 40, 3
OPERATOR = f"X-Operator-Key: {OPERATOR_KEY}"
NOBODY = "Accept: application/json"  # Signing in would end the sign-in of a cookie that came with it.
SEARCHES = {"rare": text.RARE_WORD, "common": text.COMMON_WORD, "rare pair": text.RARE_PAIR, "common pair": "th"}


class Tour:
    """One round uses every route as the owner of a server, and leaves things much as it found them."""

    def __init__(self, server: Hearth, room: Room) -> None:
        self.times: dict[str, list[float]] = defaultdict(list)
        self._http = Http(server)
        self._server = server
        self._room = room
        self._random = random.Random(room.id)

    async def call(self, route: str, *ids: object, by: User | str | None = None, note: str = "", **body: Any) -> Any:
        method, template = route.split()
        path = template.format(*(quote(str(id)) for id in ids))
        payload = orjson.dumps(body) if method != "GET" else b""
        start = perf_counter()
        answer = await self._http.request(by or self._room.members[0], method, path, payload)
        self.times[f"{route} {note}".strip()].append(perf_counter() - start)
        return orjson.loads(answer) if answer else None

    async def round(self, n: int) -> None:
        guest = self._room.members[-1 - n]
        await self._reading()
        await self._finding_words()
        await self._talking(guest)
        await self._following(guest)
        await self._moderating(guest)
        if n >= WARM_UP_ROUNDS + ROUNDS - RENAMINGS.maximum:
            await self.call("PATCH /me", displayName=f"Owner {n}")
        await self._managing(guest)
        await self._accounts(f"new{self._room.id}_{n}")
        await self._operating(guest)

    async def _reading(self) -> None:
        call, server, general = self.call, self._room.id, self._room.general
        for route in ("health", "about", "me", "servers", "channels", "conversations", "blocks", "notifications"):
            await call(f"GET /{route}")
        for part in (
            "",
            "/invite",
            "/channels",
            "/roles",
            "/bans",
            "/members",
            "/members?limit=100&q=user",
            "/members?limit=100&search=er12",
            "/messages",
        ):
            await call(f"GET /servers/{{}}{part}", server)
        page = await call("GET /channels/{}/messages", general)
        await call("GET /channels/{}/messages?after={}", general, page["firstUnreadId"] or 0)
        for note, q in SEARCHES.items():
            assert await call("GET /search?q={}", q, note=note)

    async def _finding_words(self) -> None:
        """Every round draws new searches, so that neither a cache nor tuning can help."""
        rng, room = self._random, self._room
        words = partial(text.words, rng)
        author, channel = rng.choice(room.members).name, f"topic-{rng.randrange(1, room.channels)}"
        day = datetime.now(UTC).date() - timedelta(rng.randrange(10))
        searches = {
            "a common word": words(1, range(100)),
            "a rare word": words(1, range(10_000, 30_000)),
            "an absent word": [*words(1, range(10)), words(1, range(100))[0] + "q"],
            "two common words": words(2, range(20, 500)),
            "three common words": words(3, range(10, 200)),
            "six common words": words(6, range(50)),
            "short prefixes": [word[: rng.randint(1, 2)] for word in words(rng.randint(1, 3), range(30_000))],
            "Chinese": [text.chinese(rng)],
            "a filter alone": [rng.choice([f"from:{author}", f"in:{channel}", f"before:{day}", f"after:{day}"])],
            "filters and a word": [f"from:{author}", f"in:{channel}", *words(1, range(100))],
        }
        for note, parts in searches.items():
            page = await self.call("GET /search/words?q={}", " ".join(parts), note=note)
            if page["hasMore"]:
                await self.call(
                    "GET /search/words?q={}&before={}", " ".join(parts), page["results"][-1]["message"]["id"]
                )

    async def _following(self, guest: User) -> None:
        call, channel = self.call, self._room.general
        threads = (await call("GET /threads"))["threads"]
        await call("GET /threads?before={}", threads[-1]["latestId"])
        parent = self._random.choice(threads)["message"]["id"]
        await call("GET /messages/{}/follow", parent)
        await call("POST /messages/{}/read", parent)
        for method in ("DELETE", "PUT"):
            await call(f"{method} /messages/{{}}/follow", parent)
        for method in ("PUT", "DELETE"):
            await call(f"{method} /channels/{{}}/mute", channel, by=guest)
        await call("PATCH /channels/{}", channel, note="topic", topic=f"Welcome, {guest.name}")

    async def _moderating(self, guest: User) -> None:
        """The guest reports, since an account may do so only a few times an hour."""
        call, server, channel = self.call, self._room.id, self._room.general
        message = (await call("POST /channels/{}/messages", self._room.channel_ids[-1], body="The rules"))["id"]
        await call("PUT /messages/{}/pin", message)
        await call("GET /channels/{}/pins", channel)
        await call("DELETE /messages/{}/pin", message)
        await call("POST /messages/{}/reports", message, by=guest, reason="Rude")
        await call("PUT /servers/{}/members/{}/timeout", server, guest.id, seconds=60, reason="Calm down")
        for part in ("reports", "timeouts", "audit"):
            await call(f"GET /servers/{{}}/{part}", server)
        await call("DELETE /servers/{}/members/{}/timeout", server, guest.id)
        await call("DELETE /messages/{}/reports", message)

    async def _talking(self, guest: User) -> None:
        call, owner, channel = self.call, self._room.members[0], self._room.channel_ids[-1]
        message = (await call("POST /channels/{}/messages", channel, by=guest, body=f"Hello @{owner.name}"))["id"]
        reply = (await call("POST /messages/{}/replies", message, body="Hello yourself"))["id"]
        await call("PATCH /messages/{}", reply, body="Hello again")
        await call("PUT /messages/{}/reactions/{}", message, "👍")
        await call("GET /messages/{}", message)
        await call("GET /messages/{}/replies", message)
        await call("DELETE /messages/{}/reactions/{}", message, "👍")
        await call("POST /channels/{}/read", channel)
        await call("POST /notifications/read")
        await call("DELETE /messages/{}", reply)
        conversation = (await call("POST /conversations", username=guest.name))["id"]
        await call("POST /conversations/{}/messages", conversation, by=guest, body="Just between us")
        await call("GET /conversations/{}/messages", conversation)
        await call("GET /conversations/{}/pins", conversation)
        await call("POST /conversations/{}/read", conversation)
        await call("PUT /blocks/{}", guest.id)
        await call("DELETE /blocks/{}", guest.id)

    async def _managing(self, guest: User) -> None:
        call, server = self.call, self._room.id
        role = (await call("POST /servers/{}/roles", server, name="Helper"))["id"]
        await call("PUT /servers/{}/members/{}/roles/{}", server, guest.id, role)
        await call("PATCH /servers/{}/roles/{}", server, role, permissions=["deleteMessages"])
        public = (await call("POST /servers/{}/channels", server, name="new"))["id"]
        await call("PATCH /channels/{}", public, name="newer")
        await call("PUT /channels/{}/overrides/{}", public, "everyone", send="deny")
        await call("GET /channels/{}/overrides", public)
        private = (await call("POST /servers/{}/channels", server, name="ours", private=True))["id"]
        await call("POST /channels/{}/members", private, username=guest.name)
        await call("GET /channels/{}/access", private)
        await call("DELETE /channels/{}/members/{}", private, guest.id)
        await call("PUT /channels/{}/roles/{}", private, role)
        await call("DELETE /channels/{}/roles/{}", private, role)
        await call("DELETE /servers/{}/members/{}/roles/{}", server, guest.id, role)
        await call("DELETE /servers/{}/roles/{}", server, role)
        for channel in (public, private):
            await call("DELETE /channels/{}", channel)
        await call("PATCH /servers/{}", server, name=f"Renamed for {guest.name}")
        code = (await call("POST /servers/{}/invite", server))["code"]
        for show in (True, False):
            await call("PUT /servers/{}/view", server, by=guest, showAgents=show)
        await call("PUT /servers/{}/bans/{}", server, guest.id, reason="Spam")
        await call("PUT /servers/{}/bans/{}", server, guest.id, note="and delete", former=True, deleteSeconds=60)
        await call("DELETE /servers/{}/bans/{}", server, guest.id)
        await call("POST /servers/join", by=guest, code=code)
        await call("DELETE /servers/{}/members/{}", server, guest.id)
        await call("POST /servers/join", by=guest, code=code)
        await call("POST /servers/{}/leave", server, by=guest)
        await call("POST /servers/join", by=guest, code=code)
        await call("DELETE /servers/{}", (await call("POST /servers", by=guest, name="Brief"))["id"], by=guest)

    async def _working(self, agent: str) -> None:
        call = partial(self.call, by=agent)
        server = (await call("POST /servers", name="Hive"))["id"]
        [general] = await call("GET /servers/{}/channels", server, note="of an agent")
        await call("PUT /me/commands", commands=[{"name": "ask"}])
        await call("GET /servers/{}/agents", server)
        asking = {"body": "Shall I?", "actions": [{"id": "yes", "label": "Yes"}]}
        message = await call("POST /channels/{}/messages", general["id"], note="with a button", **asking)
        await call("POST /messages/{}/actions/{}", message["id"], "yes")
        webhook = await call("POST /channels/{}/webhooks", general["id"], name="Builds")
        await call("GET /channels/{}/webhooks", general["id"])
        await call("POST /hooks/{}", webhook["url"].rpartition("/")[2], content="The build passed.")
        await call("DELETE /webhooks/{}", webhook["id"])

    async def _accounts(self, name: str) -> None:
        call = self.call
        created = await call("POST /agents", by=OPERATOR, username=name)
        agent = f"Authorization: Bearer {created['token']}"
        await call("POST /agents/{}/tokens", created["agent"]["id"], by=OPERATOR)
        token = (await call("POST /tokens", by=agent, name="ci"))["id"]
        await call("PATCH /tokens/{}", token, by=agent, scope="read")
        await call("GET /tokens", by=agent)
        await self._working(agent)
        await call("DELETE /tokens/{}", token, by=agent)
        await call("POST /auth/signup", by=NOBODY, username=name, password=PASSWORD)
        await call("POST /auth/signout", by=self._cookie())
        await call("POST /auth/signin", by=NOBODY, username=name, password=PASSWORD)
        person = self._cookie()
        await call("PUT /me/password", by=person, currentPassword=PASSWORD, newPassword=PASSWORD)
        await call("POST /me/delete", by=person, password=PASSWORD)

    async def _operating(self, guest: User) -> None:
        call = partial(self.call, by=OPERATOR)
        await connect(self._server, [guest])
        for route in ("overview", "disconnects?cause=suspended", "offline-agents", "accounts?q=user"):
            await call(f"GET /operator/{route}")
        await call("GET /operator/accounts/{}", guest.id)
        listed = await call("GET /operator/connections?q={}", guest.name)
        await call("DELETE /operator/connections/{}", listed["connections"][0]["id"])
        await call("PUT /operator/accounts/{}/suspension", guest.id)
        await call("DELETE /operator/accounts/{}/suspension", guest.id)

    def _cookie(self) -> str:
        return "Cookie: " + re.findall(r"hearth_session=[^;]+", self._http.head.decode())[0]

    async def run(self) -> dict[str, float]:
        """Each route's p95, in milliseconds."""
        for n in range(WARM_UP_ROUNDS + ROUNDS):
            if n == WARM_UP_ROUNDS:
                self.times.clear()
            await self.round(n)
        return {route: float(np.percentile(times, 95)) * 1000 for route, times in self.times.items()}


def time_routes(postgres: Postgres, messages: int) -> None:
    columns = {}
    services = {"small": busy.small(), "busy": busy.busy(messages), "one server": busy.one_server(messages)}
    for name, service in services.items():
        start = perf_counter()
        server = Hearth(postgres, service.plan, name.replace(" ", "_"))
        print(f"Seeded and indexed the {name} service in {perf_counter() - start:.0f} s.", flush=True)
        with server.running():
            for who, room in service.rooms.items():
                columns[f"{name}: {who}"] = uvloop.run(Tour(server, room).run())
    print_table(columns)


def print_table(columns: dict[str, dict[str, float]]) -> None:
    timed = next(iter(columns.values()))
    print(f"\n| p95 in ms | {' | '.join(columns)} |\n|---|{'---:|' * len(columns)}")
    for route in timed:
        print(f"| `{route}` | {' | '.join(f'{column.get(route, nan):.1f}' for column in columns.values())} |")
    every = {f"{r.method} {re.sub('<[^>]+>', '{}', r.path)}" for routes in ROUTES.values() for r in routes}
    if missed := every - {" ".join(route.partition("?")[0].split()[:2]) for route in timed}:
        print("Not timed:", ", ".join(sorted(missed)))
