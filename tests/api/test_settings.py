"""Who may sign up, the public address, and the limits by client address."""

from tests.harness.callers import Caller
from tests.harness.world import PASSWORD, open_world, unique


def credentials(**fields):
    return {"username": unique("new"), "password": PASSWORD, **fields}


async def test_sign_up_can_be_by_invitation_or_closed(launch):
    hearth = launch()
    async with open_world(hearth) as world:
        ana = await world.person("ana")
        lab = await ana.new_server()

        hearth.restart(HEARTH_SIGNUP="invite")
        assert (await world.visitor.get("/about")).signup == "invite"
        for fields in (credentials(), credentials(inviteCode="nothing"), credentials(username=ana.name)):
            await world.visitor.post("/auth/signup", 403, **fields)
        invited = await world.sign_up(unique("invited"), inviteCode=f" {lab.code.upper()} ")
        assert await invited.ids("/servers") == [lab.id]

        hearth.restart(HEARTH_SIGNUP="closed")
        assert (await world.visitor.get("/about")).signup == "closed"
        for fields in (credentials(), credentials(inviteCode=lab.code), credentials(password="short")):
            await world.visitor.post("/auth/signup", 403, **fields)
        await world.sign_in(ana.name)
        await world.agent()


async def test_a_public_url_sets_the_allowed_origin_and_secures_the_cookie(launch):
    async with open_world(launch(HEARTH_PUBLIC_URL="https://chat.example/")) as world:
        assert (await world.visitor.get("/about")).publicUrl.rstrip("/") == "https://chat.example"
        ana = await world.person("ana")
        response = await world.visitor.request("POST", "/auth/signin", json=credentials(username=ana.name))
        assert "; secure" in response.headers["Set-Cookie"].lower()
        public = {"Origin": "https://chat.example"}
        await ana.call("POST", "/servers", 201, json={"name": "Lab"}, headers=public)
        await ana.connect(headers=public)
        await ana.call("POST", "/servers", 403, json={"name": "Lab"}, headers={"Origin": "http://chat.example"})


async def attempts_allowed(caller, route, body):
    """Try until the answer is 429, and return how many tries came before it; None if 60 pass."""
    for count in range(60):
        response = await caller.request("POST", route, json=body())
        if response.status_code == 429:
            assert int(response.headers["Retry-After"]) == response.json()["retryAfter"] >= 1
            return count
    return None


def forwarded(caller, address):
    """The caller as a local proxy would forward it. The address goes in a header, and is never connected to."""
    return Caller(caller.world, caller.headers | {"X-Forwarded-For": address})


def wrong_code():
    return {"code": "nothing"}


async def test_guessing_is_limited_by_client_address(world, ana, lab):
    for caller, route, body in [
        (world.visitor, "/auth/signin", lambda: credentials(password="a wrong guess")),
        (world.visitor, "/auth/signup", credentials),
        (ana, "/servers/join", wrong_code),
    ]:
        assert await attempts_allowed(forwarded(caller, "203.0.113.7"), route, body) >= 3, route
        assert await attempts_allowed(forwarded(caller, "198.51.100.1, 203.0.113.7"), route, body) == 0
        for other in (caller, forwarded(caller, "203.0.113.8")):
            assert (await other.request("POST", route, json=body())).status_code != 429


async def test_loopback_is_exempt_from_the_limits_by_address(ana):
    assert await attempts_allowed(ana, "/servers/join", wrong_code) is None


async def test_a_forwarded_address_is_believed_only_from_a_trusted_proxy(launch):
    async with open_world(launch(HEARTH_TRUSTED_PROXIES="192.0.2.1")) as world:
        assert (
            await attempts_allowed(forwarded(await world.person(), "203.0.113.7"), "/servers/join", wrong_code) is None
        )
