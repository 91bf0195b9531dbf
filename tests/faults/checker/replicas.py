"""A client's state: an answer plus the events after its `Hearth-Seq` must equal the next answer."""

from collections import defaultdict
from itertools import pairwise

EQUAL = "a client's state equals a reload"

DELETED_NAME = "[deleted]"

_OF_MESSAGES = {"channels", "conversations", "inbox", "feed", "direct", "thread"}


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
        return kind == "bans" or (switched and kind != "servers")
    return type in ("channel.added", "channel.removed") and kind in _OF_MESSAGES


def check(history, events, verdict):
    fetches = defaultdict(list)
    for call in history.calls:
        if call.action == "fetch" and call.succeeded and call.about["view"].kind in _REPLICAS:
            fetches[call.account, call.about["view"]].append(call)
    switched = {account: list(map(Switches().flipped_by, stream)) for account, stream in events.items()}
    for (account, view), calls in fetches.items():
        for earlier, later in pairwise(sorted(calls, key=lambda call: call.seq)):
            state, fresh = (_REPLICAS[view.kind](view, call.answer) for call in (earlier, later))
            for index in range(earlier.seq, later.seq):
                if outdates(event := events[account][index], view, switched[account][index]):
                    break
                state.apply(event["type"], event)
            else:
                differences = state.differences(fresh)
                verdict.require(EQUAL, not differences, account, view, earlier.seq, later.seq, differences[:2])


class _List:
    """`puts` maps an event's type to its field that holds a new item, and `drops` to the one that names an old one."""

    def __init__(self, view, items, puts=(), drops=()):
        self.view, self.puts, self.drops = view, dict(puts), dict(drops)
        self.items = {item["id"]: item for item in items}
        self.floor = 0
        """The oldest id that the page covers."""

    def apply(self, type, event):
        if self.view.server not in (None, event.get("serverId")):
            return
        if type == "account.deleted":
            self.items = {id: _without_name(item, event["accountId"]) for id, item in self.items.items()}
        elif type in self.puts:
            item = event[self.puts[type]]
            self.items[item["id"]] = self.items.get(item["id"], {}) | item
        elif type in self.drops:
            named = event[self.drops[type]]
            self.items.pop(named["id"] if isinstance(named, dict) else named, None)
        else:
            self.adjust(type, event)

    def adjust(self, type, event):
        pass

    def differences(self, fresh):
        ids = [id for id in self.items.keys() | fresh.items.keys() if id >= max(self.floor, fresh.floor)]
        return [(self.items.get(id), fresh.items.get(id)) for id in ids if self.items.get(id) != fresh.items.get(id)]


def _without_name(value, account):
    if not isinstance(value, dict):
        return value
    if "username" in value and value["id"] == account:
        return value | {"username": DELETED_NAME}
    return {key: _without_name(each, account) for key, each in value.items()}


class _Members(_List):
    def __init__(self, view, members):
        puts = {"member.added": "member", "member.updated": "member"}
        super().__init__(view, members, puts, {"member.removed": "accountId"})

    def adjust(self, type, event):
        if type == "role.deleted":
            for member in self.items.values():
                member["roleIds"] = [id for id in member["roleIds"] if id != event["roleId"]]


class _Places(_List):
    """Channels or conversations, with their unread counts."""

    def __init__(self, view, places):
        put = ("channel.updated", "channel") if view.kind == "channels" else ("conversation.added", "conversation")
        super().__init__(view, places, [put])

    def adjust(self, type, event):
        about = event.get("message", event)
        place = self.items.get(about.get("channelId") or about.get("conversationId"))
        if place is None or about.get("parentId"):
            return
        if type == "read.updated":
            place.update(unread=event["unread"], lastReadId=event["lastReadId"])
        elif "nonce" in event:
            place.update(unread=0, lastReadId=about["id"])
        elif type == "message.created":
            place["unread"] += not about["blocked"]
        elif event.get("counted"):
            place["unread"] -= (about.get("messageId") or about["id"]) > (place["lastReadId"] or 0)


class _Feed(_List):
    def __init__(self, view, page):
        super().__init__(view, map(self._plain, page["messages"]), drops={"message.deleted": "messageId"})
        self.floor = min(self.items) if page["hasMore"] else 0
        self.early = []
        """Items that the page already held, although their events came after the page's seq."""

    def differences(self, fresh):
        return super().differences(fresh) + self.early

    @staticmethod
    def _plain(message):
        return message | {"reactions": {each["emoji"]: (each["count"], each["mine"]) for each in message["reactions"]}}

    def adjust(self, type, event):
        if type == "message.created":
            new = event["message"]
            if (new["parentId"] or new["channelId"] or new["conversationId"]) == self.view.id:
                self.early += [new] * (new["id"] in self.items)
                self.items[new["id"]] = self._plain(new)
        elif message := self.items.get(event.get("message", {}).get("id") or event.get("messageId")):
            _change(message, type, event)


def _change(message, type, event):
    if type == "message.updated":
        message.update(event["message"], **({"reactions": {}} if event["message"]["deleted"] else {}))
    elif type == "thread.updated":
        message["replyCount"] = event["replyCount"]
    elif type == "reaction.changed":
        _, mine = message["reactions"].pop(event["emoji"], (0, False))
        if event["count"]:
            message["reactions"][event["emoji"]] = (event["count"], event.get("mine", mine))


class _Inbox(_List):
    def __init__(self, view, inbox):
        super().__init__(view, map(self._plain, inbox["notifications"]))
        self.floor = min(self.items) if inbox["hasMore"] else 0
        self.unread = inbox["unread"]
        self.unread_known = True

    @staticmethod
    def _plain(notification):
        message = notification["message"]
        shown = {"message": message["id"], "server": message["serverId"], "body": message["body"]}
        return {"id": notification["id"], "read": notification["read"], **shown}

    def adjust(self, type, event):
        if type == "notification.created":
            self.items[event["notification"]["id"]] = self._plain(event["notification"])
            self.unread += 1
        elif type == "notification.removed":
            self.items.pop(event["notificationId"], None)
            self.unread -= not event["read"]
        elif type == "notifications.read":
            # If only one server's notifications were read, we can't tell how many of them lay beyond the page.
            self.unread_known = "serverId" not in event or (self.unread_known and not self.floor)
            for item in self.items.values():
                item["read"] |= event.get("serverId") in (None, item["server"])
            self.unread = sum(not item["read"] for item in self.items.values())
        elif type == "message.updated":
            for item in self.items.values():
                if item["message"] == event["message"]["id"]:
                    item["body"] = event["message"]["body"]

    def differences(self, fresh):
        miscounted = self.unread_known and self.unread != fresh.unread
        return super().differences(fresh) + ([("unread", self.unread, fresh.unread)] if miscounted else [])


def _list_of(field, puts, drops):
    return lambda view, items: _List(view, items, dict.fromkeys(puts, field), drops)


_REPLICAS = {
    "servers": _list_of("server", ["server.updated"], {}),
    "roles": _list_of("role", ["role.created", "role.updated"], {"role.deleted": "roleId"}),
    "bans": _list_of("account", ["ban.added"], {"ban.removed": "account"}),
    "blocks": _list_of("account", ["block.added"], {"block.removed": "account"}),
    "members": _Members,
    "channels": _Places,
    "conversations": _Places,
    "inbox": _Inbox,
    "feed": _Feed,
    "direct": _Feed,
    "thread": _Feed,
}
