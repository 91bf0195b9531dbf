"""Sets up browser tests through the API. It is synchronous, because the tests use Playwright's synchronous API."""

import httpx

from testbed.launcher import OPERATOR_KEY, PATIENCE
from testbed.things import Thing, only, read
from tests.harness.callers import feed
from tests.harness.world import PASSWORD, unique


class Person:
    """An account calling the API: a person with one sign-in, or an agent with one token."""

    def __init__(self, town, headers, account=None):
        self.town = town
        self.headers = headers
        self.id, self.name = (account.id, account.username) if account else (None, None)

    def request(self, method, route, **options):
        route = route.route if isinstance(route, Thing) else route
        request = httpx.Request(method, f"{self.town.hearth.url}/api{route}", headers=self.headers, **options)
        request.extensions["timeout"] = httpx.Timeout(PATIENCE).as_dict()
        response = self.town.transport.handle_request(request)
        response.read()
        return response

    def call(self, method, route, **options):
        response = self.request(method, route, **options)
        assert response.is_success, f"{method} {route}: {response.status_code} {response.text}"
        return read(response.content) if response.content else None

    def get(self, route, **query):
        return self.call("GET", route, params=query or None)

    def post(self, route, **body):
        return self.call("POST", route, json=body or None)

    def put(self, route, **body):
        return self.call("PUT", route, json=body or None)

    def patch(self, route, **body):
        return self.call("PATCH", route, json=body)

    def delete(self, route):
        return self.call("DELETE", route)

    def new_server(self, *members, name="Lab"):
        """A server with these members, and with its `code` and its `general` channel attached."""
        server = self.post("/servers", name=name)
        server.code = self.get(server / "invite").code
        [server.general] = self.get(server / "channels")
        for member in members:
            member.join(server)
        return server

    def join(self, server):
        return self.post("/servers/join", code=server.code)

    def new_channel(self, server, name="releases"):
        return self.post(server / "channels", name=name)

    def new_private_channel(self, server, *members, name="planning"):
        channel = self.post(server / "channels", name=name, private=True)
        for member in members:
            self.post(channel / "members", username=member.name)
        return channel

    def new_role(self, server, name, *permissions, holders=()):
        role = self.post(server / "roles", name=name, permissions=permissions)
        for holder in holders:
            self.put(server / "members" / holder / "roles" / role)
        return role

    def converse(self, other):
        return self.post("/conversations", username=other.name)

    def send(self, place, body="hello"):
        """Send to a channel or a conversation, or reply to a message."""
        return self.post(feed(place), body=body)

    def fill(self, place, bodies):
        return [self.send(place, body) for body in bodies]

    def bodies(self, place):
        return [message.body for message in self.get(feed(place)).messages]

    def react(self, message, emoji="👍"):
        self.put(message / "reactions" / emoji)

    def unread(self, channel):
        return only(self.get("/channels"), id=channel.id).unread


class Town:
    """Makes the accounts of one Hearth, and opens browsers for them."""

    def __init__(self, hearth, transport, open_screen):
        self.hearth = hearth
        self.transport = transport
        self._open_screen = open_screen

    def person(self, name):
        return self.sign_up(unique(name))

    def sign_up(self, username):
        return self._enter("/auth/signup", username)

    def sign_in(self, username):
        return self._enter("/auth/signin", username)

    def agent(self, name):
        return self.create_agent(unique(name))

    def create_agent(self, username):
        created = Person(self, {"X-Operator-Key": OPERATOR_KEY}).post("/agents", username=username)
        return Person(self, {"Authorization": f"Bearer {created.token}"}, created.agent)

    def open(self, person=None, path="/", through=None, **options):
        """A browser of its own, signed in as `person` if there is one, perhaps `through` a proxy."""
        return self._open_screen((through or self.hearth).url, person, path, **options)

    def _enter(self, route, username):
        response = Person(self, {}).request("POST", route, json={"username": username, "password": PASSWORD})
        assert response.is_success, response.text
        return Person(self, {"Cookie": response.headers["Set-Cookie"].partition(";")[0]}, read(response.content))
