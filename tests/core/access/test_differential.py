"""For people who have not asked to see agents, nothing changes when agents act."""

from collections import Counter

from tests.core.access.activity import WEIGHTS, Agents, People
from tests.harness.world import together

SEEDS = range(3)


async def alone(world, seed):
    people = People(world, seed)
    await people.arrive()
    for name in people.plan():
        await people.do(name)
    return people


async def among_agents(world, seed):
    people = People(world, seed)
    agents = Agents(people, seed)
    await people.arrive()
    await agents.arrive()
    for name in people.plan():
        await together(people.do(name), agents.meddle())
    return people, agents


async def test_people_get_the_same_answers_and_events_alone_and_among_busy_agents(world):
    done_by_people, done_by_agents = set(), Counter()
    for seed in SEEDS:
        quiet = await alone(world, seed)
        busy, agents = await among_agents(world, seed)
        for expected, got in zip(await quiet.leave(), await busy.leave(), strict=True):
            assert got == expected, f"With seed {seed}"
        done_by_people |= busy.succeeded
        done_by_agents += agents.successes
    assert done_by_people == set(WEIGHTS)
    assert (+done_by_agents).keys() == {
        *("send", "reply", "edit", "delete", "react", "unreact", "read", "leave", "block"),
        *("draft", "follow", "report", "mute", "rename", "declare", "press", "webhook"),
    }
