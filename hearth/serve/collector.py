"""Keeping Python's garbage collector from pausing a process.

A full collection takes a good part of a second with 10,000 sockets open, and Python starts one whenever a quarter of
its objects are new, which steady reconnecting brings about every minute. Nearly all of our objects are freed by
reference counting, so full collections can be rare.
"""

import gc
import sys
from contextlib import suppress

import psutil
import trio

CHECK_SECONDS = 10
BLOCKS_PER_SOCKET = 200  # More than an idle one takes, with its actor.


async def collect_sparingly() -> None:
    """Keep the young collections small, and collect everything only once the heap has doubled.

    Growth that comes with new sockets is no sign of garbage, so it doesn't count.
    """
    gc.freeze()  # Objects from start-up are never garbage, so no collection need visit them.
    gc.set_threshold(2000, 2, 2**30)
    process = psutil.Process()
    live, sockets = sys.getallocatedblocks(), process.num_fds()
    while True:
        await trio.sleep(CHECK_SECONDS)
        if (blocks := sys.getallocatedblocks()) <= 2 * live:
            continue
        before = sockets
        with suppress(OSError):  # Counting them takes a descriptor, and there may be none to spare.
            sockets = await trio.to_thread.run_sync(process.num_fds)
        if blocks - BLOCKS_PER_SOCKET * max(sockets - before, 0) > 2 * live:
            gc.collect()
        live = sys.getallocatedblocks()
