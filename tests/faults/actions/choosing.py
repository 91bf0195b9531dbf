"""What all actions share: their weights, and the random choice of what to act on."""

WEIGHTS = {}


def act(weight):
    def register(method):
        WEIGHTS[method.__name__] = weight
        return method

    return register


def verb(on):
    return "PUT" if on else "DELETE"


def thread_of(message):
    """The id of the thread that a message is in, or could start."""
    return message.get("parentId") or message["id"]


class Choosing:
    """Where there is nothing to choose from, an action names an id that doesn't exist."""

    def __init__(self, crowd, me):
        self.crowd, self.me, self.random = crowd, me, me.random

    def _as(self, account):
        return type(self)(self.crowd, account)

    def _device(self):
        return self.me.spare if self._chance(0.3) and not self.me.spare.signed_out else self.me.main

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

    def _manage(self, server=None):
        """Pick a server, a fellow member, and who manages: its owner, or at times whoever's turn it is."""
        servers = [each for each in self.me.servers.values() if each["id"] != self.crowd.hall.id]
        server = server or self._any(servers, {"id": 1, "ownerId": self.me.id})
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
