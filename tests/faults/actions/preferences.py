"""What an account chooses for itself."""

from tests.faults.actions.choosing import Choosing, act, thread_of, verb


class PreferenceActions(Choosing):
    async def set_block(self, other, on):
        return await self.me.main.call("block", verb(on), f"/blocks/{other}", other=other, on=on)

    @act(3)
    async def block(self):
        await self.set_block(self._peer().id, self._chance(0.4))

    async def set_view(self, server, on):
        return await self.me.main.call("view", "PUT", f"/servers/{server}/view", {"showAgents": on}, server=server)

    @act(3)
    async def show_agents(self):
        await self.set_view(self._any(self.me.servers, 1), self._chance(0.5))

    async def set_following(self, parent, on):
        await self._device().call("follow", verb(on), f"/messages/{parent}/follow", message=parent, on=on)

    @act(12)
    async def follow(self):
        message = self._message(self._any([self.me.recent, self.me.replies, self.me.own]))
        await self.set_following(thread_of(message), self._chance(0.5))

    async def set_mute(self, channel, on):
        await self._device().call("mute", verb(on), f"/channels/{channel}/mute", channel=channel, on=on)

    @act(5)
    async def mute(self):
        await self.set_mute(self._any(self.me.channels, {"id": 1})["id"], self._chance(0.5))

    @act(2)
    async def change_display_name(self):
        name = self._name() if self._chance(0.8) else None
        await self.me.main.call("display name", "PATCH", "/me", {"displayName": name})
