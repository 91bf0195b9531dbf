import trio

from hearth.core.access.transactions import take_locks
from hearth.core.writes.batcher import Batcher
from hearth.core.writes.jobs import Job, Target
from hearth.models.requests import NewMessage
from hearth.runtime.tasks import shielded_nursery
from testbed.seeding import Plan
from tests.harness.in_process import given, on_postgres, viewer_of


@on_postgres
async def test_a_locked_server_holds_up_only_its_own_senders(seeded):
    plan = Plan()
    ana, ben = plan.add_users(2)
    locked, free = plan.add_room([ana, ben], [ben]), plan.add_room([ana, ben], [ben])
    answers, answered = trio.open_memory_channel(10)
    async with seeded(plan) as pool, shielded_nursery() as nursery:
        batcher = Batcher(pool)
        nursery.start_soon(batcher.run)
        viewers = {user: await viewer_of(pool, user) for user in (ana, ben)}
        async with pool.connection() as db, db.transaction():
            await take_locks(db, [locked.id], changes_access=False)
            for user, room, body in [(ana, free, "a1"), (ana, locked, "a2"), (ana, free, "a3"), (ben, free, "b1")]:
                request = given(NewMessage, body=body)
                batcher.submit(Job(user, viewers[user], Target("channel", room.general), request, answers.send_nowait))
            assert [(await answered.receive()).message.body for _ in range(2)] == ["a1", "b1"]
            assert batcher.waiting == 2
        assert [(await answered.receive()).message.body for _ in range(2)] == ["a2", "a3"]


@on_postgres
async def test_a_fault_in_one_answer_does_not_stop_the_others(seeded):
    plan = Plan()
    room = plan.add_room(plan.add_users(1))
    answers, answered = trio.open_memory_channel(1)
    async with seeded(plan) as pool, shielded_nursery() as nursery:
        batcher = Batcher(pool)
        nursery.start_soon(batcher.run)
        viewer, target = await viewer_of(pool, room.members[0]), Target("channel", room.general)
        for body, done in [("first", lambda _: 1 / 0), ("second", answers.send_nowait)]:
            batcher.submit(Job(body, viewer, target, given(NewMessage, body=body), done))
        assert (await answered.receive()).message.body == "second"
