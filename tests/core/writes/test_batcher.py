from collections import Counter

import orjson
import trio

from hearth.core.access.transactions import account_locks, take_locks
from hearth.core.messages import building
from hearth.core.writes import backlogs
from hearth.core.writes.jobs import Action, Job, Target
from hearth.log import reading
from hearth.models.requests import Join, NewMessage, ReactionEmoji, ReadMark
from testbed.seeding import Plan
from tests.harness.in_process import batching, given, on_postgres, value, viewer_of, write


class Sender:
    def __init__(self, batcher, pool):
        self._batcher, self._pool = batcher, pool
        self._answers, self._answered = trio.open_memory_channel(2000)

    async def jobs(self, *jobs):
        """Each is a user, an action, a target and a request. They are all submitted at one moment."""
        viewers = {user: await viewer_of(self._pool, user) for user, *_ in jobs}
        for user, action, target, request in jobs:
            self._batcher.submit(Job(action, viewers[user], target, request, self._answers.send_nowait))

    async def outcomes(self, count):
        return [await self._answered.receive() for _ in range(count)]

    async def bodies(self, count):
        return [orjson.loads(outcome.json)["body"] for outcome in await self.outcomes(count)]


def send(user, room, body):
    return user, Action.SEND, Target("channel", room.general), given(NewMessage, body=body)


@on_postgres
async def test_a_locked_server_holds_up_only_its_own_senders(seeded):
    plan = Plan()
    ana, ben = plan.add_users(2)
    locked, free = plan.add_room([ana, ben], [ben]), plan.add_room([ana, ben], [ben])
    async with seeded(plan) as pool, batching(pool) as batcher:
        sender = Sender(batcher, pool)
        async with pool.connection() as db, db.transaction():
            await take_locks(db, [locked.id], changes_access=False)
            await sender.jobs(
                send(ana, free, "a1"), send(ana, locked, "a2"), send(ana, free, "a3"), send(ben, free, "b1")
            )
            assert await sender.bodies(2) == ["a1", "b1"]
            assert batcher.waiting == 2
        assert await sender.bodies(2) == ["a2", "a3"]


@on_postgres
async def test_a_locked_account_holds_up_only_the_jobs_that_need_it(seeded):
    plan = Plan()
    ana, ben, cyd = users = plan.add_users(3)
    room = plan.add_room(users)
    async with seeded(plan) as pool, batching(pool) as batcher:
        sender = Sender(batcher, pool)
        async with pool.connection() as db, db.transaction():
            await take_locks(db, account_locks([ana.id]), changes_access=False)
            mark = ana, Action.MARK, Target("channel", room.general), given(ReadMark)
            await sender.jobs(mark, send(ben, room, f"@{ana.name}"), send(cyd, room, "free"))
            assert await sender.bodies(1) == ["free"]
            assert batcher.waiting == 2
        assert {outcome.status for outcome in await sender.outcomes(2)} == {201, 204}


@on_postgres
async def test_mentioning_a_stranger_takes_no_lock_of_theirs(seeded):
    """If it did, a stream of such messages would keep the stranger's own jobs waiting."""
    plan = Plan()
    ana, ben, stranger = plan.add_users(3)
    room = plan.add_room([ana, ben])
    async with seeded(plan) as pool, batching(pool) as batcher:
        sender = Sender(batcher, pool)
        async with pool.connection() as db, db.transaction():
            await take_locks(db, account_locks([stranger.id]), changes_access=False)
            await sender.jobs(send(ana, room, f"@{stranger.name}"), send(ben, room, "next"))
            assert await sender.bodies(1) == [f"@{stranger.name}"]


@on_postgres
async def test_a_newcomer_hears_of_the_server_before_any_message_of_the_same_batch(seeded):
    plan = Plan()
    ana, ben = plan.add_users(2)
    room = plan.add_room([ana])
    async with seeded(plan) as pool, batching(pool) as batcher:
        sender = Sender(batcher, pool)
        await sender.jobs(send(ana, room, f"@{ben.name}"), (ben, Action.JOIN, None, given(Join, code=f"code{room.id}")))
        await sender.outcomes(2)
        async with pool.connection() as db:
            effects = await reading.effects_after(db, ben.id, 0, await db.value(f"select {reading.seq_of(ben.id)}"))
        types = [orjson.loads(b"{" + effect.tail)["type"] for effect in effects]
        assert types == ["server.added", "member.added", "message.created", "notification.created"]


@on_postgres
async def test_a_backlog_in_any_gateway_makes_only_that_homes_jobs_wait(seeded):
    plan = Plan()
    ana, ben = plan.add_users(2)
    behind, free = plan.add_room([ana]), plan.add_room([ben])
    async with seeded(plan) as pool, batching(pool) as batcher, pool.connection() as db:
        await backlogs.note(db, [behind.id])
        # A view whose time never runs out, so that the test doesn't race the clock.
        await db.execute("""alter table backlogs rename to noted; create view backlogs as
                            select home_id, clock_timestamp() + interval '0.9 s' as until from noted""")
        sender = Sender(batcher, pool)
        await sender.jobs(send(ana, behind, "later"), send(ben, free, "now"))
        assert await sender.bodies(1) == ["now"]
        assert batcher.waiting == 1
        await db.execute("delete from noted")
        assert await sender.bodies(1) == ["later"]


@on_postgres
async def test_a_crowd_joins_and_reacts_in_few_events(seeded):
    plan = Plan()
    owner, *crowd = plan.add_users(201)
    room = plan.add_room([owner], channels=3)
    async with seeded(plan) as pool, batching(pool) as batcher:
        sender = Sender(batcher, pool)
        await sender.jobs(*[(user, Action.JOIN, None, given(Join, code=f"code{room.id}")) for user in crowd])
        assert {orjson.loads(outcome.json)["id"] for outcome in await sender.outcomes(200)} == {room.id}
        message = Target("message", (await write(pool, *send(owner, room, "news"))).message_id)
        await sender.jobs(*[(user, Action.REACT, message, given(ReactionEmoji, emoji="🎉")) for user in crowd])
        assert {outcome.status for outcome in await sender.outcomes(200)} == {204}
        counts = await value(pool, "select array(select (payload->>'count')::int from log order by position)")
        assert [count for count in counts if count] == [64, 128, 192, 200]


@on_postgres
async def test_a_fault_in_one_answer_does_not_stop_the_others(seeded):
    plan = Plan()
    room = plan.add_room(plan.add_users(1))
    answers, answered = trio.open_memory_channel(1)
    async with seeded(plan) as pool, batching(pool) as batcher:
        viewer, target = await viewer_of(pool, room.members[0]), Target("channel", room.general)
        for body, done in [("first", lambda _: 1 / 0), ("second", answers.send_nowait)]:
            batcher.submit(Job(Action.SEND, viewer, target, given(NewMessage, body=body), done))
        assert orjson.loads((await answered.receive()).json)["body"] == "second"


@on_postgres
async def test_a_fault_in_one_job_fails_only_its_own_account(seeded, monkeypatch):
    plan = Plan()
    ana, ben, cyd = users = plan.add_users(3)
    room, build = plan.add_room(users), building.new_message
    monkeypatch.setattr(building, "new_message", lambda *given: 1 / 0 if "poison" in given else build(*given))
    async with seeded(plan) as pool, batching(pool) as batcher:
        sender = Sender(batcher, pool)
        await sender.jobs(send(ana, room, "first"), send(ben, room, "poison"), send(cyd, room, "last"))
        assert [outcome.status for outcome in await sender.outcomes(3)] == [201, 500, 201]
        assert await value(pool, "select array(select body from messages order by id)") == ["first", "last"]


@on_postgres
async def test_a_newcomer_who_leaves_at_once_is_gone_and_the_owner_may_not_go(seeded):
    plan = Plan()
    owner, newcomer, *crowd = plan.add_users(102)
    room = plan.add_room([owner, *crowd])
    join = newcomer, Action.JOIN, None, given(Join, code=f"code{room.id}")
    async with seeded(plan) as pool, batching(pool) as batcher:
        sender = Sender(batcher, pool)
        await sender.jobs(join, *[(user, Action.LEAVE, Target("server", room.id), None) for user in plan.users * 2])
        statuses = Counter(outcome.status for outcome in await sender.outcomes(205))
        assert statuses == {200: 1, 204: 101, 404: 101, 403: 2}
        assert await value(pool, "select array(select account_id from members)") == [owner.id]


@on_postgres
async def test_a_locked_out_job_keeps_its_turn_while_a_failed_batch_is_tried_in_parts(seeded, monkeypatch):
    plan = Plan()
    ana, ben, *others = users = plan.add_users(20)
    room, build = plan.add_room(users), building.new_message
    monkeypatch.setattr(building, "new_message", lambda *given: 1 / 0 if "poison" in given else build(*given))
    async with seeded(plan) as pool, batching(pool) as batcher:
        sender = Sender(batcher, pool)
        async with pool.connection() as db, db.transaction():
            await take_locks(db, account_locks([ana.id]), changes_access=False)
            free = [send(user, room, "free") for user in others]
            await sender.jobs(send(ana, room, "later"), send(ben, room, "poison"), *free)
            assert Counter(outcome.status for outcome in await sender.outcomes(19)) == {500: 1, 201: 18}
        assert await sender.bodies(1) == ["later"]
