"""The person actor and the registry, with no sockets and a virtual clock."""

import json
from collections import defaultdict
from contextlib import asynccontextmanager
from functools import partial

import trio
from trio.testing import wait_all_tasks_blocked

from hearth.core.access.viewer import Viewer
from hearth.core.actor.arrivals import Arrival
from hearth.core.actor.person import LINGER_SECONDS, Greeting
from hearth.gateway import rounds
from hearth.gateway.drafts import Drafts
from hearth.gateway.registry import Registry
from hearth.models.frames import Close, Ready
from hearth.models.shapes import Account
from tests.gateway.test_rounds import Writers

ROOM = 100


class Outlet:
    headers = defaultdict(lambda: b"\n")  # noqa: RUF012

    def __init__(self):
        self.frames, self.closed_with = [], None

    def write(self, frames):
        self.frames += map(json.loads, frames.split(b"\n")[1:])

    def send(self, text):
        self.frames.append(json.loads(text))

    def close(self, code):
        self.closed_with = code

    async def drained(self):
        await trio.lowlevel.checkpoint()

    @property
    def seen(self):
        return [frame.get("seq", frame["type"]) for frame in self.frames]

    @property
    def positions(self):
        return [frame["at"] for frame in self.frames if "at" in frame]


@asynccontextmanager
async def open_registry(writers=None):
    async with trio.open_nursery() as nursery:
        yield Registry(nursery, replay_pool=None, writers=writers, drafts=Drafts(pool=None))
        nursery.cancel_scope.cancel()


def join(registry, account_id, since=0, listen=lambda: None, server_ids=None, rooms=(ROOM,)):
    account = Account(id=account_id, username="ana", kind="agent")
    viewer = Viewer(account, account_id, "initial", False, server_ids, [], [])
    person = registry.person_for(Arrival(viewer, 0, list(rooms)))
    receiver = person.connect(Outlet(), viewer)
    ready = Ready(account=account, last_seq=receiver.seq, epoch="e", heartbeat_seconds=25)
    person.start(receiver, partial(person.greet, receiver, Greeting(ready, 0, since), listen))
    return person, receiver


def effect(position, home_id=ROOM, stream=ROOM):
    return position, stream, home_id, b'{"type":"x","at":%d}' % position, None


def control(position, **changes):
    return position, None, None, json.dumps(changes).encode(), None


async def test_what_is_posted_while_a_connection_starts_comes_after_ready():
    async with open_registry() as registry:
        _, receiver = join(registry, 1)
        registry.take([effect(1), effect(2)])
        await wait_all_tasks_blocked()
        registry.take([effect(3)])
        assert receiver.outlet.seen == ["ready", 1, 2, 3]


async def test_a_change_of_limits_falls_exactly_between_two_effects():
    async with open_registry() as registry:
        _, receiver = join(registry, 1)
        await wait_all_tasks_blocked()
        registry.take([effect(1), control(2, limit=[[1, 1, [7]]]), effect(3), effect(4, home_id=7), effect(5, None)])
        assert receiver.outlet.seen == ["ready", 1, 3, 4]


async def test_an_actor_lingers_with_its_replay_buffer_and_then_ends(autojump_clock):
    async with open_registry() as registry:
        person, receiver = join(registry, 1)
        await wait_all_tasks_blocked()
        person.stop_delivering(receiver)
        person.disconnect()
        registry.take([effect(1), effect(2)])
        await trio.sleep(LINGER_SECONDS - 1)
        _, receiver = join(registry, 1, since=1)
        await trio.sleep(LINGER_SECONDS)
        assert receiver.outlet.seen == [2, "ready"]
        person.stop_delivering(receiver)
        person.disconnect()
        await trio.sleep(LINGER_SECONDS + 1)
        assert not registry.people


async def test_a_fault_stays_in_its_actor():
    def broken():
        raise ZeroDivisionError

    async with open_registry() as registry:
        (_, failed_task), (old, failed_mail), (_, fine) = (
            join(registry, 1, listen=broken),
            *map(partial(join, registry), (2, 3)),
        )
        await wait_all_tasks_blocked()
        failed_mail.outlet.write = None
        registry.take([effect(1)])
        assert [receiver.outlet.closed_with for receiver in (failed_task, failed_mail, fine)] == [
            Close.FAULT,
            Close.FAULT,
            None,
        ]
        assert fine.outlet.seen == ["ready", 1]
        assert join(registry, 2)[0] is not old


async def test_a_small_room_is_served_while_a_large_one_is_still_being_written_to():
    async with open_registry(writers := Writers()) as registry:
        crowd = [join(registry, id)[1].outlet for id in range(1, 501)]
        bystander = join(registry, 501, rooms=[7])[1].outlet
        await wait_all_tasks_blocked()
        large = b'{"type":"x","body":"%b"}' % (b"%" * (rounds.BACKLOG_BYTES // 2))
        registry.take([effect(1)])
        registry.take([(2, ROOM, ROOM, large, None), (3, ROOM, ROOM, large, None), effect(4, 7, 7)])
        assert bystander.seen == ["ready", 1]
        assert not any(outlet.seen[1:] for outlet in crowd)
        assert writers == {ROOM} and await registry.rounds.backlogged() == [ROOM]
        await wait_all_tasks_blocked()
        assert all(outlet.seen == ["ready", 1, 2, 3] for outlet in crowd)
        assert not writers


async def test_a_revocation_comes_after_what_was_waiting_for_its_round():
    async with open_registry(Writers()) as registry:
        [first, *_] = [join(registry, id)[1].outlet for id in range(1, 101)]
        await wait_all_tasks_blocked()
        registry.take([effect(1), control(2, revoke=[[1, 1]])])
        assert (first.seen, first.closed_with) == (["ready", 1], Close.SIGNED_OUT)


async def test_the_log_s_order_holds_across_large_and_small_audiences_and_changes_of_subscription(autojump_clock):
    async with open_registry(Writers()) as registry:
        crowd = [join(registry, id, rooms=[ROOM, 200])[1].outlet for id in range(1, 101)]
        both, leaver = (join(registry, id, rooms=[ROOM, 200, 7])[1].outlet for id in (101, 102))
        joiner = join(registry, 103, rooms=[])[1].outlet
        await wait_all_tasks_blocked()
        swap = control(4, unsubscribe=[[102, ROOM]], subscribe=[[103, ROOM]])
        registry.take([effect(1), effect(2, 200, 200), effect(3), swap, effect(5), effect(6, 7, 7), effect(7)])
        await trio.sleep(1)
        assert all(outlet.positions == [1, 2, 3, 5, 7] for outlet in crowd)
        assert both.positions == [1, 2, 3, 5, 6, 7]
        assert leaver.positions == [1, 2, 3, 6]
        assert joiner.positions == [5, 7]
