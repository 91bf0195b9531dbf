"""Limits on guessing. Each address goes in a header, as a local proxy would forward it, and is never connected to."""

import itertools
import json
from collections import Counter

import httpx
import pytest
from structlog.testing import capture_logs

from hearth.core.accounts import guesses
from testbed.launcher import OPERATOR_KEY
from testbed.postgres import sql
from tests.harness.callers import Caller, cookies_of
from tests.harness.world import PASSWORD, open_world, together, unique

_networks = itertools.count(1)


def elsewhere():
    return {"X-Forwarded-For": f"2001:db8:{next(_networks):x}::1"}


async def sign_in(world, name, password="a wrong guess", **headers):
    return await world.visitor.request("POST", "/auth/signin", headers, json={"username": name, "password": password})


async def statuses(requests):
    return Counter(response.status_code for response in await together(*requests))


def logged(hearth, event):
    return [json.loads(line) for line in hearth.log.splitlines() if f'"event": "{event}"' in line]


@pytest.mark.parametrize("origin", [elsewhere, dict], ids=["many addresses", "a proxy that forwards none"])
async def test_a_name_gets_20_guesses_whether_or_not_it_exists(world, ana, ben, origin):
    refusals = []
    for name in (ana.name, unique("nobody")):
        spellings = itertools.islice(itertools.cycle([name, name.upper(), f" @{name} "]), 30)
        assert await statuses(sign_in(world, typed, **origin()) for typed in spellings) == {401: 20, 429: 10}
        response = await sign_in(world, name, PASSWORD, **origin())
        assert 0 < int(response.headers["Retry-After"]) <= 300
        refusals.append((response.status_code, response.json()["error"]))
    assert refusals[0] == refusals[1]
    await ben.other_browser()

    sql(world.hearth.database_url, "update attempts set until = now()")
    await ana.other_browser()


async def test_a_stranger_cannot_lock_a_person_out_of_a_known_browser(world, ana, ben):
    office = elsewhere()
    hers = cookies_of(await sign_in(world, ana.name, PASSWORD))["hearth_browser"]
    shared = cookies_of(await sign_in(world, ben.name, PASSWORD, Cookie=f"hearth_browser={hers}"))["hearth_browser"]
    # This browser has only a session's cookie, as those of the first release do.
    signed_out = cookies_of(await (await ana.other_browser()).request("POST", "/auth/signout"))["hearth_browser"]
    his = cookies_of(await sign_in(world, ben.name, PASSWORD))["hearth_browser"]
    assert await statuses(sign_in(world, ana.name, **office) for _ in range(21)) == {401: 20, 429: 1}

    for secret, status in [(his, 429), ("made-up", 429), (hers, 200), (shared, 200), (signed_out, 200)]:
        response = await sign_in(world, ana.name, PASSWORD, Cookie=f"hearth_browser={secret}", **office)
        assert response.status_code == status
    await ana.call("PUT", "/me/password", headers=office, json={"currentPassword": PASSWORD, "newPassword": "x" * 8})


async def test_known_browsers_and_confirmations_have_a_limit_of_their_own(world, ana):
    known = f"hearth_browser={cookies_of(await sign_in(world, ana.name, PASSWORD))['hearth_browser']}"
    assert await statuses(sign_in(world, ana.name, Cookie=known) for _ in range(10)) == {401: 10}
    confirmations = (ana.request("POST", "/me/delete", json={"password": "a wrong guess"}) for _ in range(12))
    assert await statuses(confirmations) == {403: 10, 429: 2}
    assert (await sign_in(world, ana.name, PASSWORD, Cookie=known)).status_code == 429
    await ana.other_browser()


async def test_a_crowd_at_one_address_is_not_taken_for_guessing(world, ana, lab):
    office = elsewhere()
    assert await statuses(sign_in(world, ana.name, PASSWORD, **office) for _ in range(30)) == {200: 30}
    assert await statuses(world.visitor.request("GET", f"/invites/{lab.code}", office) for _ in range(90)) == {200: 90}
    agents = [await world.agent() for _ in range(40)]
    hive = await agents[0].new_server()
    joins = (agent.request("POST", "/servers/join", office, json={"code": hive.code}) for agent in agents)
    assert await statuses(joins) == {200: 40}


async def test_wrong_operator_keys_are_limited_even_on_loopback_and_guesses_are_logged(launch):
    async with open_world(hearth := launch()) as world:
        wrong, route = Caller(world, {"X-Operator-Key": "not-the-operator-key"}), "/operator/accounts"

        async def scrape(key):
            request = httpx.Request("GET", f"{hearth.url}/metrics", headers={"Authorization": f"Bearer {key}"})
            response = await world.transport.handle_async_request(request)
            await response.aread()
            return response

        assert await statuses(world.visitor.request("GET", route) for _ in range(25)) == {401: 25}
        assert await statuses(world.operator.request("GET", route) for _ in range(40)) == {200: 40}
        assert await statuses(scrape("not-the-operator-key") for _ in range(10)) == {401: 10}
        assert await statuses(wrong.request("GET", route) for _ in range(30)) == {401: 10, 429: 20}
        await world.operator.get(route, 429)
        assert (await scrape(OPERATOR_KEY)).status_code == 429
        await world.operator.call("GET", route, 200, headers=elsewhere())
        assert [line["address"] for line in logged(hearth, "wrong operator key")] == ["127.0.0.1"] * 20

        await world.sign_up("Ana")
        for typed in ("ana", "my-secret-phrase"):
            await sign_in(world, typed, **{"X-Forwarded-For": "192.0.2.7"})
        lines = [(line["address"], line["username"]) for line in logged(hearth, "wrong password")]
        assert lines == [("192.0.2.7", "Ana"), ("192.0.2.7", None)]
        kept = hearth.log + str(sql(hearth.database_url, "select key from attempts"))
        assert not any(typed in kept for typed in ("my-secret-phrase", "a wrong guess", "not-the-operator-key"))


def test_the_log_of_guesses_is_bounded():
    with capture_logs() as lines:
        for _ in range(500):
            guesses._log("a guess")
    assert len(lines) == guesses.LOGGED_A_MINUTE + 1
