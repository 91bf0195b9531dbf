"""Whoever calls Hearth: a visitor, a person in one browser, an agent with one token, or the operator."""

import logging
from urllib.parse import urlencode

import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.trio.client import connect

from testbed.launcher import PATIENCE
from testbed.things import Route, Thing, each, only, read
from tests.harness.sockets import Socket

# The library logs a traceback whenever a test hangs up without a closing handshake.
_QUIET = logging.Logger("sockets", logging.CRITICAL)


class Markers:
    """Causes marker events, which only one account gets and which change nothing: it blocks and unblocks a stranger."""

    def __init__(self, caller):
        self.caller = caller
        self.sent = 0

    async def send(self):
        route = Route("/blocks") / await self.caller.world.stranger(self.caller.account.kind)
        await self.caller.put(route)
        await self.caller.delete(route)
        self.sent += 1

    def made(self, event):
        return event.type.startswith("block.") and event.account.id in self.caller.world.hearth.strangers.values()


class Caller:
    """Each verb asserts its `status` (by default, any success) and returns the answer's JSON."""

    def __init__(self, world, headers, account=None, markers=None):
        self.world = world
        self.headers = headers
        self.account = account
        self.markers = markers or Markers(self)
        self.token = None
        self.limited = False
        """Whether its token is, or will be, limited to some servers, in which case its seq may have gaps."""

    @property
    def id(self):
        return self.account.id

    @property
    def name(self):
        return self.account.username

    async def request(self, method, route, headers=None, **options):
        """The bare `httpx.Response`."""
        route = route.route if isinstance(route, Thing) else route
        request = httpx.Request(
            method,
            f"{self.world.hearth.url}/api{route}",
            headers=self.headers | (headers or {}),
            extensions={"timeout": httpx.Timeout(PATIENCE).as_dict()},
            **options,
        )
        response = await self.world.transport.handle_async_request(request)
        await response.aread()
        assert response.status_code != 500, f"{method} {route}: {response.text}"
        return response

    async def call(self, method, route, status=None, **options):
        response = await self.request(method, route, **options)
        as_expected = response.status_code == status if status else response.is_success
        assert as_expected, f"{method} {route}: {response.status_code} {response.text}"
        answer = read(response.content) if response.content else None
        assert response.is_success or (answer.error and answer.code)
        return answer

    async def get(self, route, status=None, **query):
        return await self.call("GET", route, status, params=query or None)

    async def post(self, route, status=None, **body):
        return await self.call("POST", route, status, json=body or None)

    async def put(self, route, status=None, **body):
        return await self.call("PUT", route, status, json=body or None)

    async def patch(self, route, status=None, **body):
        return await self.call("PATCH", route, status, json=body)

    async def delete(self, route, status=None):
        return await self.call("DELETE", route, status)

    async def connect(self, headers=None, through=None, opening=True, **query):
        """Open /ws, directly or `through` a proxy, and read up to `ready`."""
        port = (through or self.world.hearth).port
        connection = await connect(
            f"ws://127.0.0.1:{port}/ws?{urlencode(query)}".rstrip("?"),
            additional_headers=self.headers | (headers or {}),
            proxy=None,
            logger=_QUIET,
            ping_interval=None,
            open_timeout=PATIENCE,
        ).connect(self.world.nursery)
        socket = Socket(self, connection, query.get("since"))
        self.world.sockets.append(socket)
        if opening:
            await socket.read_opening()
        return socket

    async def refused_socket(self, **options):
        """Try to open /ws, and return the HTTP status that refuses it."""
        with pytest.raises(InvalidStatus) as refusal:
            await self.connect(**options)
        return refusal.value.response.status_code

    async def seq(self):
        return int((await self.request("GET", "/servers")).headers["Hearth-Seq"])

    async def other_browser(self):
        return await self.world.sign_in(self.name, markers=self.markers)

    async def new_token(self, name="extra", **limits):
        """The same agent, calling with a new token."""
        token = await self.post("/tokens", 201, name=name, **limits)
        caller = self.world.bearer(token.token, self.account, self.markers)
        caller.token, caller.limited = token, token.serverIds is not None
        return caller

    async def new_server(self, *members, name="Lab"):
        """A server with these members, and with its `code` and its `general` channel attached."""
        server = await self.post("/servers", 201, name=name)
        server.code = (await self.get(server / "invite")).code
        [server.general] = await self.get(server / "channels")
        if self.account.kind == "human" and any(member.account.kind == "agent" for member in members):
            await self.patch(server, allowAgents=True)
        for member in members:
            await member.join(server)
        return server

    async def join(self, server, status=200):
        return await self.post("/servers/join", status, code=server.code)

    async def new_channel(self, server, name="releases"):
        return await self.post(server / "channels", 201, name=name)

    async def new_private_channel(self, server, *members, name="planning"):
        channel = await self.post(server / "channels", 201, name=name, private=True)
        for member in members:
            await self.post(channel / "members", 204, username=member.name)
        return channel

    async def new_role(self, server, name, *permissions, holders=()):
        role = await self.post(server / "roles", 201, name=name, permissions=permissions)
        for holder in holders:
            await self.put(server / "members" / holder / "roles" / role, 204)
        return role

    async def converse(self, other, status=200):
        return await self.post("/conversations", status, username=other.name)

    async def send(self, place, body="hello", status=201, **fields):
        """Send to a channel or a conversation, or reply to a message."""
        return await self.post(feed(place), status, body=body, **fields)

    async def fill(self, place, bodies):
        """Send many messages quickly, and return their ids."""
        socket = await self.connect()
        acks = await socket.send_all(place, bodies)
        await socket.close()
        assert set(each(acks, "status")) == {201}
        return each(acks, "messageId")

    async def page(self, place, status=None, **query):
        return await self.get(feed(place), status, **query)

    async def history(self, place, **query):
        return (await self.page(place, **query)).messages

    async def bodies(self, place, **query):
        return each(await self.history(place, **query), "body")

    async def whole_history(self, place):
        page = await self.page(place, limit=100)
        messages = page.messages
        while page.hasMore:
            page = await self.page(place, before=messages[0].id, limit=100)
            messages = page.messages + messages
        return messages

    async def react(self, message, emoji="👍", status=204):
        return await self.put(message / "reactions" / emoji, status)

    async def listed(self, place):
        """A channel or a conversation, as this caller's list shows it now."""
        route = "/conversations" if "with" in place else f"/servers/{place.serverId}/channels"
        return only(await self.get(route), id=place.id)

    async def unread(self, place):
        return (await self.listed(place)).unread

    async def search(self, text):
        return [found.message.body for found in await self.get("/search", q=text)]

    async def inbox(self):
        return [notification.message.body for notification in (await self.get("/notifications")).notifications]

    async def ids(self, route, **query):
        return each(await self.get(route, **query), "id")


def feed(place):
    return place / ("replies" if "body" in place else "messages")


async def same_refusal(caller, method, hidden, missing, status=404, **options):
    """Assert that a hidden thing's route answers as a missing one's does, byte for byte."""
    first, second = [await caller.request(method, route, **options) for route in (hidden, missing)]
    assert (first.status_code, first.content) == (status, second.content), f"{method} {hidden}"
    assert second.status_code == status
    varying = {"date": "", "x-request-id": ""}
    assert {**first.headers, **varying} == {**second.headers, **varying}


def cookies_of(response):
    """The cookies that an answer sets, by name."""
    return dict(header.partition(";")[0].split("=") for header in response.headers.get_list("Set-Cookie"))
