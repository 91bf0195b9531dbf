"""An agent that is in the middle of an answer."""

import json
import threading
from contextlib import contextmanager

from websockets.sync.client import connect

REPEAT_SECONDS = 0.2


@contextmanager
def drafting(agent, **frame):
    """Keeps repeating a draft, so that it never fades on a slow machine. Change the frame that it gives to write on."""
    stopped = threading.Event()

    def repeat():
        while not stopped.is_set():
            socket.send(json.dumps({"type": "draft", **frame}))
            stopped.wait(REPEAT_SECONDS)

    url = f"{agent.town.hearth.url.replace('http', 'ws')}/ws"
    with connect(url, additional_headers=agent.headers, proxy=None, max_queue=None) as socket:
        thread = threading.Thread(target=repeat)
        thread.start()
        try:
            yield frame
        finally:
            stopped.set()
            thread.join()
