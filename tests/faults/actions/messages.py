"""Sending messages, marking them read, and changing them."""

import asyncio
from urllib.parse import quote

from tests.faults.actions.choosing import Choosing, act, thread_of, verb
from tests.faults.history import View

EMOJI = ["👍", "🎉"]
_FEEDS = {
    "channelId": "/channels/{}/messages",
    "conversationId": "/conversations/{}/messages",
    "parentId": "/messages/{}/replies",
}


class MessageActions(Choosing):
    def _words(self, server):
        mention = f" @{self._peer(server).name}" if self._chance(0.05) else ""
        return f"m{next(self.crowd.serial)}{mention}{' long' * 350 if self._chance(0.01) else ''}"

    def _buttons(self):
        return {"actions": [{"id": "go", "label": self._name()}]}

    async def _send(self, field, id, server, **extras):
        """Returns the call that was answered."""
        if self.me.kind == "agent" and self._chance(0.1):
            extras = self._buttons()
        fields, device = {"body": self._words(server), "nonce": self._name(), **extras}, self._device()

        async def attempt(**about):
            if device.ready and self._chance(0.97):
                return await device.frame("send", "message.send", {field: id, **fields}, **about)
            return await device.call("send", "POST", _FEEDS[field].format(id), fields, **{field: id}, **about)

        async def until_answered(**about):
            while (call := await attempt(server=server, **about)).status in (None, 502, 503, 504):
                pass
            return call

        if self._chance(0.02):
            return (await asyncio.gather(until_answered(), until_answered(again=True)))[0]
        return await until_answered()

    async def say(self, channel, **extras):
        return await self._send("channelId", channel["id"], channel["serverId"], **extras)

    async def reply_to(self, message):
        return await self._send("parentId", thread_of(message), message["serverId"])

    @act(400)
    async def send(self):
        channel = self._channel()
        burst = self.random.randint(1, 10) if channel.get("canDelete") else 1
        await asyncio.gather(*(self.say(channel) for _ in range(burst)))
        if not channel.get("canDelete"):
            await asyncio.sleep(0.2)

    @act(100)
    async def reply(self):
        await self.reply_to(self._message(self.me.replies if self._chance(0.3) else None))

    @act(15)
    async def send_direct(self):
        conversation = self._any(self.me.conversations)
        if not conversation or self._chance(0.2):
            call = await self.me.main.call("converse", "POST", "/conversations", {"username": self._peer().name})
            conversation = call.answer if call.succeeded else {"id": 1}
            self.me.outdated[View("conversations")] = None
        await self._send("conversationId", conversation["id"], None)

    async def mark(self, field, id, message):
        device, mark = self._device(), {"messageId": message["id"]} if self._chance(0.7) else {}
        if device.ready and self._chance(0.95):
            await device.frame("read", "read.mark", {field: id, **mark})
        else:
            await device.call(
                "read", "POST", _FEEDS[field].format(id).rpartition("/")[0] + "/read", mark, **{field: id}
            )

    @act(170)
    async def mark_read(self):
        message = self._message()
        field = "channelId" if message["channelId"] else "conversationId"
        await self.mark(field, message[field], message)

    @act(30)
    async def mark_thread_read(self):
        reply = self._message(self.me.replies)
        await self.mark("parentId", thread_of(reply), reply)

    @act(5)
    async def read_inbox(self):
        await self._device().call("read inbox", "POST", "/notifications/read")

    async def _either_way(self, action, type, method, path, id, fields, **about):
        """Act on a message, over the socket or by HTTP."""
        device = self._device()
        if device.ready and self._chance(0.6):
            await device.frame(action, type, {"messageId": id, **fields}, message=id, **about)
        else:
            await device.call(action, method, f"/messages/{id}{path}", fields, message=id, **about)

    async def edit_message(self, message):
        fields = {"body": self._words(message["serverId"])}
        if self.me.kind == "agent" and self._chance(0.4):
            fields |= self._any([self._buttons(), {"actions": []}])
        await self._either_way("edit", "message.edit", "PATCH", "", message["id"], fields)

    @act(15)
    async def edit(self):
        await self.edit_message(self._message(self.me.own))

    async def delete_message(self, id):
        reason = self._name()
        await self._either_way("delete", "message.delete", "DELETE", f"?reason={reason}", id, {"reason": reason})

    @act(25)
    async def delete(self):
        await self.delete_message(self._message(self.me.own if self._chance(0.5) else None)["id"])

    async def set_pin(self, id, on):
        await self._device().call("pin", verb(on), f"/messages/{id}/pin", message=id, on=on)

    @act(8)
    async def pin(self):
        await self.set_pin(self._message()["id"], self._chance(0.7))

    async def react_to(self, id, emoji):
        for on in (True, False)[: 1 + self._chance(0.3)]:
            type, path = "reaction.add" if on else "reaction.remove", f"/reactions/{quote(emoji)}"
            await self._either_way("react", type, verb(on), path, id, {"emoji": emoji}, on=on)

    @act(30)
    async def react(self):
        await self.react_to(self._message()["id"], self._any(EMOJI))

    @act(3)
    async def applaud(self):
        """A server's members react all at once, so that their reactions share batches and events."""
        message, emoji = self._message(), self._any(EMOJI)
        members = self.crowd.regulars.get(message["serverId"], [])
        await asyncio.gather(*(self._as(member).react_to(message["id"], emoji) for member in members))
