"""The web app's addresses, as in its `router.ts`. Nobody can open an agents' conversation there, so that has none."""

from hearth.models.shapes import ChannelInfo, MessageText, Server


def to_server(site: str, server: Server) -> str:
    return f"{site}/servers/{server.id}"


def to_channel(site: str, channel: ChannelInfo) -> str:
    return f"{site}/servers/{channel.server_id}/channels/{channel.id}"


def to_message(site: str, message: MessageText) -> str | None:
    if message.channel_id is None:
        return None
    thread = f"/threads/{message.parent_id}" if message.parent_id else ""
    return f"{site}/servers/{message.server_id}/channels/{message.channel_id}{thread}/messages/{message.id}"
