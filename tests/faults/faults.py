"""The faults. Those of machines block, so they run in a thread. Those of network links run in the clients' loop."""

import asyncio
import time
from functools import partial

from testbed.postgres import sql
from tests.harness.processes import frozen, kill, wait_gone

LONG_FREEZE_SECONDS = 11


class MachineFaults:
    def __init__(self, deployment, random, long_freeze_share):
        self.deployment, self.random, self._long_freeze_share = deployment, random, long_freeze_share
        self.kinds = {
            **{f"kill {kind}": partial(self._kill, kind) for kind in ("api", "gateway", "fanout")},
            **{f"freeze {kind}": partial(self._freeze, kind) for kind in ("api", "gateway", "fanout")},
            "kill hearth serve": self._kill_supervisor,
            "crash Postgres": partial(self._take_down, deployment.database, deployment.database.crash),
            "restart Postgres": partial(self._take_down, deployment.database, deployment.database.stop),
            "freeze Postgres": lambda: self._hold(deployment.database.processes()),
            "end Postgres's sessions": self._end_sessions,
            "cut a link to Postgres": partial(self._break_cable, "cut"),
            "silence a link to Postgres": partial(self._break_cable, "silent"),
        }
        if valkey := deployment.valkey:
            self.kinds |= {
                "rolling restart": self._restart_each,
                "lose a node": self._lose_node,
                "lose Valkey": partial(self._take_down, valkey, valkey.crash),
                "flush Valkey": valkey.flush,
                "freeze Valkey": lambda: self._hold(valkey.processes()),
            }

    def strike(self, kind):
        """Cause a fault. Three times in ten this doesn't wait for Hearth to recover, so that faults overlap."""
        self.kinds[kind]()
        if self.random.random() < 0.7:
            self.wait_healthy()

    def wait_healthy(self):
        for node in self.deployment.nodes:
            node.wait_healthy()

    def _node(self):
        return self.random.choice(self.deployment.nodes)

    def _pause(self):
        time.sleep(self.random.uniform(0.1, 1.5))

    def _kill(self, kind):
        kill([self.random.choice(self._node().workers(kind))])

    def _freeze(self, kind):
        self._hold([self.random.choice(self._node().workers(kind))])

    def _hold(self, processes):
        with frozen(processes):
            self._pause_at_times_for_long()

    def _break_cable(self, how):
        with self.random.choice(self.deployment.cables).broken(how):
            self._pause_at_times_for_long()

    def _pause_at_times_for_long(self):
        """The long pause outlasts the time for which Postgres lets a silent session keep its locks."""
        time.sleep(LONG_FREEZE_SECONDS if self.random.random() < self._long_freeze_share else 0)
        self._pause()

    def _kill_supervisor(self):
        node = self._node()
        supervisor, *children = node.processes()
        kill([supervisor])
        wait_gone(children)
        node.start()

    def _take_down(self, machine, stop):
        stop()
        self._pause()
        machine.start()

    def _end_sessions(self):
        ending = "select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'hearth'"
        sql(self.deployment.database_url, ending)

    def _restart_each(self):
        for node in self.deployment.nodes:
            node.restart()

    def _lose_node(self):
        node = self._node()
        self._take_down(node, lambda: kill(node.processes()))


class LinkFaults:
    """Faults of the clients' network links. Each strikes about a third of the devices."""

    def __init__(self, crowd, random):
        self.crowd, self.random = crowd, random
        self.kinds = {"cut links": self._cut, "stall links": self._stall, "delay links": self._delay}
        self.kinds["swallow links' traffic"] = self._swallow

    async def strike(self, kind):
        devices = self.random.sample(self.crowd.devices, len(self.crowd.devices) // 3)
        await asyncio.gather(*(self.kinds[kind](device.network, self.random.uniform(0.2, 2)) for device in devices))

    async def _cut(self, network, seconds):
        """Cut three times, so that the replays after a cut are cut too."""
        for _ in range(3):
            network.cut()
            await asyncio.sleep(seconds / 3)

    async def _stall(self, network, seconds):
        await network.stall(seconds)

    async def _delay(self, network, seconds):
        network.delay = seconds / 5
        await asyncio.sleep(seconds)
        network.delay = 0

    async def _swallow(self, network, seconds):
        network.swallow()
        await asyncio.sleep(seconds)
        network.cut()
