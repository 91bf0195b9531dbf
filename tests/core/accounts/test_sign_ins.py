import pytest

from testbed.postgres import sql
from testbed.things import each
from tests.harness.callers import cookies_of
from tests.harness.world import PASSWORD, open_world

SIGN_INS = "/me/sign-ins"


def leave_unused(caller, days):
    age = "update credentials set used_at = now() - $2 * interval '1 day' where account_id = $1"
    sql(caller.world.hearth.database_url, age, caller.id, days)


async def test_a_person_sees_their_sign_ins_and_ends_them(world, ana, ben):
    phone, laptop = await ana.other_browser(), await ana.other_browser()
    credentials = {"username": ana.name, "password": PASSWORD}
    await world.visitor.call("POST", "/auth/signin", json=credentials, headers={"User-Agent": "Lynx/2.9"})
    own, on_phone, on_laptop = [await browser.connect() for browser in (ana, phone, laptop)]
    listed = await ana.get(SIGN_INS)
    assert each(listed, "current") == [True, False, False, False]
    assert each(listed, "userAgent") == [None, "Lynx/2.9", None, None]

    route = f"{SIGN_INS}/{(await phone.get(SIGN_INS))[0].id}"
    await ben.delete(route, 404)
    await ana.delete(route, 204)
    assert await on_phone.closed() == 4401
    await phone.get("/me", 401)
    await laptop.get("/me", 200)

    await ana.delete(SIGN_INS, 204)
    assert await on_laptop.closed() == 4401
    assert await ana.get(SIGN_INS) == listed[:1]
    assert await own.events() == []
    await ben.get("/me", 200)


async def test_a_sign_in_ends_after_400_days_unused_but_a_token_does_not(ana, atlas):
    leave_unused(ana, 401)
    leave_unused(atlas, 401)
    await ana.get("/me", 401)
    await ana.post("/servers", 401, name="Lab")
    assert await ana.refused_socket() == 401
    assert len(await (await ana.other_browser()).get(SIGN_INS)) == 1
    assert not cookies_of(await atlas.request("GET", "/me"))


@pytest.mark.parametrize("use", ["read", "write", "socket"])
async def test_a_use_is_noted_and_renews_the_cookie_once_an_hour(hearth, ana, use):
    async def renewed():
        if use == "socket":
            return (await ana.connect()).connection.response.headers.get_all("Set-Cookie")
        method, route = ("GET", "/me") if use == "read" else ("POST", "/notifications/read")
        return (await ana.request(method, route)).headers.get_list("Set-Cookie")

    leave_unused(ana, 399)
    [cookie] = await renewed()
    assert cookie.startswith(ana.headers["Cookie"]) and f"Max-Age={400 * 86400}" in cookie
    fresh = "select used_at > now() - interval '1 hour' from credentials where account_id = $1"
    assert sql(hearth.database_url, fresh, ana.id)[0][0]
    assert await renewed() == []


async def test_past_100_the_longest_unused_sign_in_ends(world, hearth, ana):
    idle = await ana.other_browser()
    socket = await idle.connect()
    leave_unused(ana, 2)
    await ana.get("/me")
    for table in ("credentials", "known_browsers"):
        fill = f"insert into {table} (account_id, digest) select $1, uuid_send(gen_random_uuid())"
        sql(hearth.database_url, f"{fill} from generate_series(1, 98)", ana.id)

    await ana.other_browser()
    assert await socket.closed() == 4401
    before = set(each(await ana.get(SIGN_INS), "id"))
    assert len(before) == 100
    assert sql(hearth.database_url, "select count(*) from known_browsers where account_id = $1", ana.id)[0][0] == 100

    # Signing in again in the same browser replaces its own sign-in, and costs no other.
    newest = await ana.other_browser()
    before = set(each((await newest.get(SIGN_INS))[1:], "id"))
    response = await newest.request("POST", "/auth/signin", json={"username": ana.name, "password": PASSWORD})
    newest.headers["Cookie"] = f"hearth_session={cookies_of(response)['hearth_session']}"
    assert set(each((await newest.get(SIGN_INS))[1:], "id")) == before


async def test_an_expired_sign_in_is_removed_and_its_sockets_close(launch):
    async with open_world(hearth := launch()) as world:
        ana, ben = await world.person(), await world.person()
        socket = await ana.connect()
        leave_unused(ana, 401)
        leave_unused(ben, 399)
        [fanout] = [child for child in hearth.supervisor().children() if "fanout" in child.cmdline()]
        fanout.kill()  # It does each chore when it starts again.
        assert await socket.closed() == 4401
        assert [row[0] for row in sql(hearth.database_url, "select account_id from credentials")] == [ben.id]
