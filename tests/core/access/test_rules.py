"""The rules that exist in both SQL and Python agree."""

from itertools import product
from types import SimpleNamespace

from hearth.core.access import rules
from testbed.seeding import Plan
from tests.harness.in_process import on_postgres, value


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
