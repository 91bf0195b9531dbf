"""A server of quiet listeners who hold one role. The rest of the crowd is too small for rounds and group streams."""

import asyncio

from tests.faults.history import View

PLAIN_CHANNELS = 3
"""A change of the role updates each of these and the server, which is enough events for a group stream."""


class Hall:
    """Its accounts are agents, which cost no hashing. Only `stir` manages it."""

    def __init__(self, crowd, owner):
        self.crowd, self.owner = crowd, owner
        self.listeners = []
        self._moderating = False

    async def found(self, speakers, listeners):
        for n in range(listeners):
            self.listeners.append(await self.crowd.enter(f"agent_listener{n}"))
        self.id = (await self.owner.main.call("create server", "POST", "/servers", {"name": "hall"})).answer["id"]
        self.crowd.lasting.add(self.id)
        self.role = await self._create("role", "listeners", permissions=[])
        for n in range(PLAIN_CHANNELS):
            await self._create("channel", f"plain{n}", private=False)
        self.private = await self._create("channel", "backstage", private=True)
        for channel in (await self._create("channel", "stage", private=False), self.private):
            path, body = f"/channels/{channel}/overrides/everyone", {"send": "default", "delete": "allow"}
            await self._order("override", "PUT", path, body, channel=channel, target="everyone")
        invite = (await self._order("invite", "GET", f"/servers/{self.id}/invite")).answer
        joining = [*speakers, *self.listeners]
        await asyncio.gather(*(a.main.call("join", "POST", "/servers/join", invite, server=self.id) for a in joining))
        for listener in self.listeners:
            path = f"/servers/{self.id}/members/{listener.id}/roles/{self.role}"
            await self._order("grant", "PUT", path, other=listener.id, role=self.role, on=True)
        await self._change_role(self.listeners[0])

    async def stir(self, random):
        """Change what all the listeners may do, or see."""
        if random.random() < 0.7:
            await self._change_role(random.choice(self.listeners))
        else:
            on, path = random.random() < 0.5, f"/channels/{self.private}/roles/{self.role}"
            await self._order("open", "PUT" if on else "DELETE", path, channel=self.private, role=self.role, on=on)

    async def _change_role(self, witness):
        """The witness's two answers, and the events between them, must agree."""
        self._moderating = not self._moderating
        body = {"name": f"listeners{next(self.crowd.serial)}", "permissions": ["deleteMessages"] * self._moderating}
        await witness.fetch(View("channels"))
        await self._order("rename", "PATCH", f"/servers/{self.id}/roles/{self.role}", body, id=self.role)
        await witness.fetch(View("channels"))

    async def _create(self, kind, name, **fields):
        call = await self._order(f"create {kind}", "POST", f"/servers/{self.id}/{kind}s", {"name": name, **fields})
        return call.answer["id"]

    async def _order(self, action, method, path, body=None, **about):
        return await self.owner.main.call(action, method, path, body, server=self.id, **about)
