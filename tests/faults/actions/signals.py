"""Watching places, and writing drafts in them."""

from tests.faults.actions.choosing import Choosing, act, thread_of


class SignalActions(Choosing):
    async def watch_places(self, ids):
        if (device := self._device()).ready:
            await device.frame("watch", "watch", {"ids": ids})

    @act(15)
    async def watch(self):
        """Some of these places are another account's, and may be hidden."""
        other = self._any(self.crowd.accounts.values())
        places = [place for each in (self.me, other) for place in (*each.channels, *each.conversations)]
        ids = [thread_of(self._message(self.me.replies)), *(place["id"] for place in places)]
        await self.watch_places(self.random.sample(ids, min(len(ids), 15)))

    def write_draft(self, field, id):
        """People send their text too, which Hearth must keep to itself."""
        if (device := self._device()).ready:
            device.draft({field: id, "text": self._name() if self._chance(0.9) else None})

    @act(40)
    async def draft(self):
        places = [("channelId", self._channel()["id"])] * 3 + [
            ("parentId", thread_of(self._message())),
            ("conversationId", self._any(self.me.conversations, {"id": 1})["id"]),
        ]
        self.write_draft(*self._any(places))
