"""Which events make a client fetch a view again."""

_OF_MESSAGES = {
    "channels",
    "conversations",
    "inbox",
    "feed",
    "direct",
    "thread",
    "threads",
    "follow",
    "pins",
    "reports",
}
_NEED_PERMISSION = {"bans", "timeouts", "reports"}


class Switches:
    """Tells which `server.updated` events change what is seen of agents."""

    def __init__(self):
        self._last = {}

    def flipped_by(self, event):
        if "server" not in event:
            return False
        before = self._last.get(event["serverId"])
        self._last[event["serverId"]] = now = (event["server"]["showAgents"], event["server"]["allowAgents"])
        return now != before


def outdates(event, view, switched):
    """Whether a client has to refetch."""
    type, kind = event["type"], view.kind
    if type.startswith("block."):
        return kind in _OF_MESSAGES
    if kind in ("conversations", "direct", "blocks") or view.server not in (None, event.get("serverId")):
        return False
    if type in ("server.added", "server.removed"):
        return True
    if type == "server.updated":
        return kind in _NEED_PERMISSION or (switched and kind != "servers")
    if (kind, type) in (("reports", "reports.updated"), ("reports", "channel.updated"), ("agents", "member.added")):
        return True
    return type in ("channel.added", "channel.removed") and kind in _OF_MESSAGES
