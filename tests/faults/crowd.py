"""People and agents: their arrival, their random activity, and the reload that ends a run."""

import asyncio
import itertools
from collections import defaultdict, deque
from random import Random
from time import monotonic

from testbed.launcher import OPERATOR_KEY
from tests.faults.accounts import PASSWORDS, Account
from tests.faults.actions import WEIGHTS, Turn
from tests.faults.devices import Device
from tests.faults.hall import Hall
from tests.faults.history import View
from tests.faults.waiting import insist, until


class Crowd:
    def __init__(self, history, port, seed, tasks):
        self.history, self.port, self.seed = history, port, seed
        self.accounts, self.devices = {}, []
        self.hall = None
        self.regulars = {}
        """The accounts that join each server."""
        self.lasting = set()
        """The servers that nobody deletes."""
        self.roles = defaultdict(list)
        self.reported = deque(maxlen=20)
        self.serial = itertools.count(1)
        self.busy = True
        self._tasks = tasks
        self._connecting = []
        self.door = Device(history, port, 0, f"X-Operator-Key: {OPERATOR_KEY}")

    def add_device(self, account, header, **options):
        device = Device(self.history, self.port, account.id, header, **options)
        self.history.credentials[device.credential] = account.id, monotonic()
        self.devices = [other for other in self.devices if not other.signed_out] + [device]
        self._connecting.append(self._tasks.create_task(device.stay_connected()))
        return device

    def cookie(self):
        return f"Cookie: {self.door.answer_headers['set-cookie'].partition(';')[0]}"

    async def arrive(self, size, listeners):
        """Make the accounts, a third of them agents; one server for the agents; one for every four people; the hall."""
        for n in range(size):
            account = await self.enter(f"{'agent' if n % 3 == 2 else 'person'}{n}")
            self.accounts[account.id] = account
        people, agents = ([a for a in self.accounts.values() if a.kind == kind] for kind in ("human", "agent"))
        choose = Random(self.seed).sample
        await Turn(self, agents[0]).found_server(agents, lasting=True)
        for n in range(0, len(people), 4):
            regulars = dict.fromkeys(people[n : n + 4] + choose(people, 2) + choose(agents, 2))
            await Turn(self, people[n]).found_server(list(regulars), lasting=True)
        self.hall = Hall(self, agents[0])
        await self.hall.found(agents[1:], listeners)
        for account in self.accounts.values():
            await Turn(self, account).add_spare()

    async def enter(self, name):
        """A new account with its main device, or None if a fault spoiled a person's sign-up."""
        if name.startswith("agent"):
            made = (await self.door.call("create agent", "POST", "/agents", {"username": name})).answer
            shape, header = made["agent"], f"Authorization: Bearer {made['token']}"
        else:
            body = {"username": name, "password": PASSWORDS[0]}
            if not (call := await self.door.call("sign up", "POST", "/auth/signup", body)).succeeded:
                return None
            shape, header = call.answer, self.cookie()
        account = Account(shape, f"{self.seed} {name}")
        self.history.kinds[account.id] = account.kind
        account.main = account.spare = self.add_device(account, header, notice=account.notice)
        return account

    async def live(self, account):
        actions, weights = list(WEIGHTS), list(itertools.accumulate(WEIGHTS.values()))
        while self.busy:
            await account.refetch()
            await getattr(Turn(self, account), account.random.choices(actions, cum_weights=weights)[0])()
            await asyncio.sleep(0.001)

    async def reload(self):
        """Everyone reloads what they have open. Then all that is stored is read, by someone who may see it."""
        for account in self.accounts.values():
            await account.refetch()
        await asyncio.gather(*map(self._reload_open, self.accounts.values()))
        await asyncio.gather(*map(self._read_everything, self.accounts.values()))
        await asyncio.gather(*map(self._catch_up, [*self.accounts.values(), *self.hall.listeners]))

    async def _catch_up(self, account):
        seq = (await insist(lambda: account.fetch(View("servers")))).seq

        def behind():
            open_ = [device for device in self.devices if device.account == account.id and not device.signed_out]
            return [device.credential for device in open_ if not device.ready or device.seq != seq]

        try:
            await until(lambda: not behind())
        except TimeoutError:
            self.history.left_behind += behind()

    async def _reload_open(self, account):
        for view in account.open.values():
            await insist(lambda view=view: account.fetch(view))

    async def _read_everything(self, account):
        async def read(view, after=None, before=None):
            return (await insist(lambda: account.fetch(view, after, before))).answer

        async def read_history(view):
            page = await read(view, after=1)
            while page["hasMore"]:
                page = await read(view, page["messages"][-1]["id"])

        async def read_audit_log(view):
            page = await read(view)
            while page["hasMore"]:
                page = await read(view, before=page["entries"][-1]["id"])

        for blocked in await read(View("blocks")):
            await insist(lambda other=blocked["id"]: Turn(self, account).set_block(other, False))
        if account.kind == "agent":
            await read(View("tokens"))
        for conversation in account.conversations:
            await read_history(View("direct history", conversation["id"]))
        for id in [id for id, server in account.servers.items() if server["ownerId"] == account.id]:
            if account.kind == "human":
                await insist(lambda id=id: Turn(self, account).change_server(id, allowAgents=True))
                await insist(lambda id=id: Turn(self, account).set_view(id, True))
            for kind in ("members", "roles", "bans", "timeouts", "reports", "agents"):
                await read(View(kind, id, id))
            await read_audit_log(View("audit", id, id))
            for channel in [channel for channel in account.channels if channel["serverId"] == id]:
                for kind in ("overrides", "pins", "access")[: 2 + channel["private"]]:
                    await read(View(kind, channel["id"], id))
            await read_history(View("server history", id, id))

    def leave(self):
        for task in self._connecting:
            task.cancel()
        for device in [self.door, *self.devices]:
            device.network.cut()
