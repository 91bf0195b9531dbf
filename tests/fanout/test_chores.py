"""The background chores remove all that they should, and nothing else."""

from functools import partial

from hearth.core.messages import purging
from hearth.core.search.chunks import Indexer
from hearth.core.servers import channels, servers
from hearth.core.writes import nonces
from hearth.fanout import pruning
from hearth.log import reading
from testbed.seeding import Plan
from tests.harness.in_process import act, finish, on_postgres, value

LEFT = """select array[
    (select count(*) from messages), (select count(distinct feed_id) from reads),
    (select count(distinct home_id) from search_chunks), (select count(*) from subscriptions where to_position is null)
]"""


@on_postgres
async def test_purging_and_pruning_leave_the_rest_and_every_seq_alone(seeded):
    plan = Plan()
    users = plan.add_users(600)
    doomed, kept = plan.add_room(users, channels=2, messages=1500), plan.add_room(users[:3], channels=2, messages=200)
    async with seeded(plan) as pool:
        await finish(pool, Indexer().step)
        async with pool.connection() as db:
            await db.execute("""insert into messages (id, server_id, channel_id, parent_id, agent_traffic, body)
                                select id + 1, server_id, channel_id, id, false, 'a reply' from messages""")
        await act(pool, users[0], servers.delete, doomed.id)
        await act(pool, users[0], channels.delete, kept.general + 1)
        seqs = f"select array_agg({reading.seq_of('a.id')} order by id) from accounts a"
        assert await value(pool, seqs) == [2] * 3 + [1] * 597

        await finish(pool, purging.purge_some)
        assert await value(pool, LEFT) == [200, 1, 1, 6]
        about = "select array(select id from streams union select lock from versions)"
        assert doomed.id not in {id % 2**53 for id in await value(pool, about)}
        await finish(pool, partial(pruning.prune, keep_seconds=600))
        assert await value(pool, "select min(position) from log") == 1
        await finish(pool, partial(pruning.prune, keep_seconds=0))
        assert await value(pool, "select count(*) from log") == 0
        assert await value(pool, "select count(*) from subscriptions") == 6
        assert await value(pool, seqs) == [2] * 3 + [1] * 597


@on_postgres
async def test_a_nonce_is_forgotten_after_a_day(seeded):
    async with seeded(Plan()) as pool:
        async with pool.connection() as db:
            await db.execute("""insert into nonces
                                select 1, h, take_ids() - h * 3600000000 from unnest(array[23, 25]) h""")
        await finish(pool, nonces.forget_old)
        assert await value(pool, "select array_agg(nonce) from nonces") == ["23"]
