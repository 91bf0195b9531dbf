from contextlib import AsyncExitStack
from itertools import product

import pytest
import trio
from trio.testing import wait_all_tasks_blocked

from hearth.ingress.lines import Lines
from hearth.ingress.turns import CROWDED_SECONDS, READS_PER_SUBJECT, Turns
from hearth.models.errors import TooMany


@pytest.mark.parametrize(("from_both_ends", "order"), [(False, [0, 1, 2, 3, 4]), (True, [0, 4, 1, 3, 2])])
async def test_a_shared_line_serves_its_oldest_and_its_newest_in_turn(nursery, from_both_ends, order):
    lines, served = Lines(1, from_both_ends=from_both_ends), []

    async def wait(number):
        with await lines.enter("key"):
            served.append(number)

    with await lines.enter("key"):
        for number in range(5):
            nursery.start_soon(wait, number)
            await wait_all_tasks_blocked()
    await wait_all_tasks_blocked()
    assert served == order


async def test_whoever_gives_up_keeps_no_place(autojump_clock):
    lines = Lines(1)
    with await lines.enter("key"):
        with pytest.raises(TooMany):
            await lines.enter("key")
        with trio.CancelScope() as scope:
            scope.cancel()
            await lines.enter("key")
        assert scope.cancelled_caught and not lines.waiting("key")
    await lines.enter("key", seconds=0)


async def test_crowded_subjects_share_one_turn_and_a_stranger_waits_for_none_of_them(mock_clock, nursery):
    turns, running = Turns(), []

    async def read(account, subject):
        async with turns.take(account, subject, writes=False):
            running.append(subject)
            await trio.sleep_forever()

    async with AsyncExitStack() as earlier:
        for subject, n in product("ab", range(READS_PER_SUBJECT)):
            await earlier.enter_async_context(turns.take((subject, n), subject, writes=False))
        for subject, n in product("ab", range(50)):
            nursery.start_soon(read, f"{subject}{n}", subject)
        await wait_all_tasks_blocked()
    nursery.start_soon(read, "stranger", "elsewhere")
    await wait_all_tasks_blocked()
    assert len(running) == 2 and "elsewhere" in running
    mock_clock.jump(CROWDED_SECONDS)
    await wait_all_tasks_blocked()
    assert running.count("a") == running.count("b") == READS_PER_SUBJECT
