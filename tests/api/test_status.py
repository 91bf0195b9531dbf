from hearth.db.pool import RECENT_USES
from testbed.postgres import sql
from tests.harness.world import open_world

FAIL_AS_ON_A_FULL_DISK = """do $all$ begin
    create function full_disk() returns boolean language plpgsql stable as $$ begin raise disk_full; end $$;
    alter table blocks rename to real_blocks;
    create view blocks as select * from real_blocks where full_disk();
end $all$"""


async def test_health_is_503_while_most_reads_fail_although_a_connection_answers(launch):
    hearth = launch()
    async with open_world(hearth) as world:
        ana = await world.person("ana")
        sql(hearth.database_url, FAIL_AS_ON_A_FULL_DISK)
        for _ in range(RECENT_USES):
            await ana.get("/blocks", 503)
        await world.visitor.get("/health", 503)
        sql(hearth.database_url, "create or replace view blocks as select * from real_blocks")
        hearth.wait_healthy()
        await ana.get("/blocks", 200)
