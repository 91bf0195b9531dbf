"""The rules that exist in both SQL and Python agree."""

from itertools import product
from types import SimpleNamespace

from hearth.core.access import rules
from hearth.core.accounts import blocks
from testbed.seeding import Plan
from tests.harness.in_process import act, on_postgres, value, viewer_of


@on_postgres
async def test_sql_and_python_let_the_same_things_through(seeded):
    async with seeded(Plan()) as pool:
        for server_ids, home_id in product([None, [1], [1, 2]], [1, 2, 3]):
            in_sql = await value(pool, f"select {rules.within_limit('$1::bigint', '$2')}", home_id, server_ids)
            assert in_sql == rules.reaches(server_ids, home_id)
        for agent_traffic, sees_agents in product([False, True], repeat=2):
            in_python = rules.is_seen(agent_traffic, SimpleNamespace(sees_agents=sees_agents))
            for sql in (rules.sees("$1", "$2"), f"$1 = any({rules.traffic_seen('$2')})"):
                assert await value(pool, f"select {sql}", agent_traffic, sees_agents) == in_python


@on_postgres
async def test_the_four_forms_of_the_block_rule_agree(seeded):
    """Counts ask `not_blocked`, pages ask the reader's viewer, events the author's, and sends `has_block_with`."""
    plan = Plan()
    ana, ben, cyd, dee = users = plan.add_users(4)
    made = {(ana, ben), (ben, ana), (cyd, ana)}
    async with seeded(plan) as pool:
        for blocker, blocked in made:
            await act(pool, blocker, blocks.block, blocked.id)
        viewers = {user: await viewer_of(pool, user) for user in users}
        counts = f"select coalesce({rules.not_blocked('$1::bigint', '$2')}, false)"
        for reader, author in product(users, repeat=2):
            is_blocked = (reader, author) in made
            assert await value(pool, counts, author.id, reader.id) != is_blocked
            assert (author.id in viewers[reader].blocked) == is_blocked
            assert (reader.id in viewers[author].blockers) == is_blocked
            assert viewers[reader].has_block_with(author.id) == (is_blocked or (author, reader) in made)
        for reader in (ana, dee):  # A placeholder counts for nobody, with blocks or without.
            assert not await value(pool, counts, None, reader.id)
