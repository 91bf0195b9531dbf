"""A busy service, and a small one that shares one ordinary server with it."""

import random
from typing import NamedTuple

from testbed.seeding import Plan, Room


class Service(NamedTuple):
    plan: Plan
    rooms: dict[str, Room]
    """The servers whose owners are worth timing, keyed by what is special about each."""


def small() -> Service:
    plan = Plan()
    return Service(
        plan, {"ordinary": plan.add_room(plan.add_users(60), channels=5, messages=2000, threads=20, moderated=20)}
    )


def busy(messages: int = 1_000_000) -> Service:
    """10,000 accounts in 500 servers. A quarter of the messages are in the one of 5,000 members."""
    plan, rooms = small()
    rng = random.Random(0)
    crowd = plan.add_users(10_000 - len(plan.users))
    large = crowd[:5000]
    rooms["5,000 members, 100,000 unread"] = plan.add_room(
        large, large[1:50], channels=20, messages=messages // 4, unread=100_000, threads=1000, moderated=2000
    )
    each = (messages - sum(room.messages for room in plan.rooms)) // 498 + 1
    for n in range(498):
        members = rng.sample(crowd[1:-1], 60 if n == 0 else rng.randrange(5, 80))
        room = plan.add_room([crowd[-1], *members] if n < 100 else members, channels=5, messages=each)
        room.threads = 10 if n < 100 else 0
        rooms.setdefault("in 100 servers", room)
    return Service(plan, rooms)


def one_server(messages: int) -> Service:
    """The most that a search can have to look through."""
    plan = Plan()
    room = plan.add_room(plan.add_users(2000), channels=20, messages=messages, threads=1000, moderated=2000)
    return Service(plan, {"all messages": room})
