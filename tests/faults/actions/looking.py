"""Fetching things."""

from tests.faults.actions.choosing import Choosing, act, thread_of
from tests.faults.history import View

_OF_A_SERVER = ("members", "roles", "bans", "timeouts", "reports", "agents")


class LookingActions(Choosing):
    @act(60)
    async def look(self):
        await self.me.fetch(self._any(self.me.open.values()))

    @act(20)
    async def look_twice(self):
        """Fetch a busy feed and the unread counts twice, so that they change both during a fetch and between two."""
        channel = self._channel()
        counts = View("threads" if self._chance(0.3) else "channels")
        for view in [View("feed", channel["id"], channel["serverId"]), counts] * 2:
            await self.me.fetch(view)

    @act(15)
    async def open_something(self):
        channel, message = self._channel(), self._message()
        server = channel["serverId"]
        view = self._any(
            [View(kind, server, server) for kind in _OF_A_SERVER]
            + [View(kind, channel["id"], server) for kind in ("feed", "feed", "feed", "pins")]
            + [View(kind, thread_of(message), message["serverId"]) for kind in ("thread", "follow")]
            + [View("direct", self._any(self.me.conversations, {"id": 1})["id"])]
        )
        self.me.open[view.kind] = view
        await self.me.fetch(view)

    @act(2)
    async def search(self):
        await self.me.fetch(View("search", self.random.randint(10, 99)))

    @act(6)
    async def search_words(self):
        """Look for a word that has just been sent, or for one that the index may hold by now."""
        recent = self._message().get("body", "").partition(" ")[0]
        word = recent if recent and self._chance(0.4) else f"m{self.random.randrange(next(self.crowd.serial))}"
        await self.me.fetch(View("words", word))

    @act(3)
    async def read_the_audit_log(self):
        server = self._any(self.me.servers, 1)
        await self.me.fetch(View("audit", server, server))
