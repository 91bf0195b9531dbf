"""Who got each event, judged twice: by the calls, which are certain except during a race, and by the order of
the receiver's own events, which also settles the races."""

import math
from collections import defaultdict

from tests.faults.checker.facts import is_brief
from tests.faults.checker.registers import NO, YES

NO_LEAK = "nobody receives what they could not see"
NO_LOSS = "everyone who could see a message receives it"
RACES = "an event falls wholly before or after a change of access"
BLOCKS = "a block hides and stops exactly the messages that follow it"

_NOT_TOLD_OF = {"canSend": True, "canDelete": True}
_NEEDS_ANY_OF = {"ban": {"banMembers"}, "timeout": {"banMembers", "removeMembers"}}


def check_by_calls(events, messages, facts, verdict):
    receivers = defaultdict(set)
    for account, stream in events.items():
        for event in stream:
            if event["type"] == "message.created":
                receivers[event["message"]["id"]].add(account)
    verdict.require(NO_LEAK, receivers.keys() <= messages.keys(), "nobody sent", receivers.keys() - messages.keys())
    for message in messages.values():
        got = receivers[message.id]
        near = facts.joiners[message.server] if message.server else facts.participants[message.conversation]
        for account in got | near:
            sees = facts.sees_message(account, message, message.span)
            if account in got:
                verdict.require(NO_LEAK, sees != NO, account, message)
            if sees == YES and message.span[1] < facts.heard_until.get(account, math.inf):
                verdict.require(NO_LOSS, account in got, account, message)


def check_by_events(events, messages, facts, verdict):
    for account, stream in events.items():
        access = _KnownAccess(account, messages, facts, verdict)
        for seq, event in enumerate(stream, 1):
            access.judge(seq, event)
            access.apply(event)


class _KnownAccess:
    """What an account's events so far say that it may see and do."""

    def __init__(self, account, messages, facts, verdict):
        self.account, self.messages, self.facts, self.verdict = account, messages, facts, verdict
        self.servers, self.blocked = {}, set()
        self.channels = defaultdict(dict)
        self.lasting_timeouts = {call.about.get("reason") for call in facts.calls["time out"] if not is_brief(call)}

    def apply(self, event):
        server = event.get("serverId")
        match event["type"]:
            case "server.added" | "server.updated":
                self.servers[server] = event["server"]
            case "server.removed":
                self.servers.pop(server, None)
                self.channels.pop(server, None)
            case "channel.added" | "channel.updated":
                self.channels[server][event["channel"]["id"]] = event["channel"]
            case "channel.removed":
                self.channels[server][event["channelId"]] = None
            case "block.added":
                self.blocked.add(event["account"]["id"])
            case "block.removed":
                self.blocked.discard(event["account"]["id"])

    def judge(self, seq, event):
        shown = event.get("message") or event.get("notification", {}).get("message")
        message = self.messages.get(shown["id"] if shown else event.get("messageId"))
        if event.get("serverId") and event["type"] not in ("server.added", "notifications.read"):
            self.verdict.require(RACES, self._may_get(event, message), self.account, seq, event)
        elif message:
            self.verdict.require(NO_LEAK, self.facts.sees_message(self.account, message, None), self.account, event)
        if message and shown and not shown["deleted"]:
            hidden = message.author in self.blocked
            right = shown["blocked"] == hidden and (shown["body"] == "") == hidden and (not shown["author"]) == hidden
            if event["type"] == "message.created" and message.conversation:
                right &= not self.blocked & self.facts.participants[message.conversation]
            self.verdict.require(BLOCKS, right, self.account, seq, event)

    def _may_get(self, event, message):
        if not (server := self.servers.get(event["serverId"])):
            return False
        id = message.channel if message else event.get("channelId")
        channel = self.channels[server["id"]].get(id, None if id in self.facts.private else _NOT_TOLD_OF)
        if channel is None or not self._may_do(event, message, server, channel):
            return False
        if needed := _NEEDS_ANY_OF.get(event["type"].partition(".")[0]):
            return not needed.isdisjoint(server["permissions"])
        if event["type"] == "reports.updated":
            return channel["canDelete"]
        subject = (event.get("member") or event.get("account", {})).get("id") or event.get("accountId")
        of_agents = (message and message.among_agents == YES) or self.facts.kinds.get(subject) == "agent"
        return server["showAgents"] or not of_agents

    def _may_do(self, event, message, server, channel):
        """Whether the account was allowed its own send, edit or reaction, if the event tells of one."""
        if "timeout" not in server:
            return "nonce" not in event or channel["canSend"]
        is_edit = event["type"] == "message.updated" and not event["message"]["deleted"]
        is_own = "nonce" in event or event.get("mine") or (is_edit and message and message.author == self.account)
        # A brief timeout stops nothing once it is over, which may be before its end is announced.
        return not is_own or server["timeout"]["reason"] not in self.lasting_timeouts
