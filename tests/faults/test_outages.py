"""Whatever dies, what was acknowledged is delivered, with an unbroken seq."""

import trio

from testbed.launcher import Hearth
from testbed.postgres import Postgres
from testbed.things import each, only
from tests.faults.machines import Database
from tests.harness.clock import StoppedClock
from tests.harness.world import open_world, together


async def cast(world):
    ana, ben = await world.person("ana"), await world.person("ben")
    return ana, ben, (await ana.new_server(ben)).general


async def resume(socket):
    """Reconnect where `socket` ended. Returns the new one, and the messages of both."""
    resumed = await socket.caller.connect(since=socket.seq, epoch=socket.ready.epoch)
    assert (resumed.resynced, resumed.ready.epoch) == (False, socket.ready.epoch)
    return resumed, each(socket.unread + resumed.replayed, "message")


async def test_killing_the_gateway_loses_nothing_that_was_acknowledged(launch):
    hearth = launch()
    async with open_world(hearth) as world:
        ana, ben, general = await cast(world)
        sender, reader = await ana.connect(), await ben.connect()
        for n in range(200):
            await sender.write(type="message.send", ref=n, channelId=general.id, body=str(n), nonce=str(n))
        acknowledged = await sender.ack()
        hearth.kill_gateway()
        await ana.send(general, "while it is down")
        assert await reader.closed() == 1006
        hearth.wait_healthy()

        sender = await ana.connect()
        retries = [await sender.send(general, str(n), nonce=str(n)) for n in range(200)]
        assert retries[acknowledged.ref].has(status=200, messageId=acknowledged.messageId)
        resumed, messages = await resume(reader)
        assert messages == await ben.whole_history(general)
        assert sorted(each(messages, "body")) == sorted([*map(str, range(200)), "while it is down"])
        live = await ana.send(general)
        assert only(await resumed.events()).message == live


async def test_a_restart_keeps_sign_ins_seq_replay_and_nonces(launch):
    hearth = launch()
    async with open_world(hearth) as world:
        ana, ben, general = await cast(world)
        away, present = await ben.connect(), await ben.connect()
        await away.close()
        for nonce, status in [("k1", 201), ("k2", 201), ("k1", 200)]:
            await ana.send(general, nonce, status, nonce=nonce)
        await together(*(ana.send(general, "k3", None, nonce="k3") for _ in range(2)))
        _, code = await together(trio.to_thread.run_sync(hearth.restart), present.closed())
        assert code == 1012
        await ana.send(general, "k1", 200, nonce="k1")
        for socket in (away, present):
            _, messages = await resume(socket)
            assert each(messages, "body") == ["k1", "k2", "k3"]
            assert messages == await ben.history(general)


async def test_a_crowd_that_reconnects_at_once_after_a_restart_all_catches_up(launch):
    hearth = launch()
    async with open_world(hearth) as world:
        agents = [await world.agent() for _ in range(50)]
        general = (await agents[0].new_server(*agents[1:])).general
        positions = [(agent, await agent.seq()) for agent in agents]
        missed = await agents[0].fill(general, "abc")
        hearth.restart()
        crowd = [agent.connect(since=seq) for agent, seq in positions for _ in range(10)]
        *sockets, _ = await together(*crowd, world.visitor.get("/health", 200))
        assert all([event.message.id for event in socket.replayed] == missed for socket in sockets)


async def test_postgres_stopping_gives_503_and_starting_mends_everything():
    with Postgres() as postgres, Hearth(postgres.new_database()) as hearth:
        async with open_world(hearth) as world:
            ana, ben, general = await cast(world)
            sender, reader, gateway = await ana.connect(), await ben.connect(), hearth.gateway()
            await ana.send(general, "before")
            postgres.stop()
            assert hearth.health() == 503
            await ana.get("/servers", 503)
            await ana.send(general, "between", 503)
            assert (await sender.send(general, "between")).status == 503
            assert await ben.refused_socket() == 503
            postgres.start()
            hearth.wait_healthy()
            await ana.send(general, "after")
            assert (await sender.send(general, "and by socket")).status == 201
            messages = each(await reader.events(), "message")
            assert each(messages, "body") == ["before", "after", "and by socket"]
            assert hearth.gateway() == gateway


async def test_a_restored_backup_calls_for_a_resync_even_once_seq_has_caught_up(launch):
    hearth = launch()
    async with open_world(hearth) as world:
        ana, _, general = await cast(world)
        hearth.stop()
        with Database() as elsewhere:
            backup = elsewhere.restore(hearth.database_url)
            hearth.start()
            await ana.send(general, "lost in the restore")
            before = await ana.connect()
            await before.close()
            hearth.restart(DATABASE_URL=backup)
            await ana.fill(general, "ab")
            after = await ana.connect(since=before.seq, epoch=before.ready.epoch)
            assert (after.resynced, after.replayed) == (True, [])
            assert after.ready.epoch != before.ready.epoch
            live = await ana.send(general)
            assert only(await after.events()).message == live
            await after.close()
            hearth.stop()


async def test_two_hearths_on_one_database_share_one_order_and_one_limit(launch):
    first = launch()
    second = launch(first.database_url, HEARTH_API_WORKERS=2)
    StoppedClock(first.database_url)
    async with open_world(first) as here, open_world(second) as there:
        ana, ben, general = await cast(here)
        far_ana, far_ben = await there.sign_in(ana.name), await there.sign_in(ben.name)
        near, far = await ben.connect(), await far_ben.connect()
        await together(ana.fill(general, "a" * 40), far_ana.fill(general, "b" * 40))
        events = [await near.event() for _ in range(80)]
        assert [await far.event() for _ in range(80)] == events
        assert each(events, "message") == await far_ben.whole_history(general)
        acks = await together(near.send_all(general, "abcd"), far.send_all(general, "abcd"))
        assert sorted(each(acks[0] + acks[1], "status")) == [201] * 5 + [429] * 3
