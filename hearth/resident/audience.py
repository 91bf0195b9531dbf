"""Who may be told what. A reply's audience is everyone who can read its place, whoever asked."""

from hearth.client import Client, NotFound, Place
from hearth.models.shapes import ChannelInfo, MessageText
from hearth.resident.profile import Profile


def thread_of(message: MessageText) -> Place:
    """Where an answer to it goes."""
    if message.conversation_id:
        return Place(conversation_id=message.conversation_id)
    return Place(server_id=message.server_id, channel_id=message.channel_id, parent_id=message.parent_id or message.id)


def room_of(place: Place) -> int:
    """Its channel or conversation."""
    return place.channel_id or place.conversation_id or 0


def top_of(channel: ChannelInfo) -> Place:
    return Place(server_id=channel.server_id, channel_id=channel.id)


class Audiences:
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
        """A private channel other than this one is treated as missing: even its name isn't for this audience."""
        for channel in (await self.channels()).values():
            if channel.name == name.strip().removeprefix("#").lower() and await self.may_read(near, top_of(channel)):
                return channel
        raise NotFound("There is no such channel here.")

    async def may_read(self, audience: Place, source: Place) -> bool:
        """Its own room, and its server's public channels. Private ones never mix, since members come and go."""
        return room_of(source) == room_of(audience) or (
            source.server_id == audience.server_id and await self._is_public(source)
        )

    def may_read_library(self, audience: Place) -> bool:
        library = self._profile.settings.library
        return library is not None and audience.server_id in library.servers

    async def may_write_library(self, source: Place) -> bool:
        """Only if all who read the library could have read the work that led to the note."""
        library = self._profile.settings.library
        return library is not None and set(library.servers) == {source.server_id} and await self._is_public(source)

    async def _is_public(self, place: Place) -> bool:
        channel = await self.channel(place.channel_id)
        return channel is not None and not channel.private
