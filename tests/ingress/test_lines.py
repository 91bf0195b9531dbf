import pytest
import trio
from trio.testing import wait_all_tasks_blocked

from hearth.ingress.lines import Lines
from hearth.models.errors import TooMany


@pytest.mark.parametrize(("from_both_ends", "order"), [(False, [0, 1, 2, 3, 4]), (True, [0, 4, 1, 3, 2])])
async def test_a_shared_line_serves_its_oldest_and_its_newest_in_turn(nursery, from_both_ends, order):
    lines, served = Lines(1, from_both_ends=from_both_ends), []

    async def wait(number):
        await lines.enter("key")
        served.append(number)
        lines.leave("key")

    await lines.enter("key")
    for number in range(5):
        nursery.start_soon(wait, number)
        await wait_all_tasks_blocked()
    lines.leave("key")
    await wait_all_tasks_blocked()
    assert served == order


async def test_whoever_gives_up_keeps_no_place(autojump_clock):
    lines = Lines(1)
    await lines.enter("key")
    with pytest.raises(TooMany):
        await lines.enter("key")
    with trio.CancelScope() as scope:
        scope.cancel()
        await lines.enter("key")
    assert scope.cancelled_caught and not lines.waiting("key")
    lines.leave("key")
    await lines.enter("key", seconds=0)
