"""What a client holds of each view, and how each event changes it."""

DELETED_NAME = "[deleted]"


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
            self.items = _renamed(self.items, {"id": event["accountId"], "username": DELETED_NAME})
        elif type == "account.updated":
            self.items = _renamed(self.items, event["account"])
        elif type in self.puts:
            self.put(event[self.puts[type]])
        elif type in self.drops:
            named = event[self.drops[type]]
            self.items.pop(named["id"] if isinstance(named, dict) else named, None)
        else:
            self.adjust(type, event)

    def put(self, item):
        self.items[item["id"]] = item

    def adjust(self, type, event):
        pass

    def differences(self, fresh):
        ids = [id for id in self.items.keys() | fresh.items.keys() if id >= max(self.floor, fresh.floor)]
        return [(self.items.get(id), fresh.items.get(id)) for id in ids if self.items.get(id) != fresh.items.get(id)]


def _renamed(value, account):
    if not isinstance(value, dict):
        return value
    if "username" in value and value["id"] == account["id"]:
        return {key: each for key, each in value.items() if key != "displayName"} | account
    return {key: _renamed(each, account) for key, each in value.items()}


def _deleted_by(type, event):
    """The id of the message that an event deletes, whether or not it leaves a placeholder."""
    if type == "message.updated" and event["message"]["deleted"]:
        return event["message"]["id"]
    return event["messageId"] if type == "message.deleted" else None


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

    def put(self, item):
        super().put(self.items.get(item["id"], {}) | item)  # A channel's event leaves its counts out.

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
        message.pop("actions", None)
        message.pop("sources", None)
        message.update(event["message"], **({"reactions": {}, "pinned": False} if _deleted_by(type, event) else {}))
    elif type == "pin.changed":
        message["pinned"] = event["pinned"]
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


class _Pins(_List):
    def __init__(self, view, messages):
        super().__init__(view, [{"id": message["id"]} for message in messages])

    def adjust(self, type, event):
        self.items.pop(_deleted_by(type, event), None)
        if type == "pin.changed" and event["channelId"] == self.view.id:
            self.items.pop(event["messageId"], None)
            if event["pinned"]:
                self.put({"id": event["messageId"]})


class _Threads(_List):
    """A followed thread lacks those fields that its client can't know without fetching them."""

    def __init__(self, view, page):
        shown = [
            {"id": thread["message"]["id"]} | {field: thread[field] for field in ("unread", "lastReadId", "latestId")}
            for thread in page["threads"]
        ]
        super().__init__(view, shown + [{"id": id} for id in page["olderIds"]])

    def adjust(self, type, event):
        if type == "follow.updated" and event["following"]:
            self.items.setdefault(event["messageId"], {"id": event["messageId"]})
        elif type in ("follow.updated", "message.deleted"):
            self.items.pop(event["messageId"], None)
        self._count(type, event)

    def _count(self, type, event):
        about = event.get("message", event)
        if not (thread := self.items.get(event["messageId"] if type == "thread.read" else about.get("parentId"))):
            return
        if type == "thread.read":
            thread.update(unread=event["unread"], lastReadId=event["lastReadId"])
        elif "nonce" in event:
            thread.update(unread=0, lastReadId=about["id"], latestId=about["id"])
        elif type == "message.created" and not about["blocked"]:
            thread["latestId"] = about["id"]
            if "unread" in thread:
                thread["unread"] += 1
        elif type == "message.deleted":  # The event doesn't say whether that reply was blocked.
            thread.pop("unread", None)
            thread.pop("latestId", None)

    def differences(self, fresh):
        pairs = [(self.items.get(id), fresh.items.get(id)) for id in self.items.keys() | fresh.items.keys()]
        return [
            (old, new)
            for old, new in pairs
            if not (old and new) or any(old[field] != new[field] for field in old.keys() & new.keys())
        ]


class _Timeouts(_List):
    def __init__(self, view, timeouts):
        super().__init__(view, [], {"timeout.added": "timeout"}, {"timeout.removed": "accountId"})
        for timeout in timeouts:
            self.put(timeout)

    def put(self, item):
        self.items[item["account"]["id"]] = item


class _Reports(_List):
    def __init__(self, view, page):
        super().__init__(view, [{"id": each["id"], "message": each["message"]["id"]} for each in page["reports"]])
        self.floor = min(self.items) if page["hasMore"] else 0

    def adjust(self, type, event):
        if deleted := _deleted_by(type, event):
            self.items = {id: report for id, report in self.items.items() if report["message"] != deleted}


class _Agents(_List):
    def __init__(self, view, agents):
        plain = [each["account"] | {"commands": each["commands"]} for each in agents]
        super().__init__(view, plain, drops={"member.removed": "accountId"})

    def adjust(self, type, event):
        if type == "commands.updated" and (agent := self.items.get(event["accountId"])):
            agent["commands"] = event["commands"]


def _list_of(field, puts, drops):
    return lambda view, items: _List(view, items, dict.fromkeys(puts, field), drops)


STATES = {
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
    "pins": _Pins,
    "threads": _Threads,
    "timeouts": _Timeouts,
    "reports": _Reports,
    "agents": _Agents,
}
