"""One run: a crowd at work on a deployment, while faults strike at even steps of its progress."""

import asyncio
from collections import Counter
from dataclasses import dataclass
from random import Random
from time import monotonic

import uvloop

from hearth.gateway.registry import SMALL_AUDIENCE
from tests.faults.crowd import Crowd
from tests.faults.faults import LinkFaults, MachineFaults
from tests.faults.guests import receive_guests
from tests.faults.history import History
from tests.faults.tour import take_tour
from tests.faults.waiting import until

SETTINGS = {"HEARTH_HEARTBEAT_SECONDS": 1, "HEARTH_REPLAY_SECONDS": 60}
"""These times are short, so that dead links are noticed and the log is pruned within a run."""


@dataclass
class Schedule:
    seed: int
    operations: int
    machine_faults: int
    link_faults: int
    accounts: int = 24
    listeners: int | None = None
    """By default, enough that some gateway has a large audience, however they are spread."""
    long_freeze_share: float = 0
    """The share of freezes, and of broken links to Postgres, that last `LONG_FREEZE_SECONDS`."""
    only: tuple[str, ...] = ()
    """The kinds of machine fault to use. Empty means all."""


def run(deployment, schedule, say=lambda line: None):
    """The seed fixes the order of faults and each account's random choices; the machine's timing decides the rest."""
    history = History()
    uvloop.run(_run(deployment, schedule, history, say))
    return history


async def _run(deployment, schedule, history, say):
    async def afflict(count, kinds, strike):
        """Every kind strikes once before any strikes again."""
        dice = Random(schedule.seed)
        deck = [kind for _ in range(count) for kind in dice.sample(list(kinds), len(kinds))]
        for n, kind in enumerate(deck[:count], 1):
            await reach(schedule.operations * n // (count + 1))
            history.faults.append((monotonic(), kind))
            say(f"{history.operations:>9,} operations, fault {len(history.faults)}: {kind}")
            await strike(kind)

    async def reach(operations):
        while (done := history.operations) < operations:
            await until(lambda done=done: history.operations > done)

    async with asyncio.TaskGroup() as tasks:
        crowd = Crowd(history, deployment.port, schedule.seed, tasks)
        machines = MachineFaults(deployment, Random(schedule.seed), schedule.long_freeze_share)
        links = LinkFaults(crowd, Random(schedule.seed))
        await crowd.arrive(schedule.accounts, schedule.listeners or (SMALL_AUDIENCE + 2) * deployment.gateways)
        await take_tour(crowd)
        history.operations = 0  # Faults are spread over what follows.
        living = [tasks.create_task(crowd.live(account)) for account in crowd.accounts.values()]
        living.append(tasks.create_task(receive_guests(crowd)))
        await asyncio.gather(
            afflict(
                schedule.machine_faults,
                schedule.only or machines.kinds,
                lambda kind: asyncio.to_thread(machines.strike, kind),
            ),
            afflict(schedule.link_faults, links.kinds, links.strike),
            reach(schedule.operations),
        )
        await asyncio.to_thread(machines.wait_healthy)
        crowd.busy = False
        await until(lambda: all(task.done() for task in living))
        say("Reloading")
        await crowd.reload()
        crowd.leave()


def resumes_on_another_node(history):
    """How often a device resumed on another node than its last."""
    last, count = {}, 0
    for connection in history.connections:
        if connection.frames:
            count += (
                connection.since is not None and last.get(connection.credential, connection.node) != connection.node
            )
            last[connection.credential] = connection.node
    return count


def summary(history):
    calls = history.calls
    answers = Counter(call.status or "none" for call in calls)
    accepted = Counter(call.action for call in calls if call.succeeded)
    opened = [connection for connection in history.connections if connection.frames]
    events = sum(seq is not None for connection in opened for seq, _ in connection.frames)
    drafts = sum(len(connection.drafts) for connection in opened)
    moved = resumes_on_another_node(history)
    return "\n".join(
        [
            f"{history.operations:,} operations in {calls[-1].ended - calls[0].began:.0f} s",
            f"{len(history.faults)} faults: {_tally(Counter(kind for _, kind in history.faults))}",
            f"Answers: {_tally(answers)}",
            f"Accepted: {_tally(accepted)}",
            f"{events:,} events and {drafts:,} drafts on {len(opened):,} connections; "
            f"{moved:,} resumed on another node",
        ]
    )


def _tally(counts):
    return ", ".join(f"{name} {count:,}" for name, count in counts.most_common())
