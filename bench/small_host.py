"""Hearth and its own Postgres under a hard cap on memory, in a cgroup below this process's. It takes root on Linux."""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import uvloop

from bench.clients import Http
from bench.contenders import Hearth
from bench.traffic import Talk
from bench.workloads import at_rate, percentiles
from hearth.db import bridge
from hearth.db.migrate import migrate
from hearth.serve.postgres import private_postgres
from testbed.ports import reserve_port
from testbed.seeding import Plan, Room, seed_hearth

CAP_BYTES = 512_000_000
PEOPLE = 1000
RATE = 50
_MOUNT = Path("/sys/fs/cgroup")


class Cgroup:
    def __init__(self) -> None:
        own = dict(line.split(":", 2)[1:] for line in Path("/proc/self/cgroup").read_text().splitlines())
        self._is_v1 = "memory" in own
        parent = Path(f"{_MOUNT}/memory{own['memory']}" if self._is_v1 else f"{_MOUNT}{own['']}")
        self.folder = parent / f"hearth-bench-{os.getpid()}"

    def cap(self) -> None:
        (self.folder / ("memory.limit_in_bytes" if self._is_v1 else "memory.max")).write_text(str(CAP_BYTES))
        if psutil.swap_memory().total:
            name, value = ("memory.memsw.limit_in_bytes", CAP_BYTES) if self._is_v1 else ("memory.swap.max", 0)
            (self.folder / name).write_text(str(value))

    def held_mb(self) -> float:
        """What the kernel can't take back: the processes' own memory, and Postgres's shared memory."""
        stat = self._table("memory.stat")
        return (stat["rss" if self._is_v1 else "anon"] + stat["shmem"]) / 1e6

    def peak_mb(self) -> float:
        """The kernel's cache of files counts too."""
        return int((self.folder / ("memory.max_usage_in_bytes" if self._is_v1 else "memory.peak")).read_text()) / 1e6

    def kills(self) -> int:
        return self._table("memory.oom_control" if self._is_v1 else "memory.events")["oom_kill"]

    def _table(self, name: str) -> dict[str, int]:
        return {key: int(value) for key, value in map(str.split, (self.folder / name).read_text().splitlines())}


@contextmanager
def capped_cgroup() -> Iterator[Cgroup]:
    try:
        cgroup = Cgroup()
        cgroup.folder.mkdir()
    except OSError as error:
        raise SystemExit(f"This machine refuses to make a memory cgroup ({error}).") from None
    try:
        try:
            cgroup.cap()
        except OSError as error:
            raise SystemExit(f"This machine refuses to cap a cgroup's memory ({error}).") from None
        yield cgroup
    finally:
        for _ in range(100):  # The last processes take a moment to leave.
            with suppress(OSError):
                cgroup.folder.rmdir()
                break
            time.sleep(0.1)
        else:
            print(f"{cgroup.folder} is still in use, and was not removed.", file=sys.stderr)


class CappedHearth(Hearth):
    """`hearth serve` with default settings, and so with a Postgres of its own."""

    def __init__(self, cgroup: Cgroup, data_dir: str) -> None:
        self.dsn, self.port, self._child = "", reserve_port(), None
        self.settings = {"HEARTH_DATA_DIR": data_dir}
        self._cgroup = cgroup

    def command(self) -> list[str]:
        return ["sh", "-c", 'echo $$ > "$0" && exec "$@"', f"{self._cgroup.folder}/cgroup.procs", *super().command()]


def serve_under_cap(seconds: int) -> None:
    plan = Plan()
    people = plan.add_users(PEOPLE)
    room = plan.add_room(people, people[:200], messages=10_000)
    with capped_cgroup() as cgroup, tempfile.TemporaryDirectory(prefix="hearth-bench-") as folder:
        with private_postgres(Path(folder)) as dsn:
            bridge.run(migrate, dsn)
            uvloop.run(seed_hearth(dsn, plan))
        hearth = CappedHearth(cgroup, folder)
        with hearth.running():
            print(f"Idle: {cgroup.held_mb():.0f} MB held.", flush=True)
            uvloop.run(_talk(hearth, room, cgroup, seconds))


async def _talk(hearth: Hearth, room: Room, cgroup: Cgroup, seconds: int) -> None:
    talk, http = await Talk.open(hearth, [room]), Http(hearth)
    for person in room.members:
        await http.request(person, "GET", f"/channels/{room.general}/messages")
    delays = talk.time_deliveries()
    await at_rate(talk.senders(len(room.moderators), "socket"), RATE, seconds)
    await talk.check()
    delay, lost = percentiles(delays), sum(socket.lost for socket in talk.sockets.values())
    print(f"{talk.messages:,} messages, {talk.messages / seconds:.1f} a second, each to {PEOPLE:,} people.")
    print(f"Delay: p50 {delay['p50']:.0f} ms, p99 {delay['p99']:.0f} ms.")
    print(f"At the end: {cgroup.held_mb():.0f} MB held. Peak, with cached files: {cgroup.peak_mb():.0f} MB.")
    if lost or cgroup.kills() or talk.messages < 0.99 * RATE * seconds:
        raise SystemExit(f"Hearth fell short: {lost} sockets were lost, and {cgroup.kills()} processes killed.")
