"""Keeping Python's garbage collector from pausing a process.

A full collection takes a good part of a second with 10,000 sockets open, and Python starts one whenever a quarter of
its objects are new, which steady reconnecting brings about every minute. Nearly all of ours die by reference count.
"""

import gc
import sys

import trio

CHECK_SECONDS = 10


async def collect_sparingly() -> None:
    """Keep the young collections small, and collect everything only once the heap has doubled."""
    gc.freeze()  # What start-up made lives for ever.
    gc.set_threshold(2000, 2, 2**30)
    live = sys.getallocatedblocks()
    while True:
        await trio.sleep(CHECK_SECONDS)
        if sys.getallocatedblocks() > 2 * live:
            gc.collect()
            live = sys.getallocatedblocks()
