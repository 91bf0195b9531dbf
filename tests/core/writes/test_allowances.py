"""The daily allowance of text, a low disk, and a clock that is set back."""

from testbed.postgres import sql
from tests.harness.world import open_world

FOXES = "🦊" * 1000  # 4,000 bytes


async def test_an_account_has_so_much_text_a_day_even_in_its_own_server(launch):
    hearth = launch(HEARTH_DAILY_TEXT_MB=0.01)
    async with open_world(hearth) as world:
        ana, ben = await world.person("ana"), await world.person("ben")
        general = (await ana.new_server(ben)).general
        first = await ana.send(general, FOXES, nonce="first")
        await ana.patch(first, body=FOXES[1:] + "!")
        refusal = await ana.send(general, FOXES, 429)
        assert refusal.code == "daily_limit" and 0 < refusal.retryAfter <= 86400
        assert (await (await ana.connect()).send(general, FOXES)).code == "daily_limit"
        await ana.patch(first, 429, body=FOXES)
        await ana.send(general, FOXES, 200, nonce="first")
        await ana.react(first)
        await ana.delete(first)
        await ana.send(general, FOXES, 429)
        await ana.send(general, "a short one still fits")
        await ben.send(general, FOXES)
        sql(hearth.database_url, "update allowances set day = day - 1")
        await ana.send(general, FOXES)


async def test_a_low_disk_refuses_only_new_text(launch, tmp_path):
    hearth = launch(HEARTH_DISK_FOLDER=tmp_path, HEARTH_DISK_RESERVE_MB=0)
    async with open_world(hearth) as world:
        ana = await world.person("ana")
        general = (await ana.new_server()).general
        message = await ana.send(general)
        hearth.restart(HEARTH_DISK_RESERVE_MB=10**12)
        assert (await ana.send(general, status=503)).code == "disk_full"
        assert (await ana.patch(message, 503, body="more")).code == "disk_full"
        assert await ana.bodies(general) == ["hello"]
        await ana.delete(message)
        assert hearth.health() == 200


async def test_the_sending_limit_follows_real_time_when_the_clock_is_set_back(launch):
    hearth = launch()
    async with open_world(hearth) as world:
        ana, ben = await world.person("ana"), await world.person("ben")
        general = (await ana.new_server(ben)).general
        hour = 3600 * 10**6
        sql(hearth.database_url, f"select setval('last_id', take_ids() + {hour})")
        from_before = "insert into allowances values ($1, array_fill(take_ids(), array[5]))"
        sql(hearth.database_url, from_before, ben.id)
        acks = await (await ben.connect()).send_all(general, list("abcdef"))
        assert [ack.status for ack in acks] == [201] * 5 + [429]
        [(last,)] = sql(hearth.database_url, "select sent[5] - extract(epoch from now()) * 1e6 from allowances")
        assert last < 0 and acks[-1].retryAfter <= 5
