"""Whose jobs go next, with no database."""

import random

from hearth.core.access.viewer import Viewer
from hearth.core.writes.jobs import NO_CONTENT, Action, Job, Location, Target
from hearth.core.writes.pacing import BURST_SECONDS, BYTES_PER_SECOND, EditPacer
from hearth.core.writes.queue import MAX_BYTES, MAX_WORK, Lane, Queue, homes_of
from hearth.models.shapes import Account


def job(account_id, home_id, action=Action.SEND, size=0):
    viewer = Viewer(Account(id=account_id, username="ana", kind="human"), 1, None, False, None, [], [])
    made = Job(action, viewer, Target("channel", home_id), None, print)
    made.location, made.size = Location(home_id), size
    return made


def queue_of(jobs):
    queue = Queue()
    for each in jobs:
        queue.add(each)
    return queue


def test_a_bystander_shares_neither_a_batch_nor_a_lane_with_a_crowd():
    queue = queue_of([*(job(id, 1) for id in range(1000)), bystander := job(1000, 2)])
    assert len(queue.take(Lane.CROWDED)) == MAX_WORK
    assert queue.take(Lane.SHARED) == [bystander]


def test_a_member_goes_in_the_next_batch_however_much_another_has_waiting():
    queue = queue_of([*(job(1, 1, size=8000) for _ in range(500)), member := job(2, 1)])
    batch = queue.take(Lane.CROWDED)
    assert member in batch and sum(each.size for each in batch) < MAX_BYTES + 8000


def test_every_job_goes_once_and_in_its_accounts_order_whatever_is_put_back():
    rng, queue, submitted, answered, running, paused = random.Random(1), Queue(), [], [], [], []
    while len(answered) < 3000:
        for _ in range(rng.choice([0, 0, 1, 30]) if len(submitted) < 3000 else 0):
            submitted.append(job(rng.randrange(12), rng.randrange(5), rng.choice([*[Action.SEND] * 5, *Action])))
            queue.add(submitted[-1])
        if batch := queue.take(rng.choice(list(Lane))):
            for other in running:
                assert not homes_of(batch) & homes_of(other)
                assert not {each.account.id for each in batch} & {each.account.id for each in other}
            running.append(batch)
        if running and rng.random() < 0.5:
            batch, waiting = running.pop(rng.randrange(len(running))), set()
            for each in batch:
                if each.account.id not in waiting and rng.random() < 0.9:
                    each.outcome = NO_CONTENT
                    answered.append(each)
                elif each.account.id not in waiting:
                    waiting.add(each.account.id)
                    each.paused, each.passed_over = True, each.passed_over + 3
                    paused.append(each)
            queue.settle(batch)
        if paused and rng.random() < 0.5:
            queue.resume(paused.pop(0))
    for id in range(12):
        mine = [each for each in answered if each.account.id == id]
        assert mine == [each for each in submitted if each.account.id == id][: len(mine)]


def test_rapid_edits_wait_by_their_size_and_audience_and_occasional_ones_never():
    pacer = EditPacer()
    assert [pacer.delay(1, 8000, 10_000, now) for now in (100, 102, 104)] == [0, 0, 0]
    large = [pacer.delay(2, 8000, 2, 100) for _ in range(40)]
    assert 8000 * 39 / BYTES_PER_SECOND < large[-1] + BURST_SECONDS < 12
    assert [pacer.delay(3, 10, 10_000, 100) for _ in range(10)][-1] > 3
    assert pacer.delay(4, 10, 10_000, 100) == 0
