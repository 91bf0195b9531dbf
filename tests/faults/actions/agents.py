"""Agents' buttons and commands."""

from tests.faults.actions.choosing import Choosing, act


class AgentActions(Choosing):
    async def press_button(self, id):
        await self._device().call("press", "POST", f"/messages/{id}/actions/go", message=id)

    @act(12)
    async def press(self):
        await self.press_button(self._message(self.me.with_buttons)["id"])

    @act(3)
    async def declare_commands(self):
        await self.me.main.call("declare", "PUT", "/me/commands", {"commands": [{"name": self._name()}]})
