"""People share a channel's encoded page, so whatever changes it must be seen at once, and nothing personal may show."""

from itertools import count

import pytest

from tests.harness.world import PASSWORD


@pytest.mark.parametrize("private", [False, True])
async def test_a_shared_page_always_equals_one_that_is_built_afresh(world, ana, ben, cyd, dee, lab, private):
    atlas = await (world.person() if private else world.agent())  # Agents have no way into a private channel here.
    await ana.patch(lab, allowAgents=True)
    for newcomer in (cyd, dee, atlas):
        await newcomer.join(lab)
    await ana.put(lab / "view", showAgents=True)
    channel = await ana.new_private_channel(lab, ben, cyd, dee, atlas) if private else lab.general
    sockets = [await reader.connect() for reader in (ana, ben, cyd, atlas)]
    new_limits = count(10)

    async def read(socket, limit):
        await socket.write(type="get", ref=0, path=f"/channels/{channel.id}/messages?limit={limit}")
        return (await socket.ack()).body

    async def check(change):
        changed = await change
        for socket in sockets * 2:  # The first round reads what the change outdated, and the second what others kept.
            afresh = await socket.caller.page(channel, limit=50, before=2**53 - next(new_limits))
            assert await read(socket, 50) == afresh
        return changed

    hello = await check(ana.send(channel, "hello"))
    farewell = await check(dee.send(channel, "farewell"))
    report = await check(atlas.send(channel, "a report"))
    await check(ana.patch(hello, body="hello again"))
    await check(atlas.patch(report, body="a longer report"))
    await check(ana.put(hello / "pin"))
    await check(ana.put(report / "pin"))
    await check(dee.patch("/me", displayName="Dee"))
    await check(atlas.patch("/me", displayName="Atlas"))
    await check(cyd.react(hello))
    await check(atlas.react(hello))
    await check(atlas.react(farewell))
    await check(cyd.delete(hello / "reactions" / "👍"))
    reply = await check(atlas.send(hello, "an agent's reply"))
    await check(ben.send(hello, "a reply"))
    await check(atlas.delete(reply))
    await check(cyd.put(f"/blocks/{dee.id}"))
    await check(cyd.delete(f"/blocks/{dee.id}"))
    await check(cyd.put(lab / "view", showAgents=True))
    await check(cyd.post(channel / "read"))
    await check(dee.post(lab / "leave"))
    await check(dee.patch("/me", displayName="Gone"))
    await check(dee.post("/me/delete", password=PASSWORD))
    await check(ana.delete(hello))
    await check(atlas.delete(report))
    sockets.pop()
    await check(ana.patch(lab, allowAgents=False))

    await ana.delete(lab / "members" / cyd)
    await sockets[2].write(type="get", ref=0, path=f"/channels/{channel.id}/messages?limit=50")
    assert (await sockets[2].ack()).status == 404
