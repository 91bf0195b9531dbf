"""Everything that people and agents do. They act on what they last heard, which may be stale, so races occur."""

import asyncio
from urllib.parse import quote

from tests.faults.history import View

EMOJI = ["👍", "🎉"]
PERMISSIONS = ["manageChannels", "deleteMessages", "removeMembers", "banMembers"]
WEIGHTS = {}
_FEEDS = {
    "channelId": "/channels/{}/messages",
    "conversationId": "/conversations/{}/messages",
    "parentId": "/messages/{}/replies",
}


def act(weight):
    def register(method):
        WEIGHTS[method.__name__] = weight
        return method

    return register


def _verb(on):
    return "PUT" if on else "DELETE"


class Turn:
    """One account's next action. Where there is nothing to choose from, it names an id that doesn't exist."""

    def __init__(self, crowd, me):
        self.crowd, self.me, self.random = crowd, me, me.random

    def _chance(self, odds):
        return self.random.random() < odds

    def _any(self, things, otherwise=None):
        return self.random.choice(list(things) or [otherwise])

    def _name(self):
        return f"n{next(self.crowd.serial)}"

    def _channel(self):
        """Pick one of this account's channels, or now and then one of another account's."""
        account = self._any(self.crowd.accounts.values()) if self._chance(0.03) else self.me
        unlimited = [channel for channel in account.channels if channel["canDelete"]]
        return self._any(unlimited if unlimited and self._chance(0.9) else account.channels, {"id": 1, "serverId": 1})

    def _message(self, messages=None):
        return self._any(self.me.recent if messages is None else messages, {"id": 1, "channelId": 1, "serverId": 1})

    def _peer(self, server=None):
        others = self.crowd.regulars.get(server, self.crowd.accounts.values())
        return self._any([other for other in others if other.kind == self.me.kind and other is not self.me], self.me)

    def _words(self, server):
        mention = f" @{self._peer(server).name}" if self._chance(0.05) else ""
        return f"m{next(self.crowd.serial)}{mention}{' long' * 350 if self._chance(0.01) else ''}"

    def _manage(self):
        """Pick a server, a fellow member, and who manages: its owner, or at times whoever's turn it is."""
        servers = [server for server in self.me.servers.values() if server["id"] != self.crowd.hall.id]
        server = self._any(servers, {"id": 1, "ownerId": self.me.id})
        self.server, self.path = server["id"], f"/servers/{server['id']}"
        self.owner = self.crowd.accounts[server["ownerId"]]
        self.manager = (self.owner if self._chance(0.85) else self.me).main
        self.member = self._peer(self.server)
        self.role = self._any(self.crowd.roles[self.server], 1)
        self.channels = [channel for channel in self.owner.channels if channel["serverId"] == self.server]
        self.extra = self._any([channel["id"] for channel in self.channels[1:]], 1)
        self.private = self._any([channel["id"] for channel in self.channels if channel["private"]], 1)

    async def _order(self, action, method, path, body=None, **about):
        return await self.manager.call(action, method, path, body, server=self.server, **about)

    async def _send(self, field, id, server):
        fields = {"body": self._words(server), "nonce": self._name()}
        device = self.me.device()

        async def attempt(**about):
            if device.ready and self._chance(0.97):
                return await device.frame("send", "message.send", {field: id, **fields}, **about)
            return await device.call("send", "POST", _FEEDS[field].format(id), fields, **{field: id}, **about)

        async def until_answered(**about):
            while (await attempt(**about)).status in (None, 502, 503, 504):
                pass

        if self._chance(0.02):
            await asyncio.gather(until_answered(), until_answered(again=True))
        else:
            await until_answered()

    @act(400)
    async def send(self):
        channel = self._channel()
        burst = self.random.randint(1, 10) if channel.get("canDelete") else 1
        await asyncio.gather(*(self._send("channelId", channel["id"], channel["serverId"]) for _ in range(burst)))
        if not channel.get("canDelete"):
            await asyncio.sleep(0.2)

    @act(100)
    async def reply(self):
        parent = self._message()
        await self._send("parentId", parent.get("parentId") or parent["id"], parent["serverId"])

    @act(15)
    async def send_direct(self):
        conversation = self._any(self.me.conversations)
        if not conversation or self._chance(0.2):
            call = await self.me.main.call("converse", "POST", "/conversations", {"username": self._peer().name})
            conversation = call.answer if call.succeeded else {"id": 1}
            self.me.outdated[View("conversations")] = None
        await self._send("conversationId", conversation["id"], None)

    @act(200)
    async def mark_read(self):
        message, device = self._message(), self.me.device()
        field = "channelId" if message["channelId"] else "conversationId"
        mark = {"messageId": message["id"]} if self._chance(0.7) else {}
        if device.ready and self._chance(0.95):
            await device.frame("read", "read.mark", {field: message[field], **mark})
        else:
            path = _FEEDS[field].format(message[field]).replace("messages", "read")
            await device.call("read", "POST", path, mark, **{field: message[field]})

    @act(5)
    async def read_inbox(self):
        await self.me.device().call("read inbox", "POST", "/notifications/read")

    async def _either_way(self, action, type, method, path, id, fields, **about):
        """Act on a message, over the socket or by HTTP."""
        device = self.me.device()
        if device.ready and self._chance(0.6):
            await device.frame(action, type, {"messageId": id, **fields}, message=id, **about)
        else:
            await device.call(action, method, f"/messages/{id}{path}", fields, message=id, **about)

    @act(15)
    async def edit(self):
        message = self._message(self.me.own)
        body = {"body": self._words(message["serverId"])}
        await self._either_way("edit", "message.edit", "PATCH", "", message["id"], body)

    @act(25)
    async def delete(self):
        id = self._message(self.me.own if self._chance(0.5) else None)["id"]
        await self._either_way("delete", "message.delete", "DELETE", "", id, {})

    async def react_to(self, id, emoji):
        for on in (True, False)[: 1 + self._chance(0.3)]:
            type, path = "reaction.add" if on else "reaction.remove", f"/reactions/{quote(emoji)}"
            await self._either_way("react", type, _verb(on), path, id, {"emoji": emoji}, on=on)

    @act(30)
    async def react(self):
        await self.react_to(self._message()["id"], self._any(EMOJI))

    @act(3)
    async def applaud(self):
        """A server's members react all at once, so that their reactions share batches and events."""
        message, emoji = self._message(), self._any(EMOJI)
        members = self.crowd.regulars.get(message["serverId"], [])
        await asyncio.gather(*(Turn(self.crowd, member).react_to(message["id"], emoji) for member in members))

    @act(3)
    async def stir_the_hall(self):
        await self.crowd.hall.stir(self.random)

    @act(50)
    async def look(self):
        await self.me.fetch(self._any(self.me.open.values()))

    @act(20)
    async def watch(self):
        """Fetch a busy feed and the unread counts twice, so that they change both during a fetch and between two."""
        channel = self._channel()
        for view in [View("feed", channel["id"], channel["serverId"]), View("channels")] * 2:
            await self.me.fetch(view)

    @act(10)
    async def open_something(self):
        channel, message = self._channel(), self._message()
        server = channel["serverId"]
        view = self._any(
            [View(kind, server, server) for kind in ("members", "roles", "bans")]
            + [View("feed", channel["id"], server)] * 3
            + [View("thread", message.get("parentId") or message["id"], message["serverId"])]
            + [View("direct", self._any(self.me.conversations, {"id": 1})["id"])]
        )
        self.me.open[view.kind] = view
        await self.me.fetch(view)

    @act(2)
    async def search(self):
        await self.me.fetch(View("search", self.random.randint(10, 99)))

    async def set_block(self, other, on):
        return await self.me.main.call("block", _verb(on), f"/blocks/{other}", other=other, on=on)

    @act(3)
    async def block(self):
        await self.set_block(self._peer().id, self._chance(0.4))

    async def set_view(self, server, on):
        return await self.me.main.call("view", "PUT", f"/servers/{server}/view", {"showAgents": on}, server=server)

    @act(3)
    async def show_agents(self):
        await self.set_view(self._any(self.me.servers, 1), self._chance(0.5))

    async def _join(self, account):
        invite = await self._order("invite", "GET", f"{self.path}/invite")
        if invite.succeeded:
            await account.main.call("join", "POST", "/servers/join", invite.answer, server=self.server)

    async def visit_a_server(self):
        """Join a lasting server of people."""
        people = [account for account in self.crowd.accounts.values() if account.kind == "human"]
        while not self.me.servers:
            (host := Turn(self.crowd, self._any(people)))._manage()
            if host.server in self.crowd.lasting:
                await host._join(self.me)
            await self.me.fetch(View("servers"))

    @act(15)
    async def bring_back(self):
        self._manage()
        for account in self.crowd.regulars.get(self.server, []):
            if self.server not in account.servers:
                if account.kind == "agent" and self.owner.kind == "human":
                    await Turn(self.crowd, self.owner).change_server(self.server, allowAgents=True)
                else:
                    await self._order("ban", "DELETE", f"{self.path}/bans/{account.id}", other=account.id, on=False)
                await self._join(account)

    @act(1)
    async def leave(self):
        self._manage()
        await self.me.main.call("remove", "POST", f"{self.path}/leave", server=self.server, other=self.me.id)

    @act(1)
    async def remove(self):
        self._manage()
        await self._order("remove", "DELETE", f"{self.path}/members/{self.member.id}", other=self.member.id)

    @act(2)
    async def ban(self):
        self._manage()
        await self._order("ban", "PUT", f"{self.path}/bans/{self.member.id}", other=self.member.id, on=True)
        await self._join(self.member)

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
            await self._order("open", _verb(on), path, channel=channel, role=self.role, on=on)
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
        await self._order("grant", _verb(on), path, other=self.member.id, role=self.role, on=on)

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

    async def change_server(self, server, **changes):
        return await self.me.main.call("change server", "PATCH", f"/servers/{server}", changes, server=server)

    @act(1)
    async def rule(self):
        self._manage()
        if self._chance(0.3):
            await self._order("replace invite", "POST", f"{self.path}/invite")
        else:
            changes = self._any([{"allowAgents": False}, {"ownerId": self.member.id}])
            await Turn(self.crowd, self.owner).change_server(self.server, **changes)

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

    def _limits(self):
        servers = [self._any(self.me.servers)] if self.me.servers and self._chance(0.6) else None
        return {"scope": "read" if self._chance(0.1) else "write", "serverIds": servers}

    async def add_spare(self):
        crowd, me = self.crowd, self.me
        if me.kind == "agent":
            call = await me.main.call("create token", "POST", "/tokens", {"name": self._name(), **self._limits()})
            if call.succeeded:
                header = f"Authorization: Bearer {call.answer['token']}"
                me.spare = crowd.add_device(me, header, token=call.answer["id"])
        else:
            await me.with_password(self._sign_in)

    async def _sign_in(self, password):
        crowd, me, body = self.crowd, self.me, {"username": self.me.name, "password": password}
        if (call := await crowd.door.call("sign in", "POST", "/auth/signin", body, other=me.id)).succeeded:
            me.spare = crowd.add_device(me, crowd.cookie())
        return call

    @act(0.5)
    async def change_password(self):
        """It signs the spare device out. The old password is then tried, and must be refused."""
        me = self.me

        def change(password):
            body = {"currentPassword": password, "newPassword": me.other_password}
            return me.main.call("change password", "PUT", "/me/password", body)

        if me.kind == "human" and (await me.with_password(change)).succeeded:
            me.swap_passwords()
            await self._sign_in(me.other_password)

    @act(2)
    async def change_spare(self):
        me, spare = self.me, self.me.spare
        if spare.signed_out:
            await self.add_spare()
        elif me.kind == "human":
            await spare.call("revoke", "POST", "/auth/signout", credential=spare.credential)
        elif self._chance(0.5):
            await me.main.call("limit", "PATCH", f"/tokens/{spare.token}", self._limits(), credential=spare.token)
        else:
            await me.main.call("revoke", "DELETE", f"/tokens/{spare.token}", credential=spare.token)
            await self.add_spare()
