from datetime import UTC, datetime, timedelta

import pytest

from testbed.postgres import sql
from tests.harness.callers import Caller, cookies_of
from tests.harness.world import PASSWORD, together

CHECK, RESET, NEW = "/auth/password-link", "/auth/reset-password", "a new password"


async def secret_for(person):
    link = await person.world.operator.post(f"/operator/accounts/{person.id}/password-link", 201)
    page, _, secret = link.url.partition("#")
    assert page == f"{person.world.hearth.url}/password"
    assert timedelta(hours=23) < datetime.fromisoformat(link.expiresAt) - datetime.now(UTC) <= timedelta(hours=24)
    return secret


async def test_a_link_sets_the_password_once_and_ends_other_sign_ins(world, hearth, ana):
    socket, secret = await ana.connect(), await secret_for(ana)
    assert (await world.visitor.post(CHECK, 200, secret=secret)).username == ana.name
    await world.visitor.post(RESET, 400, secret=secret, password="short")
    await ana.other_browser()

    body = {"secret": secret, "password": NEW}
    answers = await together(*(world.visitor.request("POST", RESET, json=body) for _ in range(3)))
    used, *late = sorted(answers, key=lambda answer: answer.status_code)
    assert [answer.json()["code"] for answer in late] == ["dead_link"] * 2
    assert list(cookies := cookies_of(used)) == ["hearth_session", "hearth_browser"]
    assert len(await Caller(world, {"Cookie": f"hearth_session={cookies['hearth_session']}"}).get("/me/sign-ins")) == 1
    assert await socket.closed() == 4401
    await world.sign_in(ana.name, NEW)
    await world.visitor.post("/auth/signin", 401, username=ana.name, password=PASSWORD)
    assert secret not in hearth.log


@pytest.mark.parametrize("cause", ["expiry", "another link", "a new password", "deletion"])
async def test_a_dead_link_says_so(world, hearth, ana, cause):
    secret = await secret_for(ana)
    match cause:
        case "expiry":
            sql(hearth.database_url, "update password_links set expires_at = now() where account_id = $1", ana.id)
        case "another link":
            await secret_for(ana)
        case "a new password":
            await ana.put("/me/password", currentPassword=PASSWORD, newPassword=PASSWORD)
        case "deletion":
            await ana.post("/me/delete", password=PASSWORD)
            await world.operator.post(f"/operator/accounts/{ana.id}/password-link", 404)
    for route in (CHECK, RESET):
        assert (await world.visitor.post(route, 404, secret=secret, password=NEW)).code == "dead_link"


async def test_a_link_waits_out_a_suspension_and_an_agent_gets_none(world, ana, atlas):
    await world.operator.post(f"/operator/accounts/{atlas.id}/password-link", 404)
    secret = await secret_for(ana)
    await world.operator.put(f"/operator/accounts/{ana.id}/suspension")
    assert (await world.visitor.post(RESET, 403, secret=secret, password=NEW)).code == "suspended"
    await world.operator.delete(f"/operator/accounts/{ana.id}/suspension")
    await world.visitor.post(RESET, 200, secret=secret, password=NEW)
