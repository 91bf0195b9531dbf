"""Malformed, slow and flooding HTTP is refused, and others keep being served."""

from contextlib import AsyncExitStack

import pytest
import trio

from hearth.api.listener import MAX_CONNECTIONS
from hearth.ingress.turns import AT_ONCE_PER_ACCOUNT, MAX_WAITING_PER_ACCOUNT
from testbed.launcher import Hearth
from testbed.postgres import sql
from tests.hardening.locks import locked
from tests.hardening.raw import UPGRADE, dial, head, status_of, status_on
from tests.harness.world import eventually, together


@pytest.mark.parametrize(
    ("start", "host"), [(b"GET ?q", b"x"), (b"GET http://[/", b"x"), (b"GET /", b"a..b"), (b"GET /api/me", b"a" * 300)]
)
async def test_an_unreadable_address_gets_400(hearth, start, host):
    assert await status_of(hearth, head(start, host=host)) == 400


async def test_cookies_built_to_make_a_parser_backtrack_hold_nobody_up(hearth, ana):
    """With quadratic parsing, these would take longer than any wait here."""
    cookies = (b"Cookie: a=" + b" " * 7000 + b'"\r\n') * 2
    requests = [head(b"GET /api/me", ana, cookies), head(b"GET /ws", None, UPGRADE + cookies)]
    assert await together(*(status_of(hearth, request) for request in requests * 50)) == [200, 401] * 50


async def test_a_huge_head_is_refused(hearth):
    assert await status_of(hearth, head(b"GET /api/about", None, b"a: b\r\n" * 10_000)) in (431, None)


async def test_deep_nesting_and_huge_numbers_get_400(ana, general):
    for body in ("[" * 65_000, '{"a":' * 13_000, '{"body":' + "9" * 65_000 + "}", "[" * 900 + "]" * 900):
        await ana.call("POST", general / "messages", 400, content=body)


async def test_a_connection_that_the_client_closes_is_let_go_at_once(hearth):
    api = hearth.capped["api"]

    async def none_is_half_closed():
        return all(each.status != "CLOSE_WAIT" for each in api.net_connections("tcp"))

    for _ in range(10):
        async with await dial(hearth, head(b"HEAD /api/about")) as stream:
            assert await status_on(stream) == 200
    await eventually(none_is_half_closed)


async def test_idle_and_slow_connections_give_way_to_new_ones(hearth, ana):
    starts = [b"GET /api/me HTT"] * 4 + [head(b"POST /api/servers", ana, b"Content-Length: 60000\r\n") + b"{"]
    async with AsyncExitStack() as stack:
        crowd = [
            await stack.enter_async_context(await dial(hearth, starts[n % 5])) for n in range(MAX_CONNECTIONS + 50)
        ]
        assert await status_of(hearth, head(b"GET /api/me", ana)) == 200
        assert await status_on(crowd[0]) is None
        assert hearth.capped["api"].num_fds() < MAX_CONNECTIONS + 50


async def test_silent_connections_give_way_before_the_descriptors_run_out(postgres):
    with Hearth(postgres.new_database(), wrapper=("prlimit", "--nofile=400")) as hearth:
        async with AsyncExitStack() as stack:
            crowd = [await stack.enter_async_context(await dial(hearth, b"")) for _ in range(450)]
            assert await status_of(hearth, head(b"GET /api/about")) == 200
            assert await status_on(crowd[0]) is None
        assert "can't accept" not in hearth.log


async def test_one_accounts_stuck_flood_takes_one_connection_and_then_gets_429(hearth, ana, ben, lab):
    statuses, url, room = [], hearth.database_url, MAX_WAITING_PER_ACCOUNT + AT_ONCE_PER_ACCOUNT
    browsers = [ana, await ana.other_browser()]
    for browser in browsers:
        await browser.get("/me")

    async def rename(browser):
        body = b'{"name": "Stuck"}'
        request = head(b"PATCH /api/servers/%d" % lab.id, browser, b"Content-Length: %d\r\n" % len(body)) + body
        statuses.append(await status_of(hearth, request))

    async def some_were_refused():
        return len(statuses) == 20

    async with trio.open_nursery() as nursery, locked(url, lab.id):
        for n in range(room + 20):
            nursery.start_soon(rename, browsers[n % 2])
        await eventually(some_were_refused)
        assert set(statuses) == {429}
        await ben.get(lab, 200)
        assert len(sql(url, "select from pg_locks where locktype = 'advisory' and not granted")) == 1
    assert statuses[20:] == [200] * room
