"""What the agent may say where.

Everyone who can read a place reads the answers in it. So the rules depend on that place, called `readers`, and not on
who asked.
"""

from hearth.client import Client, NotFound, Place
from hearth.models.shapes import ChannelInfo, MessageText
from hearth.resident.policy.profile import Profile


def thread_of(message: MessageText) -> Place:
    """The place where an answer to the message goes: its thread or its conversation."""
    if message.conversation_id:
        return Place(conversation_id=message.conversation_id)
    return Place(server_id=message.server_id, channel_id=message.channel_id, parent_id=message.parent_id or message.id)


def feed_id_of(place: Place) -> int:
    """The id of the place's channel or conversation."""
    return place.channel_id or place.conversation_id or 0


def top_of(channel: ChannelInfo) -> Place:
    return Place(server_id=channel.server_id, channel_id=channel.id)


class Visibility:
    def __init__(self, client: Client, profile: Profile) -> None:
        self._client, self._profile = client, profile
        self._channels: dict[int, ChannelInfo] | None = None

    def forget_channels(self) -> None:
        self._channels = None

    async def channels(self) -> dict[int, ChannelInfo]:
        if self._channels is None:
            self._channels = {channel.id: channel for channel in await self._client.channels()}
        return self._channels

    async def channel(self, id: int | None) -> ChannelInfo | None:
        return (await self.channels()).get(id or 0)

    async def channel_named(self, name: str, near: Place) -> ChannelInfo:
        """Any other private channel is treated as missing, because even its name is private."""
        for channel in (await self.channels()).values():
            if channel.name == name.strip().removeprefix("#").lower() and await self.may_read(near, top_of(channel)):
                return channel
        raise NotFound("There is no such channel here.")

    async def may_read(self, readers: Place, source: Place) -> bool:
        """Readers may hear of their own channel or conversation, and of their server's public channels.

        Two private channels never share, even with the same members, because members come and go.
        """
        return feed_id_of(source) == feed_id_of(readers) or (
            source.server_id == readers.server_id and await self._is_public(source)
        )

    def may_read_library(self, readers: Place) -> bool:
        library = self._profile.settings.library
        return library is not None and readers.server_id in library.servers

    async def may_write_library(self, source: Place) -> bool:
        """A note may be written only if everyone who reads the library can read the place that it comes from."""
        library = self._profile.settings.library
        return library is not None and set(library.servers) == {source.server_id} and await self._is_public(source)

    async def _is_public(self, place: Place) -> bool:
        channel = await self.channel(place.channel_id)
        return channel is not None and not channel.private
