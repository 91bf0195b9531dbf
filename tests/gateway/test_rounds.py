from trio.testing import wait_all_tasks_blocked

from hearth.core.actor.runs import Run
from hearth.gateway.rounds import HOLD_BYTES, MAX_REST_SECONDS, Rounds
from hearth.gateway.streams import Deferred
from hearth.log.entries import Effect


class Writers(set):
    hold, release = set.add, set.remove


async def test_a_busy_home_rests_between_rounds_unless_its_writers_would_wait(mock_clock, nursery):
    finished, writers = [], Writers()
    rounds = Rounds(
        lambda people: len(list(people)), lambda runs, _: finished.append([r.number for r in runs]), writers
    )
    nursery.start_soon(rounds.run)

    async def add(*numbers, size=10):
        for number in numbers:
            rounds.add(1, range(100), Deferred(number, 1, Run([Effect(number, 1, 1, b"{" + b" " * size, None)])))
        await wait_all_tasks_blocked()

    await add(1, 2)
    await add(3)
    assert finished == [[1]]
    mock_clock.jump(MAX_REST_SECONDS)
    await add()
    assert finished == [[1], [2, 3]]
    await add(4, 5)
    await add(6, size=HOLD_BYTES)
    assert finished[2:] == [[4], [5, 6]] and not writers
