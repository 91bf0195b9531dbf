"""The views that one person or agent has open. They are refetched when docs/api.md says to."""

from collections import deque
from random import Random

from tests.faults.checker.refetching import Switches, outdates
from tests.faults.history import View

_PATHS = {
    "servers": "/servers",
    "channels": "/channels",
    "conversations": "/conversations",
    "inbox": "/notifications",
    "blocks": "/blocks",
    "tokens": "/tokens",
    "threads": "/threads",
    "members": "/servers/{}/members",
    "roles": "/servers/{}/roles",
    "bans": "/servers/{}/bans",
    "timeouts": "/servers/{}/timeouts",
    "reports": "/servers/{}/reports",
    "audit": "/servers/{}/audit",
    "agents": "/servers/{}/agents",
    "pins": "/channels/{}/pins",
    "follow": "/messages/{}/follow",
    "access": "/channels/{}/access",
    "overrides": "/channels/{}/overrides",
    "feed": "/channels/{}/messages?limit=20",
    "direct": "/conversations/{}/messages?limit=20",
    "thread": "/messages/{}/replies?limit=20",
    "search": "/search?q=m{}",
    "words": "/search/words?q={}",
    "server history": "/servers/{}/messages?limit=100",
    "direct history": "/conversations/{}/messages?limit=100",
}
PASSWORDS = ("correct horse", "battery staple")
_LISTS = ("servers", "channels", "conversations", "inbox", "blocks", "threads")


class Account:
    def __init__(self, account, seed):
        self.id, self.name, self.kind = account["id"], account["username"], account["kind"]
        self.random = Random(seed)
        self.main = self.spare = None
        self.password, self.other_password = PASSWORDS
        self.open = {kind: View(kind) for kind in _LISTS}
        self.outdated = dict.fromkeys(self.open.values())
        self.servers, self.channels, self.conversations = {}, [], []
        self.recent, self.own = deque(maxlen=30), deque(maxlen=10)
        self.replies, self.with_buttons = deque(maxlen=10), deque(maxlen=5)
        self._switches = Switches()

    def notice(self, event):
        if event["type"] == "message.created":
            (self.own if "nonce" in event else self.recent).append(message := event["message"])
            if message["parentId"]:
                self.replies.append(message)
            if message.get("actions"):
                self.with_buttons.append(message)
        elif event["type"].startswith(("server.", "channel.", "block.")):
            switched = self._switches.flipped_by(event)
            self.outdated |= {view: None for view in self.open.values() if outdates(event, view, switched)}
            if "server" in event:
                self.servers[event["serverId"]] = event["server"]

    def swap_passwords(self):
        self.password, self.other_password = self.other_password, self.password

    async def with_password(self, attempt):
        """A change that got no answer may have happened, so if the password is wrong this tries the other."""
        if (call := await attempt(self.password)).code != "wrong_password":
            return call
        self.swap_passwords()
        return await attempt(self.password)

    async def fetch(self, view, after=None, before=None):
        self.outdated.pop(view, None)
        path = _PATHS[view.kind].format(view.id) + (
            f"&after={after}" if after else f"?before={before}" if before else ""
        )
        about = {"view": view, "after": after, "before": before}
        if self.main.ready and self.random.random() < 0.5:
            call = await self.main.frame("fetch", "get", {"path": path}, **about)
        else:
            call = await self.main.call("fetch", "GET", path, **about)
        if not call.succeeded:
            if call.in_doubt and view in self.open.values():
                self.outdated[view] = None
        elif view.kind == "servers":
            self.servers = {server["id"]: server for server in call.answer}
        elif view.kind in ("channels", "conversations"):
            setattr(self, view.kind, call.answer)
        return call

    async def refetch(self):
        for view in list(self.outdated):
            await self.fetch(view)
