"""A scripted visit before the faults begin. It reaches the checks that a short random run might miss."""

import asyncio

from testbed.launcher import PATIENCE
from tests.faults.actions import Turn
from tests.faults.actions.moderation import LONGER_THAN_A_RUN
from tests.faults.history import View
from tests.faults.waiting import insist, until


async def take_tour(crowd):
    owner = next(account for account in crowd.accounts.values() if account.kind == "human")
    await until(lambda: all(device.ready for device in crowd.devices))
    async with asyncio.timeout(PATIENCE):
        await _Tour(crowd, owner).run()


class _Tour(Turn):
    """The turn of the first server's owner. Everyone takes the likelier way, such as the socket before HTTP."""

    def _chance(self, odds):
        return odds > 0.5

    async def run(self):
        await self.me.refetch()
        self._manage(next(server for server in self.me.servers.values() if server["ownerId"] == self.me.id))
        self.general, regulars = self.channels[0], self.crowd.regulars[self.server]
        self.asker, self.heckler, self.spammer = map(self._as, regulars[1:4])
        self.agent = self._as(regulars[-1])
        await self.set_view(self.server, True)
        for part in (self._talk, self._report, self._time_out, self._ban, self._use_an_agent, self._audit, self._type):
            await part()

    async def _look(self, turn, kind, id=None):
        await insist(lambda: turn.me.fetch(View(kind, id, self.server if isinstance(id, int) else None)))

    async def _post(self, turn, parent=None, **extras):
        """Returns the message, once its author has its event."""
        call = await (turn.reply_to(parent) if parent else turn.say(self.general, **extras))
        assert call.succeeded, call
        await until(lambda: turn.me.own and turn.me.own[-1]["body"] == call.about["body"])
        return turn.me.own[-1]

    async def _talk(self):
        asker = self.asker
        question = await self._post(asker)
        await asker.mark("parentId", question["id"], await self._post(self, question))
        await self._look(asker, "threads")
        answer = await self._post(self, question)
        await self._look(asker, "threads")
        await self.set_following(question["id"], False)
        await self._look(self, "follow", question["id"])
        await self._look(asker, "words", answer["body"])
        await self.edit_message(answer)
        await self.react_to(question["id"], "👍")
        await self.set_pin(question["id"], True)
        await self.describe_channel(self.general["id"])
        await asker.set_mute(self.general["id"], True)
        await asker.change_display_name()
        await self._look(asker, "channels")
        await self._look(self, "pins", self.general["id"])

    async def _report(self):
        rude = await self._post(self.spammer)
        await self.asker.report_message(rude)
        await self._look(self, "reports", self.server)
        await self.dismiss_reports(rude["id"])
        await self._look(self, "reports", self.server)
        await self.delete_message(rude["id"])

    async def _time_out(self):
        await self._post(member := self.heckler)
        await self._set_timeout(member.me, LONGER_THAN_A_RUN)
        await self._leave(member.me)
        await self._join(member.me)
        await self._look(member, "channels")
        await member.try_everything(self.server)
        await self._look(self, "timeouts", self.server)
        await self._set_timeout(member.me, None)

    async def _ban(self):
        spammer = self.spammer.me
        await self._post(self.spammer)
        await self._look(self, "feed", self.general["id"])
        await self._leave(spammer)
        await self.ban_account(spammer, former=True, deleting=True)
        await self._join(spammer)
        for kind, id in [("feed", self.general["id"]), ("bans", self.server), ("audit", self.server)]:
            await self._look(self, kind, id)
        await self._order("ban", "DELETE", f"{self.path}/bans/{spammer.id}", other=spammer.id, on=False)
        await self._join(spammer)

    async def _use_an_agent(self):
        limited = await self.agent.add_token(scope="read", serverIds=[self.server])
        await until(lambda: limited.ready)
        await self.agent.declare_commands()
        await self._look(self, "agents", self.server)
        await self.press_button((await self._post(self.agent, **self._buttons()))["id"])

    async def _audit(self):
        """A moderator reads the log, who sees neither agents nor the private channel."""
        moderator, body = self.heckler, {"name": self._name(), "permissions": ["banMembers"]}
        role = (await self._order("create role", "POST", f"{self.path}/roles", body)).answer["id"]
        path = f"{self.path}/members/{moderator.me.id}/roles/{role}"
        await self._order("grant", "PUT", path, other=moderator.me.id, role=role, on=True)
        await self.delete_message((await self._post(self.agent))["id"])
        await self._look(moderator, "audit", self.server)

    async def _type(self):
        """Any draft may be lost, so these are repeated until the owner has had one of each kind."""
        kinds = set()
        while len(kinds) < 2:
            await asyncio.sleep(0.05)
            await self.watch_places([self.general["id"]])
            for turn in (self.asker, self.agent):
                turn.write_draft("channelId", self.general["id"])
            kinds = {draft["author"]["kind"] for each in self.crowd.history.connections for _, draft in each.drafts}
