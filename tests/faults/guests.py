"""Passing people: each signs up, joins a server, changes password, is suspended and restored, and is deleted.

Some are then banned, and their messages deleted.
"""

import asyncio

from tests.faults.actions import WEIGHTS, Turn
from tests.faults.history import View
from tests.faults.waiting import insist, until

ACTIONS = (
    "send",
    "reply",
    "send_direct",
    "mark_read",
    "edit",
    "delete",
    "react",
    "look",
    "block",
    "change_display_name",
)
TURNS = 5
"""Between one stage of a visit and the next."""
SECONDS_BETWEEN_GUESTS = 2


async def receive_guests(crowd):
    """One at a time. The last one's visit ends, too, before this returns."""
    while crowd.busy:
        if guest := await crowd.enter(f"guest{next(crowd.serial)}"):
            await _Visit(crowd, guest).run()
            await asyncio.sleep(SECONDS_BETWEEN_GUESTS * crowd.busy)


class _Visit:
    def __init__(self, crowd, me):
        self.crowd, self.me, self.turn = crowd, me, Turn(crowd, me)

    async def run(self):
        self.me.main.persists = True
        await self.turn.visit_a_server()
        for stage in (self.turn.change_password, self._be_suspended):
            await self.turn.add_spare()
            await self._act()
            await stage()
        await self._act()
        servers = list(self.me.servers.values())
        await self._be_deleted()
        if servers and self.me.random.random() < 0.5:
            await self.turn.ban_guest(servers[0])

    async def _act(self):
        for action in ["send", *self.me.random.choices(ACTIONS, [WEIGHTS[name] ** 0.5 for name in ACTIONS], k=TURNS)]:
            await self.me.refetch()
            await getattr(self.turn, action)()

    async def _set_suspended(self, on):
        method, path = "PUT" if on else "DELETE", f"/operator/accounts/{self.me.id}/suspension"
        await insist(lambda: self.crowd.door.call("suspend", method, path, other=self.me.id, on=on))

    async def _be_suspended(self):
        await asyncio.gather(self.turn.send(), self._set_suspended(True))
        await self._act()
        await self._set_suspended(False)

    async def _be_deleted(self):
        """Nothing is replayed afterwards, so the guest first catches up, and the call says how far."""
        me = self.me
        while not (fetch := await insist(lambda: me.fetch(View("servers")))).succeeded:
            await self._set_suspended(False)  # A suspension that got no answer has landed late.
        await until(lambda: me.main.seq >= fetch.seq)
        me.main.persists = False

        def delete(password):
            return me.main.call("delete account", "POST", "/me/delete", {"password": password}, caught_up=fetch.began)

        await insist(lambda: me.with_password(delete))
        await self.turn.send()
