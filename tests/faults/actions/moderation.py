"""Removals, bans, timeouts and reports. Each has a reason of its own, by which the checker knows it."""

import asyncio

from tests.faults.actions.choosing import act
from tests.faults.actions.messages import EMOJI, MessageActions
from tests.faults.actions.servers import ServerActions

LONGER_THAN_A_RUN = 7 * 24 * 3600


class ModerationActions(MessageActions, ServerActions):
    @act(1)
    async def remove(self):
        self._manage()
        other, reason = self.member.id, self._name()
        await self._order(
            "remove", "DELETE", f"{self.path}/members/{other}?reason={reason}", other=other, reason=reason
        )

    async def ban_account(self, account, *, former, deleting):
        body = {"reason": self._name(), "former": former, "deleteSeconds": LONGER_THAN_A_RUN * deleting}
        await self._order("ban", "PUT", f"{self.path}/bans/{account.id}", body, other=account.id, on=True)

    @act(2)
    async def ban(self):
        self._manage()
        if former := self._chance(0.3):
            await self._leave(self.member)
        await self.ban_account(self.member, former=former, deleting=self._chance(0.15))
        await self._join(self.member)

    async def ban_guest(self, server):
        """The guest's account has been deleted."""
        self._manage(server)
        await self.ban_account(self.me, former=True, deleting=True)

    async def _set_timeout(self, account, seconds):
        """None lifts it."""
        method, body = ("PUT", {"seconds": seconds, "reason": self._name()}) if seconds else ("DELETE", None)
        path = f"{self.path}/members/{account.id}/timeout"
        await self._order("time out", method, path, body, other=account.id, on=bool(seconds))

    async def try_everything(self, server):
        """Try all that a timeout stops."""
        own = [message for message in self.me.own if message["serverId"] == server]
        channels = [channel for channel in self.me.channels if channel["serverId"] == server]
        await self.say(self._any(channels, {"id": 1, "serverId": server}))
        await self.edit_message(self._message(own))
        await self.react_to(self._message(own)["id"], EMOJI[0])

    @act(3)
    async def time_out(self):
        """The member keeps trying as it begins, during it, and perhaps after leaving and coming back."""
        self._manage()
        member, is_brief = self._as(self.member), self._chance(0.3)
        imposing = self._set_timeout(self.member, 1 if is_brief else LONGER_THAN_A_RUN)
        await asyncio.gather(imposing, member.try_everything(self.server))
        if self._chance(0.2):
            await self._leave(self.member)
            await self._join(self.member)
        await member.try_everything(self.server)
        if not is_brief:
            await self._set_timeout(self.member, None)

    @act(5)
    async def pardon(self):
        """A lifting may have been refused, or lost."""
        self._manage()
        for account in self.crowd.regulars.get(self.server, []):
            if "timeout" in account.servers.get(self.server, ()):
                await self._set_timeout(account, None)

    async def report_message(self, message):
        path, body = f"/messages/{message['id']}/reports", {"reason": self._name()}
        if (await self._device().call("report", "POST", path, body, message=message["id"])).succeeded:
            self.crowd.reported.append(message)

    @act(5)
    async def report(self):
        await self.report_message(self._message())

    async def dismiss_reports(self, id):
        await self._device().call("dismiss", "DELETE", f"/messages/{id}/reports", message=id)

    @act(3)
    async def dismiss(self):
        here = [message for message in self.crowd.reported if message["serverId"] in self.me.servers]
        await self.dismiss_reports(self._message(here)["id"])
