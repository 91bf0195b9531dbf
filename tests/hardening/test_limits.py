"""What an account can make has a limit, and what it can't see stays unknown."""

import pytest

from hearth.core import limits
from testbed.postgres import sql
from testbed.things import MISSING_ID
from tests.harness.callers import same_refusal

SERVERS = """
    with made as (
        insert into servers (name, owner_id, agent_only, invite_code)
        select 'x', {owner}, false, gen_random_uuid() from generate_series(1, $2) returning id
    )
    insert into members (account_id, server_id, kind, name_key, sees_agents) select $1, id, 'human', '', false from made
"""
FILLERS = {
    "OWNED_SERVERS": SERVERS.format(owner="$1"),
    "SERVERS": SERVERS.format(owner="(select min(id) from accounts where id <> $1)"),
    "CHANNELS": "insert into channels (server_id, name, private) select $1, n, false from generate_series(1, $2) n",
    "ROLES": """insert into roles (server_id, name, permissions)
                select $1, n, '{}' from generate_series(1, $2) n""",
    "TOKENS": """insert into credentials (account_id, digest, name)
                 select $1, uuid_send(gen_random_uuid()), 'x' from generate_series(1, $2)""",
    "BLOCKS": """with made as (
                     insert into accounts (kind, username) select 'human', '-' || n from generate_series(1, $2) n
                     returning id
                 )
                 insert into blocks select $1, id from made""",
}
LIMITS = {name for name, each in vars(limits).items() if isinstance(each, limits.Limit)}
FILLED_IN_THEIR_OWN_TESTS = {"PINS", "WEBHOOKS"}


@pytest.mark.parametrize("name", sorted(LIMITS - FILLED_IN_THEIR_OWN_TESTS))
async def test_the_last_one_fits_and_the_next_is_refused(hearth, ana, ben, cyd, atlas, lab, name):
    servers = [await ben.new_server() for _ in range(2)]
    holder, caller, method, requests = {
        "OWNED_SERVERS": (cyd, cyd, "POST", [("/servers", {"name": "One"})] * 2),
        "SERVERS": (cyd, cyd, "POST", [("/servers/join", {"code": server.code}) for server in servers]),
        "CHANNELS": (lab, ana, "POST", [(lab / "channels", {"name": name}) for name in "ab"]),
        "ROLES": (lab, ana, "POST", [(lab / "roles", {"name": name}) for name in "ab"]),
        "TOKENS": (atlas, atlas, "POST", [("/tokens", {"name": "one"})] * 2),
        "BLOCKS": (cyd, cyd, "PUT", [(f"/blocks/{other.id}", None) for other in (ana, ben)]),
    }[name]
    limit = getattr(limits, name)

    def count():
        return sql(hearth.database_url, f"select count(*) from {limit.rows}", holder.id)[0][0]

    sql(hearth.database_url, FILLERS[name], holder.id, limit.maximum - count() - 1)
    (route, body), (next_route, next_body) = requests
    await caller.call(method, route, json=body)
    seq = await caller.seq()
    refusal = await caller.call(method, next_route, 409, json=next_body)
    assert refusal.code == "limit_reached" and f"{limit.maximum:,}" in refusal.error
    assert (count(), await caller.seq()) == (limit.maximum, seq)


async def test_a_plain_member_cannot_find_out_who_is_banned(ana, ben, cyd, lab):
    await cyd.join(lab)
    await ana.put(lab / "bans" / cyd)
    await same_refusal(ben, "PUT", lab / "bans" / cyd, lab / "bans" / MISSING_ID)


async def test_a_member_cursor_says_nothing_of_accounts_outside_the_server(ana, ben, cyd, lab):
    await same_refusal(ana, "GET", lab / f"members?after={cyd.id}", lab / f"members?after={MISSING_ID}", 400)
    await ben.post(lab / "leave")
    assert await ana.get(lab / "members", after=ben.id) == []
