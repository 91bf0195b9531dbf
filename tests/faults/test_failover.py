"""A standby is promoted, under a Hearth that keeps running."""

from urllib.parse import parse_qs, quote, urlsplit

from testbed.launcher import wait_until
from testbed.postgres import sql
from testbed.things import each
from testbed.valkey import Valkey
from tests.faults.machines import Database, Node
from tests.harness.world import eventually, open_world


def whichever_is_primary(*databases):
    hosts = ",".join(parse_qs(urlsplit(database.url).query)["host"][0] for database in databases)
    return f"postgresql:///postgres?user=hearth&host={quote(hosts)}&target_session_attrs=read-write"


async def test_promoting_a_standby_that_is_behind_gives_a_new_epoch_and_a_clean_resync():
    with (
        Database() as primary,
        primary.standby() as standby,
        Valkey() as valkey,
        Node(whichever_is_primary(primary, standby), HEARTH_BUS_URL=valkey.url) as node,
    ):
        async with open_world(node) as world:
            ana, ben = await world.person("ana"), await world.person("ben")
            channel = (await ana.new_server(ben)).general
            await ana.send(channel, "replicated")
            [(written,)] = sql(primary.url, "select pg_current_wal_lsn()")
            wait_until(lambda: sql(standby.url, "select pg_last_wal_replay_lsn() >= $1", written)[0][0], "the standby")
            standby.stop()

            before = await ben.connect()
            await ana.send(channel, "lost with the primary")
            await before.event()
            primary.crash()
            standby.start()
            await ana.send(channel, "refused by a standby", 503)
            sql(standby.url, "select pg_promote()")

            assert await before.closed() == 1012
            assert not before.unread
            node.wait_healthy()
            # The new log now gives the same seq to another event, so only the epoch tells the two apart.
            await ana.send(channel, "new")
            after = await ben.connect(since=before.seq, epoch=before.ready.epoch)
            assert (after.resynced, after.replayed, after.ready.lastSeq) == (True, [], before.seq)
            assert after.ready.epoch != before.ready.epoch
            assert await ben.bodies(channel) == ["replicated", "new"]

            await ana.send(channel, "live")
            assert each(await after.events(), "type") == ["message.created"]
            again = await ben.connect(since=after.ready.lastSeq, epoch=after.ready.epoch)
            assert not again.resynced
            assert [event.message.body for event in again.replayed] == ["live"]

            # Unlogged tables are empty after a promotion, and must work all the same.
            async def disconnects():
                return (await world.operator.get("/operator/overview")).disconnects

            assert each(await eventually(disconnects), "code") == [1012]
