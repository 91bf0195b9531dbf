from datetime import datetime

from testbed.things import only


async def test_a_timeout_stops_sending_editing_and_reacting_in_that_server_alone(ana, ben, lab, general):
    own, other, elsewhere = await ben.send(general), await ana.send(general), await ana.new_server(ben)
    await ben.react(other)
    await ana.put(lab / "members" / ben / "timeout", 204, seconds=600, reason="Cool down")
    timeout = (await ben.get(lab)).timeout
    refusals = [
        await ben.send(general, status=403),
        await ben.send(other, status=403),
        await ben.patch(own, 403, body="changed"),
        await ben.react(other, "🎉", 403),
    ]
    until = f"{datetime.fromisoformat(timeout.until):%Y-%m-%d %H:%M}"
    sentence = f"You're timed out in this server until {until} UTC (“Cool down”)."
    assert refusals == [{"error": sentence, "code": "timed_out"}] * 4
    assert not (await ben.listed(general)).canSend
    await ben.delete(other / "reactions" / "👍", 204)
    await ben.delete(own, 204)
    await ben.send(elsewhere.general)
    await ben.send(await ben.converse(ana))


async def test_a_timeout_outlasts_leaving_and_other_changes_until_it_is_lifted(ana, ben, cyd, lab, general):
    await cyd.join(lab)
    await ana.put(lab / "members" / ben / "timeout", seconds=600)
    await ben.post(lab / "leave")
    assert only(await ana.get(lab / "timeouts")).account.id == ben.id
    assert (await ben.join(lab)).timeout
    await ben.send(general, status=403)

    sockets = [await person.connect() for person in (ben, cyd)]
    await ana.patch(lab, name="Renamed")
    await ana.patch(general, topic="Changed")
    told = [await socket.events() for socket in sockets]
    assert [("timeout" in server.server, channel.channel.canSend) for server, channel in told] == [
        (True, False),
        (False, True),
    ]
    for _ in range(2):
        await ana.delete(lab / "members" / ben / "timeout", 204)
    assert await sockets[0].types() == ["server.updated", "channel.updated"]
    assert await sockets[1].events() == []
    await ben.send(general)


async def test_a_timeout_ends_by_itself_and_says_so(ana, ben, lab, general):
    moderator, member = await ana.connect(), await ben.connect()
    await ana.put(lab / "members" / ben / "timeout", seconds=1)
    assert [(await moderator.event()).type for _ in range(2)] == ["timeout.added", "timeout.removed"]
    assert [e.channel.canSend for e in await member.events() if e.type == "channel.updated"] == [False, True]
    assert "timeout" not in await ben.get(lab)
    await ben.send(general)


async def test_who_may_time_out_whom(ana, ben, cyd, dee, lab):
    await cyd.join(lab)

    def timeout(person):
        return lab / "members" / person / "timeout"

    await ben.put(timeout(cyd), 403, seconds=60)
    await ben.get(lab / "timeouts", 403)
    await ana.new_role(lab, "Moderator", "removeMembers", holders=[ben, cyd])
    await ben.put(timeout(dee), 404, seconds=60)
    assert (await ben.put(timeout(ana), 403, seconds=60)).code == "owner_stays"
    for seconds in (0, 28 * 24 * 3600 + 1, "60", None):
        await ben.put(timeout(cyd), 400, seconds=seconds)
    await ben.put(timeout(cyd), 204, seconds=60)
    assert (await cyd.delete(timeout(cyd), 403)).code == "not_yourself"
    await ana.patch(lab, ownerId=cyd.id)
    await cyd.send(lab.general)
