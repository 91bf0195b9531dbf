"""Waiting out a fault, in the clients' loop."""

import asyncio

from testbed.launcher import PATIENCE


async def insist(attempt):
    """Repeat a call until it has a definite answer."""
    async with asyncio.timeout(PATIENCE):
        while True:
            if (call := await attempt()).status and call.status < 500:
                return call


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not condition():  # noqa: ASYNC110 - many things could make it true
            await asyncio.sleep(0.05)
