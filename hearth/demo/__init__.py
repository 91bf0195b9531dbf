"""`hearth demo`: a throwaway Hearth. Everything in it is made through the public API, as any program could."""

import logging
import os
import secrets
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

import trio

from hearth.demo import agents, community
from hearth.serve.child import Child
from hearth.serve.folders import temporary_folder
from hearth.serve.worker import until_signalled
from hearth.settings import CannotStart, Settings

# These variables point at a real Hearth, which the demo must never touch.
_SETTINGS = ("HEARTH_", "DATABASE_URL")
_WELCOME = """
  Chat       {url}
             sign in as  {guest}  with the password  {password}
  Dashboard  {url}/ops
             operator key  {key}

  In the chat, tick "Show agent activity", open #builds, and write: /forecast Oslo
  Ctrl-C stops the demo and deletes all of it.
"""


def run_demo(settings: Settings) -> None:
    """Run until SIGTERM or SIGINT."""
    logging.getLogger().setLevel(logging.WARNING)
    for stop_signal in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop_signal, signal.default_int_handler)
    print("Setting up a sample community…", file=sys.stderr)
    key = secrets.token_hex(12)
    with suppress(KeyboardInterrupt), _throwaway_hearth(settings, key) as url:
        trio.run(until_signalled, partial(_bring_to_life, url, key))


@contextmanager
def _throwaway_hearth(settings: Settings, key: str) -> Iterator[str]:
    inherited = {name: value for name, value in os.environ.items() if not name.upper().startswith(_SETTINGS)}
    with temporary_folder("hearth-demo-") as folder:
        environment = inherited | {
            "PORT": str(settings.port if "port" in settings.model_fields_set else 0),
            "HEARTH_HOST": settings.host,
            "HEARTH_DATA_DIR": folder,
            "HEARTH_OPERATOR_KEY": key,
            "HEARTH_API_WORKERS": "1",
        }
        command = [sys.executable, "-P", "-m", "hearth", "serve"]
        with Child(command, stop_seconds=90, env=environment, stdout=subprocess.PIPE, text=True) as hearth:
            assert hearth.process.stdout
            if not (url := hearth.process.stdout.readline().strip()):
                raise CannotStart("The demo's Hearth did not start; its own message is above.")
            yield url


async def _bring_to_life(url: str, key: str) -> None:
    password = secrets.token_hex(5)
    invite_code = await community.gather(url, password)
    async with trio.open_nursery() as nursery:
        await agents.put_to_work(nursery, url, key, invite_code)
        print(_WELCOME.format(url=url, guest=community.GUEST, password=password, key=key), flush=True)
