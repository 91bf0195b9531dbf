"""The servers under test: how to run each, and how to speak to it."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from random import getrandbits
from typing import Literal
from urllib.parse import urlsplit

import asyncpg
import orjson
import psutil
import uvloop

from bench.peer_seeding import PEERS, seed_peer
from hearth.db import bridge
from hearth.db.migrate import migrate
from hearth.serve.postgres import private_postgres
from testbed.ports import reserve_port
from testbed.seeding import Plan, Room, User, seed_hearth, wait_for_search_index

OPERATOR_KEY = "the-operator-key-of-the-benchmarks"

Change = Literal["edit", "react", "unreact"]


class Postgres:
    """One throwaway Postgres for all contenders, set up as Hearth sets up its own: fully durable."""

    def __init__(self, dsn: str, folder: Path) -> None:
        self._dsn = dsn
        self.process = psutil.Process(int((folder / "postgres/postmaster.pid").read_text().split()[0]))

    def new_database(self, name: str) -> str:
        async def create() -> None:
            db = await asyncpg.connect(self._dsn)
            await db.execute(f'drop database if exists "{name}"')
            await db.execute(f'create database "{name}"')
            await db.close()

        uvloop.run(create())
        return f"postgresql:///{name}?{urlsplit(self._dsn).query}"


@contextmanager
def throwaway_postgres() -> Iterator[Postgres]:
    with tempfile.TemporaryDirectory(prefix="hearth-bench-") as folder, private_postgres(Path(folder)) as dsn:
        yield Postgres(dsn, Path(folder))


def cpu_seconds(root: psutil.Process) -> float:
    """The CPU time of a process and all its descendants, including those that have ended."""
    total = 0.0
    for process in [root, *root.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


class Contender:
    name: str
    ready = b"READY"
    ping = b"\x89\x00"
    paged: bytes
    sent = b'"status":201,"id":'
    """What comes before a new message's id in its ack."""

    def __init__(self, postgres: Postgres, plan: Plan, database: str = "") -> None:
        self.postgres = postgres
        self.dsn = postgres.new_database(database or type(self).__name__.lower())
        self.port: int = reserve_port()
        self._child: subprocess.Popen[bytes] | None = None
        self.settings: dict[str, str] = {}
        self.seed(plan)

    def seed(self, plan: Plan) -> None:
        uvloop.run(seed_peer(self.dsn, plan))

    def command(self) -> list[str]:
        raise NotImplementedError

    @property
    def process(self) -> psutil.Process:
        assert self._child
        return psutil.Process(self._child.pid)

    def memory(self) -> int:
        return sum(each.memory_info().rss for each in [self.process, *self.process.children(recursive=True)])

    def start(self) -> None:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HEARTH_")}
        environment |= {"DATABASE_URL": self.dsn, "PORT": str(self.port), "HEARTH_OPERATOR_KEY": OPERATOR_KEY}
        environment |= self.settings
        self._log = tempfile.TemporaryFile("w+")  # noqa: SIM115 - `stop` closes it
        self._child = subprocess.Popen(self.command(), env=environment, stdout=subprocess.PIPE, stderr=self._log)
        self.wait_until_up(self._child)

    def wait_until_up(self, child: "subprocess.Popen[bytes]") -> None:
        while child.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.05)
        raise SystemExit(f"{self.name} did not start.")

    def stop(self) -> None:
        if self._child:
            self._child.terminate()
            self._child.communicate()
            with self._log as log:
                log.seek(0)
                sys.stderr.writelines(f"{self.name}: {line}" for line in log if '"level": "info"' not in line)
            self._child = None

    @contextmanager
    def running(self) -> Iterator[None]:
        try:
            self.start()
            yield
        finally:
            self.stop()

    def credentials(self, user: User) -> str:
        return f"Authorization: Bearer {user.secret}"

    def socket_path(self) -> str:
        return "/ws"

    def hello(self, user: User) -> bytes | None:
        """What a client says first, once the socket is open."""
        return None

    pong: bytes | None = None
    """The text that answers `ping`, if that isn't a WebSocket ping."""

    def send_frame(self, room: Room, body: str, ref: int) -> bytes:
        raise NotImplementedError

    def change_frame(self, change: Change, room: Room, message_id: int, text: str) -> bytes:
        """`text` is the new body, or the emoji."""
        raise NotImplementedError

    def page_frame(self, room: Room, unshared: bool) -> bytes:
        """Asks for a room's latest page. Its answer holds `paged`. With `unshared`, no kept page may answer it."""
        raise NotImplementedError

    def send_request(self, body: str) -> bytes:
        """The body of a send by HTTP."""
        return orjson.dumps({"content": body})


def _peer_packages() -> Path:
    if not (PEERS / "node_modules").exists():
        subprocess.run(["npm", "ci", "--silent"], cwd=PEERS, check=True)
    return PEERS / "node_modules"


class Bun(Contender):
    name = "Bun"
    paged = b'"page":['

    def command(self) -> list[str]:
        return [str(_peer_packages() / ".bin/bun"), str(PEERS / "bun.js")]

    def send_frame(self, room: Room, body: str, ref: int) -> bytes:
        return orjson.dumps({"type": "send", "ref": ref, "channel": room.general, "content": body})

    def change_frame(self, change: Change, room: Room, message_id: int, text: str) -> bytes:
        return orjson.dumps({"type": change, "ref": 0, "channel": room.general, "id": message_id, "text": text})

    def page_frame(self, room: Room, unshared: bool) -> bytes:
        return orjson.dumps({"type": "page", "ref": 0, "channel": room.general})


class SocketIO(Contender):
    name = "Socket.IO"
    paged = b"430[["
    ping = b"\x81\x012"
    pong = b"3"

    def command(self) -> list[str]:
        _peer_packages()
        return ["node", str(PEERS / "socketio.js")]

    def change_frame(self, change: Change, room: Room, message_id: int, text: str) -> bytes:
        return b"420" + orjson.dumps([change, {"channel": room.general, "id": message_id, "text": text}])

    def page_frame(self, room: Room, unshared: bool) -> bytes:
        return b"420" + orjson.dumps(["page", {"channel": room.general}])

    def socket_path(self) -> str:
        return "/socket.io/?EIO=4&transport=websocket"

    def hello(self, user: User) -> bytes:
        return b"40" + orjson.dumps({"token": user.secret})

    def send_frame(self, room: Room, body: str, ref: int) -> bytes:
        return b"42%d%b" % (ref, orjson.dumps(["send", {"channel": room.general, "content": body}]))


_CHANGES = {
    "edit": ("message.edit", "body"),
    "react": ("reaction.add", "emoji"),
    "unreact": ("reaction.remove", "emoji"),
}


class Hearth(Contender):
    name = "Hearth"
    ready = b'"type":"ready"'
    paged = b'"asOf":'
    sent = b'"status":201,"messageId":'

    def seed(self, plan: Plan) -> None:
        bridge.run(migrate, self.dsn)
        uvloop.run(seed_hearth(self.dsn, plan))
        with self.running():
            uvloop.run(wait_for_search_index(self.dsn))

    def command(self) -> list[str]:
        return [sys.executable, "-m", "hearth", "serve"]

    def wait_until_up(self, child: "subprocess.Popen[bytes]") -> None:
        if not any(b"http://" in line for line in child.stdout or ()):
            raise SystemExit("Hearth did not start.")

    def credentials(self, user: User) -> str:
        return super().credentials(user) if user.kind == "agent" else f"Cookie: hearth_session={user.secret}"

    def send_frame(self, room: Room, body: str, ref: int) -> bytes:
        frame = {"type": "message.send", "ref": ref, "channelId": room.general, "body": body, "nonce": _nonce()}
        return orjson.dumps(frame)

    def change_frame(self, change: Change, room: Room, message_id: int, text: str) -> bytes:
        kind, field = _CHANGES[change]
        return orjson.dumps({"type": kind, "ref": 0, "messageId": message_id, field: text})

    def page_frame(self, room: Room, unshared: bool) -> bytes:
        query = f"?before={2**53 - 1 - getrandbits(40)}" if unshared else ""
        return orjson.dumps({"type": "get", "ref": 0, "path": f"/channels/{room.general}/messages{query}"})

    def send_request(self, body: str) -> bytes:
        return orjson.dumps({"body": body, "nonce": _nonce()})


def _nonce() -> str:
    """Random, and as long as the client library's."""
    return f"{getrandbits(128):032x}"


class Node(Hearth):
    """One of several. The `first` seeds the database that they share."""

    def __init__(self, postgres: Postgres, plan: Plan, first: Hearth | None, bus_url: str) -> None:
        self._first, self._bus_url = first, bus_url
        super().__init__(postgres, plan, "spare" if first else "nodes")

    def seed(self, plan: Plan) -> None:
        if self._first:
            self.dsn = self._first.dsn
        else:
            super().seed(plan)

    def command(self) -> list[str]:
        return ["env", f"HEARTH_BUS_URL={self._bus_url}", "HEARTH_API_WORKERS=1", *super().command()]
