"""Every route, called by every kind of caller."""

import re
from itertools import count

import pytest

from testbed.things import MISSING_ID
from tests.harness.callers import Caller
from tests.harness.world import PASSWORD, unique

# A moderator holds all four permissions. The last three share an agent in the server: its full token, a read-only
# one, and one limited to another server. `account` is a further member, and `message` is the owner's.
TABLE = """
                                                           visitor operator outsider member moderator owner agent reader limited
GET    /health                                             200 200 200 200 200 200 200 200 200
GET    /about                                              200 200 200 200 200 200 200 200 200
GET    /invites/{code}                                     200 200 200 200 200 200 200 200 200
GET    /openapi.json                                       200 200 200 200 200 200 200 200 200
POST   /auth/signup                                        201 -   -   201 -   -   -   -   -
POST   /auth/signin                                        200 -   -   200 -   -   -   -   -
POST   /auth/password-link                                 404 -   -   404 -   -   -   -   -
POST   /auth/reset-password                                404 -   -   404 -   -   -   -   -
POST   /auth/signout                                       401 401 -   204 -   -   404 403 404
GET    /me                                                 401 401 200 200 200 200 200 200 200
PATCH  /me                                                 401 401 200 200 200 200 200 403 404
PUT    /me/password                                        401 401 -   204 -   -   404 403 404
POST   /me/attach                                          401 401 404 404 -   -   404 403 404
POST   /me/delete                                          401 401 -   204 -   409 404 403 404
GET    /me/sign-ins                                        401 401 200 200 200 200 404 404 404
DELETE /me/sign-ins                                        401 401 204 204 -   -   404 403 404
DELETE /me/sign-ins/{token}                                401 401 404 404 -   -   404 403 404
GET    /servers                                            401 401 200 200 200 200 200 200 200
POST   /servers                                            401 401 201 201 201 201 201 403 404
POST   /servers/join                                       401 401 200 200 200 200 200 403 404
GET    /servers/{server}                                   401 401 404 200 200 200 200 200 404
PATCH  /servers/{server}                                   401 401 404 403 403 200 403 403 404
DELETE /servers/{server}                                   401 401 404 403 403 204 403 403 404
PUT    /servers/{server}/view                              401 401 404 200 200 200 404 403 404
GET    /servers/{server}/invite                            401 401 404 200 200 200 200 200 404
POST   /servers/{server}/invite                            401 401 404 403 403 200 403 403 404
POST   /servers/{server}/leave                             401 401 404 204 204 403 204 403 404
GET    /servers/{server}/members                           401 401 404 200 200 200 200 200 404
DELETE /servers/{server}/members/{account}                 401 401 404 403 204 204 403 403 404
GET    /servers/{server}/bans                              401 401 404 403 200 200 403 403 404
PUT    /servers/{server}/bans/{account}                    401 401 404 403 204 204 403 403 404
DELETE /servers/{server}/bans/{account}                    401 401 404 403 204 204 403 403 404
GET    /servers/{server}/timeouts                          401 401 404 403 200 200 403 403 404
PUT    /servers/{server}/members/{account}/timeout         401 401 404 403 204 204 403 403 404
DELETE /servers/{server}/members/{account}/timeout         401 401 404 403 204 204 403 403 404
GET    /servers/{server}/reports                           401 401 404 403 200 200 403 403 404
GET    /servers/{server}/audit                             401 401 404 403 200 200 403 403 404
GET    /servers/{server}/roles                             401 401 404 200 200 200 200 200 404
POST   /servers/{server}/roles                             401 401 404 403 403 201 403 403 404
PATCH  /servers/{server}/roles/{role}                      401 401 404 403 403 200 403 403 404
DELETE /servers/{server}/roles/{role}                      401 401 404 403 403 204 403 403 404
PUT    /servers/{server}/members/{account}/roles/{role}    401 401 404 403 403 204 403 403 404
DELETE /servers/{server}/members/{account}/roles/{role}    401 401 404 403 403 204 403 403 404
GET    /servers/{server}/channels                          401 401 404 200 200 200 200 200 404
POST   /servers/{server}/channels                          401 401 404 403 201 201 403 403 404
GET    /servers/{server}/messages                          401 401 404 200 200 200 200 200 404
GET    /channels                                           401 401 200 200 200 200 200 200 200
PATCH  /channels/{channel}                                 401 401 404 403 200 200 403 403 404
DELETE /channels/{channel}                                 401 401 404 403 204 204 403 403 404
GET    /channels/{private}/access                          401 401 404 200 200 200 404 404 404
POST   /channels/{private}/members                         401 401 404 403 204 204 404 403 404
DELETE /channels/{private}/members/{account}               401 401 404 403 204 204 404 403 404
PUT    /channels/{private}/roles/{role}                    401 401 404 403 204 204 404 403 404
DELETE /channels/{private}/roles/{role}                    401 401 404 403 204 204 404 403 404
GET    /channels/{channel}/overrides                       401 401 404 200 200 200 200 200 404
PUT    /channels/{channel}/overrides/{role}                401 401 404 403 200 200 403 403 404
GET    /channels/{channel}/messages                        401 401 404 200 200 200 200 200 404
POST   /channels/{channel}/messages                        401 401 404 201 201 201 201 403 404
POST   /channels/{channel}/read                            401 401 404 204 204 204 204 403 404
PUT    /channels/{channel}/mute                            401 401 404 204 204 204 204 403 404
DELETE /channels/{channel}/mute                            401 401 404 204 204 204 204 403 404
GET    /channels/{channel}/pins                            401 401 404 200 200 200 200 200 404
GET    /conversations                                      401 401 200 200 200 200 200 200 200
POST   /conversations                                      401 401 403 200 200 200 403 403 404
GET    /conversations/{conversation}/messages              401 401 404 200 404 200 404 404 404
POST   /conversations/{conversation}/messages              401 401 404 201 404 201 404 403 404
POST   /conversations/{conversation}/read                  401 401 404 204 404 204 404 403 404
GET    /conversations/{conversation}/pins                  401 401 404 200 404 200 404 404 404
GET    /messages/{message}                                 401 401 404 200 200 200 200 200 404
PATCH  /messages/{message}                                 401 401 404 403 403 200 403 403 404
DELETE /messages/{message}                                 401 401 404 403 204 204 403 403 404
GET    /messages/{message}/replies                         401 401 404 200 200 200 200 200 404
POST   /messages/{message}/replies                         401 401 404 201 201 201 201 403 404
PUT    /messages/{message}/reactions/{emoji}               401 401 404 204 204 204 204 403 404
DELETE /messages/{message}/reactions/{emoji}               401 401 404 204 204 204 204 403 404
PUT    /messages/{message}/pin                             401 401 404 403 204 204 403 403 404
DELETE /messages/{message}/pin                             401 401 404 403 204 204 403 403 404
POST   /messages/{message}/reports                         401 401 404 204 204 400 204 403 404
DELETE /messages/{message}/reports                         401 401 404 403 204 204 403 403 404
GET    /messages/{message}/follow                          401 401 404 200 200 200 200 200 404
PUT    /messages/{message}/follow                          401 401 404 204 204 204 204 403 404
DELETE /messages/{message}/follow                          401 401 404 204 204 204 204 403 404
POST   /messages/{message}/read                            401 401 404 204 204 204 204 403 404
GET    /threads                                            401 401 200 200 200 200 200 200 200
GET    /notifications                                      401 401 200 200 200 200 200 200 200
POST   /notifications/read                                 401 401 204 204 204 204 204 403 204
GET    /search                                             401 401 200 200 200 200 200 200 200
GET    /search/words                                       401 401 200 200 200 200 200 200 200
GET    /blocks                                             401 401 200 200 200 200 200 200 200
PUT    /blocks/{account}                                   401 401 204 204 204 204 404 403 404
DELETE /blocks/{account}                                   401 401 204 204 204 204 404 403 404
GET    /servers/{server}/agents                            401 401 404 200 200 200 200 200 404
PUT    /me/commands                                        401 401 404 404 404 404 204 403 404
POST   /messages/{message}/actions/{emoji}                 401 401 404 404 404 404 404 403 404
GET    /channels/{channel}/webhooks                        401 401 404 404 404 404 403 403 404
POST   /channels/{channel}/webhooks                        401 401 404 404 404 404 403 403 404
DELETE /webhooks/{webhook}                                 401 401 404 404 404 204 404 403 404
GET    /tokens                                             401 401 404 404 404 404 200 200 200
POST   /tokens                                             401 401 404 404 404 404 201 403 403
PATCH  /tokens/{token}                                     401 401 404 404 404 404 200 403 403
DELETE /tokens/{token}                                     401 401 404 404 404 404 204 403 403
POST   /agents                                             401 201 401 401 401 401 401 401 401
POST   /agents/{agent}/tokens                              401 201 401 401 401 401 401 401 401
GET    /agents/{agent}/tokens                              401 200 401 401 401 401 401 401 401
DELETE /agents/{agent}/tokens/{token}                      401 204 401 401 401 401 401 401 401
GET    /operator/overview                                  401 200 401 401 401 401 401 401 401
GET    /operator/connections                               401 200 401 401 401 401 401 401 401
DELETE /operator/connections/{account}                     401 404 401 401 401 401 401 401 401
GET    /operator/disconnects                               401 200 401 401 401 401 401 401 401
GET    /operator/offline-agents                            401 200 401 401 401 401 401 401 401
GET    /operator/accounts                                  401 200 401 401 401 401 401 401 401
GET    /operator/accounts/{account}                        401 200 401 401 401 401 401 401 401
PUT    /operator/accounts/{account}/suspension             401 204 401 401 401 401 401 401 401
DELETE /operator/accounts/{account}/suspension             401 204 401 401 401 401 401 401 401
POST   /operator/accounts/{account}/password-link          401 201 401 401 401 401 401 401 401
"""  # noqa: E501
KINDS, *_ROWS = map(str.split, TABLE.strip().splitlines())
ROUTES = {f"{method} {path}": dict(zip(KINDS, statuses, strict=True)) for method, path, *statuses in _ROWS}
CHANGES_THE_CAST = {
    "POST /auth/signup",
    "POST /auth/signin",
    "POST /auth/signout",
    "POST /me/delete",
    "POST /servers/join",
    "PUT /operator/accounts/{account}/suspension",
}
MAY_BE_HIDDEN = ("server", "channel", "private", "conversation", "message", "token", "webhook")
SCENES_PER_CAST = 30  # Each makes a few servers, and an account may own only 100.
_cast, _scenes = {}, count()


class Scene:
    def __init__(self, callers):
        self.callers = callers
        self.owner, self.member, self.moderator = callers["owner"], callers["member"], callers["moderator"]
        self.account, self.agent = callers["account"], callers["agent"]

    @classmethod
    async def cast(cls, world, fresh):
        """Sign-ups are slow, so the routes share their accounts unless they need `fresh` ones."""
        if next(_scenes) % SCENES_PER_CAST == 0:
            _cast.clear()
        accounts = {} if fresh else _cast
        if not accounts:
            made = {name: await world.person(name) for name in ("outsider", "member", "moderator", "owner", "account")}
            agent = made["agent"] = await world.agent()
            made["reader"] = await agent.new_token(scope="read")
            made["limited"] = await agent.new_token(serverIds=[(await agent.new_server()).id])
            accounts |= {name: (caller.headers, caller.account) for name, caller in made.items()}
        callers = {name: Caller(world, *identity) for name, identity in accounts.items()}
        return cls(callers | {"visitor": world.visitor, "operator": world.operator})

    async def set_up(self, path):
        """Make a new server, and the things that `path` names. Returns their ids."""
        self.server = await self.owner.new_server(self.member, self.moderator, self.account, self.agent)
        permissions = "manageChannels", "deleteMessages", "removeMembers", "banMembers"
        await self.owner.new_role(self.server, "Moderator", *permissions, holders=[self.moderator])
        makers = {
            "role": lambda: self.owner.new_role(self.server, "Crew"),
            "channel": lambda: self.owner.new_channel(self.server),
            "private": lambda: self.owner.new_private_channel(self.server, self.member, self.moderator, self.account),
            "message": lambda: self.owner.send(self.server.general),
            "conversation": self._conversation,
            "token": lambda: self.agent.post("/tokens", name="spare"),
            "webhook": self._webhook,
        }
        ids = {name: (await make()).id for name, make in makers.items() if f"{{{name}}}" in path}
        ids["code"] = self.server.code
        return ids | {"server": self.server.id, "account": self.account.id, "agent": self.agent.id, "emoji": "👍"}

    async def _webhook(self):
        """Only the owner shows agents."""
        await self.owner.put(self.server / "view", showAgents=True)
        return await self.owner.post(self.server.general / "webhooks", name="CI")

    async def _conversation(self):
        await self.member.converse(self.owner)
        return await self.owner.converse(self.member)

    def input(self, method, path):
        """One valid input for every route, since each ignores the fields that are not its own."""
        if method == "GET":
            return {"params": {"q": "hello"}}
        username = unique("new") if path in ("/auth/signup", "/agents") else self.account.name
        texts = {"username": username, "name": "fresh", "body": "hello", "code": self.server.code, "send": "deny"}
        passwords = dict.fromkeys(["password", "currentPassword", "newPassword", "secret"], PASSWORD)
        others = {"showAgents": True, "scope": "read", "displayName": "Fresh", "reason": "why", "seconds": 60}
        return {"json": texts | passwords | others | {"commands": []}}


@pytest.mark.parametrize("route", ROUTES)
async def test_every_kind_of_caller(world, route):
    method, path = route.split()
    scene = await Scene.cast(world, fresh=route in CHANGES_THE_CAST)
    expected = {kind: int(status) for kind, status in ROUTES[route].items() if status != "-"}
    # These routes remove something, so the scene must be set up again for the next caller.
    uses_up = method == "DELETE" or route == "POST /servers/{server}/channels"
    ids, answered = None, {}
    for kind in sorted(expected, key=expected.get, reverse=True):
        ids = ids or await scene.set_up(path)
        caller = scene.callers[kind]
        response = await caller.request(method, path.format(**ids), **scene.input(method, path))
        answered[kind] = response.status_code
        if response.status_code == 404:
            missing = path.format(**ids | dict.fromkeys(MAY_BE_HIDDEN, MISSING_ID))
            assert (await caller.request(method, missing, **scene.input(method, path))).content == response.content
        if response.is_success and uses_up:
            ids = None
    assert answered == expected


async def test_the_table_has_every_route_of_the_openapi_document(world):
    def shape(route):
        return re.sub(r"\{\w+\}", "{}", route.replace(" /api/", " /"))

    paths = (await world.visitor.get("/openapi.json")).paths
    documented = {shape(f"{method.upper()} {path}") for path, methods in paths.items() for method in methods}
    assert documented | {"GET /openapi.json"} == set(map(shape, ROUTES))
