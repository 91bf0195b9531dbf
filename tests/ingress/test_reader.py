from contextlib import closing

import trio

from hearth.core.access.transactions import Reading, with_viewer
from hearth.core.access.viewer import digest_of
from hearth.ingress.reader import Reader
from hearth.ingress.signature import Input, Signature
from hearth.ingress.turns import AT_ONCE_PER_ACCOUNT, Turns
from testbed.seeding import Plan
from tests.harness.in_process import on_postgres


async def sleep(at: Reading, seconds: int) -> None:
    await at.one(with_viewer("select pg_sleep($2)"), seconds)


@on_postgres
async def test_one_accounts_slow_pages_leave_a_connection_for_everyone_else(seeded):
    plan, answered = Plan(), []
    hog, bystander = plan.add_users(2)

    async def read(user, seconds):
        await reader.read(Signature(sleep), Input({"seconds": seconds}, b"", b""), digest_of(user.kind, user.secret))
        answered.append(user)

    async with seeded(plan) as pool:
        with closing(Reader(pool, Turns())) as reader:
            await read(hog, "0")
            answered.clear()
            async with trio.open_nursery() as nursery:
                for _ in range(AT_ONCE_PER_ACCOUNT):
                    nursery.start_soon(read, hog, "2")
                    await trio.sleep(0.3)
                await read(bystander, "0")
    assert answered[0] == bystander
