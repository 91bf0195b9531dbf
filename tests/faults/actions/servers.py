"""Joining and leaving servers, and managing them, their channels and their roles."""

from tests.faults.actions.choosing import Choosing, act, verb
from tests.faults.history import View

PERMISSIONS = ["manageChannels", "deleteMessages", "removeMembers", "banMembers"]


class ServerActions(Choosing):
    async def _join(self, account):
        invite = await self._order("invite", "GET", f"{self.path}/invite")
        if invite.succeeded:
            await account.main.call("join", "POST", "/servers/join", invite.answer, server=self.server)

    async def visit_a_server(self):
        """Join a lasting server of people."""
        people = [account for account in self.crowd.accounts.values() if account.kind == "human"]
        while not self.me.servers:
            (host := self._as(self._any(people)))._manage()
            if host.server in self.crowd.lasting:
                await host._join(self.me)
            await self.me.fetch(View("servers"))

    @act(15)
    async def bring_back(self):
        self._manage()
        for account in self.crowd.regulars.get(self.server, []):
            if self.server not in account.servers:
                if account.kind == "agent" and self.owner.kind == "human":
                    await self._as(self.owner).change_server(self.server, allowAgents=True)
                else:
                    await self._order("ban", "DELETE", f"{self.path}/bans/{account.id}", other=account.id, on=False)
                await self._join(account)

    async def _leave(self, account):
        await account.main.call("remove", "POST", f"{self.path}/leave", server=self.server, other=account.id)

    @act(1)
    async def leave(self):
        self._manage()
        await self._leave(self.me)

    @act(3)
    async def stir_the_hall(self):
        await self.crowd.hall.stir(self.random)

    async def _create_channel(self, private):
        body = {"name": self._name(), "private": private}
        if (call := await self._order("create channel", "POST", f"{self.path}/channels", body)).succeeded:
            await self._override(call.answer["id"], "everyone", "default", "allow")
        return call

    @act(1)
    async def create_or_delete_channel(self):
        self._manage()
        if len(self.channels) < 5:
            await self._create_channel(self._chance(0.6))
        else:
            await self._order("delete place", "DELETE", f"/channels/{self.extra}", id=self.extra)

    async def _admit(self, channel, member):
        path, body = f"/channels/{channel}/members", {"username": member.name}
        await self._order("list", "POST", path, body, channel=channel, other=member.id, on=True)

    @act(5)
    async def change_access(self):
        self._manage()
        channel, on = self.private, self._chance(0.6)
        if self._chance(0.4):
            path = f"/channels/{channel}/roles/{self.role}"
            await self._order("open", verb(on), path, channel=channel, role=self.role, on=on)
        elif on:
            await self._admit(channel, self.member)
        else:
            path = f"/channels/{channel}/members/{self.member.id}"
            await self._order("list", "DELETE", path, channel=channel, other=self.member.id, on=False)

    async def _override(self, channel, target, send, delete):
        path, body = f"/channels/{channel}/overrides/{target}", {"send": send, "delete": delete}
        await self._order("override", "PUT", path, body, channel=channel, target=target)

    @act(1)
    async def override(self):
        self._manage()
        settings = self.random.choices(["allow", "deny", "default"], [2, 1, 1], k=2)
        await self._override(self.extra, self._any(["everyone", self.role]), *settings)

    async def _create_role(self):
        body = {"name": self._name(), "permissions": self.random.sample(PERMISSIONS, 2)}
        if (call := await self._order("create role", "POST", f"{self.path}/roles", body)).succeeded:
            self.crowd.roles[self.server].append(call.answer["id"])

    @act(1)
    async def create_or_delete_role(self):
        self._manage()
        if len(roles := self.crowd.roles[self.server]) < 3:
            await self._create_role()
        else:
            roles.remove(self.role)
            await self._order("delete place", "DELETE", f"{self.path}/roles/{self.role}", id=self.role)

    @act(4)
    async def grant_role(self):
        self._manage()
        path, on = f"{self.path}/members/{self.member.id}/roles/{self.role}", self._chance(0.6)
        await self._order("grant", verb(on), path, other=self.member.id, role=self.role, on=on)

    @act(1)
    async def rename(self):
        self._manage()
        paths = {
            self.server: self.path,
            self.extra: f"/channels/{self.extra}",
            self.role: f"{self.path}/roles/{self.role}",
        }
        id, body = self._any(paths), {"name": self._name(), "permissions": self.random.sample(PERMISSIONS, 2)}
        await self._order("rename", "PATCH", paths[id], body, id=id)

    async def describe_channel(self, channel):
        body = {"topic": self._name(), "category": self._name() if self._chance(0.7) else None}
        await self._order("describe", "PATCH", f"/channels/{channel}", body, channel=channel)

    @act(2)
    async def describe(self):
        self._manage()
        await self.describe_channel(self._any(self.channels, {"id": 1})["id"])

    async def change_server(self, server, **changes):
        return await self.me.main.call("change server", "PATCH", f"/servers/{server}", changes, server=server)

    @act(1)
    async def rule(self):
        self._manage()
        if self._chance(0.3):
            await self._order("replace invite", "POST", f"{self.path}/invite")
        else:
            changes = self._any([{"allowAgents": False}, {"ownerId": self.member.id}])
            await self._as(self.owner).change_server(self.server, **changes)

    async def found_server(self, regulars, lasting=False):
        if not (made := await self.me.main.call("create server", "POST", "/servers", {"name": self._name()})).succeeded:
            return
        self.server, self.manager = made.answer["id"], self.me.main
        self.path, self.crowd.regulars[self.server] = f"/servers/{self.server}", regulars
        if self.me.kind == "human":
            await self.change_server(self.server, allowAgents=True)
        for account in regulars:
            await self._join(account)
        if lasting:
            self.crowd.lasting.add(self.server)
            general = (await self.me.fetch(View("channels"))).answer[-1]["id"]
            await self._override(general, "everyone", "default", "allow")
            await self._create_role()
            await self._create_channel(private=False)
            await self._admit((await self._create_channel(private=True)).answer["id"], regulars[1])

    @act(0.5)
    async def create_or_delete_server(self):
        passing = [server for server in self.me.servers.values() if server["id"] not in self.crowd.lasting]
        if server := self._any(passing):
            owner = self.crowd.accounts[server["ownerId"]].main
            await owner.call("delete place", "DELETE", f"/servers/{server['id']}", id=server["id"])
        else:
            await self.found_server([self.me, self._peer()])
