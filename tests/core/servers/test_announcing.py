from hearth.core.servers import roles
from hearth.log import reading
from testbed.seeding import Plan
from testbed.things import each
from tests.harness.in_process import act, on_postgres, value


@on_postgres
async def test_deleting_a_role_costs_rows_by_channel_and_not_by_holder(seeded):
    plan = Plan()
    owner, *holders, _ = users = plan.add_users(302)
    room = plan.add_room(users, holders, channels=20)
    async with seeded(plan) as pool:
        await act(pool, owner, roles.delete, room.id, room.id + 1)
        assert await value(pool, "select count(*) from log") < 30
        seqs = await value(pool, f"select array_agg({reading.seq_of('a.id')} order by id) from accounts a")
        assert seqs == [1, *[22] * 300, 1]


async def test_holders_who_are_alike_get_the_same_events_live_and_in_replay(world, ana, lab):
    holders = [await world.person() for _ in range(4)]
    for holder in holders:
        await holder.join(lab)
    role = await ana.new_role(lab, "Crew", "deleteMessages", holders=holders)
    await ana.new_role(lab, "Blue", holders=holders[:1])
    for n in range(5):
        await ana.new_channel(lab, f"room-{n}")
    private = await ana.new_private_channel(lab, holders[-1])
    await ana.put(private / "roles" / role)
    sockets = [await holder.connect() for holder in holders]
    starts = each([socket.ready for socket in sockets], "lastSeq")
    await ana.delete(lab / "roles" / role)
    await ana.send(lab.general)
    for holder, socket, start in zip(holders, sockets, starts, strict=True):
        events = await socket.events()
        about_private = ["channel.updated", "channel.access.updated"] if holder is holders[-1] else ["channel.removed"]
        expected = ["role.deleted", "server.updated", *["channel.updated"] * 6, *about_private, "message.created"]
        assert sorted(each(events, "type")) == sorted(expected)
        assert (await holder.connect(since=start)).replayed == events
