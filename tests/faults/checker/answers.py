"""Every answer, during the run and in the reload after it, agrees with the writes that came before."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict

from tests.faults.checker.reader import KEPT, STORED, Reader, ids_of
from tests.faults.checker.registers import YES

NO_FAULT = "no answer is a 500"
MARKS = "an acknowledged read mark is kept"


def check(history, messages, facts, verdict):
    for call in history.calls:
        verdict.require(NO_FAULT, call.status != 500, call)
    _Answers(messages, facts, verdict).check_fetches()


class _Answers(Reader):
    def __init__(self, messages, facts, verdict):
        super().__init__(messages, facts, verdict)
        self.lists, self.pinned = defaultdict(list), defaultdict(set)
        for message in messages.values():
            for list_id in (message.list, message.server):
                self.lists[list_id].append(message.id)
        for call in facts.calls["pin"]:
            if message := messages.get(call.about["message"]):
                self.pinned[message.channel].add(message.id)
        self.marks = defaultdict(list)
        for call in sorted((each for each in facts.calls["read"] if each.succeeded), key=lambda each: each.ended):
            # A mark may be clamped to an earlier message, if its own is gone or hidden or is in another list.
            message = messages.get(call.about.get("messageId"))
            lasts = message and not facts.holds(("gone", message.id), (math.inf, math.inf))
            if lasts and message.parent == call.about.get("parentId") and not message.among_agents:
                marks = self.marks[call.account, message.list]
                marks.append((call.ended, max(message.id, marks[-1][1] if marks else 0)))

    def read_servers(self, servers):
        self.agree_on_set(ids_of(servers), self.facts.servers, lambda id: self.facts.is_member(self.me, id, self.span))
        for server in servers:
            self.agree_on(server["name"], "name", server["id"])
            self.agree_on(server["ownerId"], "owner", server["id"])
            self.agree(self.facts.sees_agents(self.me, server["id"], self.span), server["showAgents"], server)
            self.agree_on(server.get("timeout", {}).get("reason"), "timeout", server["id"], self.me)
            if not server["agentOnly"]:
                self.agree_on(server["allowAgents"], "allows", server["id"])

    def read_channels(self, channels):
        shown = ids_of(channels)
        for server, ids in self.facts.channels.items():
            for id in ids:
                sees = self.facts.sees_channel(self.me, server, id, self.span)
                self.agree(sees and min(sees, self.facts.exists(id, self.span)), id in shown, id)
        for channel in channels:
            if channel["name"] != "general":
                self.agree_on(channel["name"], "name", channel["id"])
            self.agree_on(channel["topic"], "topic", channel["id"])
            self.agree_on(channel["category"], "category", channel["id"])
            self.agree_on(channel["muted"], "muted", channel["id"], self.me)
            self._check_mark(channel["id"], channel)

    def read_conversations(self, conversations):
        for conversation in conversations:
            self.check_account(conversation["with"])
            self._check_mark(conversation["id"], conversation)

    def read_threads(self, page):
        for thread in page["threads"]:
            self._check_mark(thread["message"]["id"], thread)

    def _check_mark(self, list_id, shown):
        marks = self.marks[self.me, list_id]
        if before := bisect_left(marks, (self.call.began,)):
            self.verdict.require(MARKS, (shown["lastReadId"] or 0) >= marks[before - 1][1], self.me, shown)

    def read_members(self, members):
        facts, server = self.facts, self.view.id

        def listed(id):
            visible = facts.sees_agents(self.me, server, self.span) if facts.kinds[id] == "agent" else YES
            return min(visible, facts.is_member(id, server, self.span))

        self.agree_on_set(ids_of(members), facts.joiners[server], listed)
        for member in members:
            self.check_account(member)
            self.agree_on_set(
                member["roleIds"], facts.roles[server], lambda r, m=member: facts.has_role(m["id"], r, self.span)
            )

    def read_roles(self, roles):
        self.agree_on_set(ids_of(roles), self.facts.roles[self.view.id], lambda id: self.facts.exists(id, self.span))
        for role in roles:
            self.agree_on(role["name"], "name", role["id"])

    def _accounts(self, accounts, *key):
        self.agree_on_set(ids_of(accounts), self.facts.kinds, lambda id: self.facts.holds((*key, id), self.span))

    def read_bans(self, accounts):
        self._accounts(accounts, "banned", self.view.id)

    def read_blocks(self, accounts):
        self._accounts(accounts, "blocks", self.me)

    def read_tokens(self, tokens):
        for id in self.facts.tokens[self.me]:
            self.agree_on(id not in ids_of(tokens), "revoked", id)

    def read_access(self, access):
        channel, listed = self.view.id, ids_of(access["members"])
        for account in self.facts.kinds.keys() - {access["members"][0]["id"]}:
            self.agree_on(account in listed, "listed", channel, account)
        for role in self.facts.targets["open", channel]:
            truth = min(self.facts.exists(role, self.span), self.facts.holds(("open", channel, role), self.span))
            self.agree(truth, role in access["roleIds"], role)

    def read_overrides(self, overrides):
        shown = {override["target"]: (override["send"], override["delete"]) for override in overrides}
        for target in self.facts.targets["override", self.view.id]:
            if target == "everyone" or self.facts.exists(target, self.span) == YES:
                self.agree_on(shown.get(target, ("default", "default")), "override", self.view.id, target)

    def read_inbox(self, inbox):
        for notification in inbox["notifications"]:
            self.check_message(notification["message"])

    def read_pins(self, pins):
        for message in pins:
            self.check_message(message)
            self.verdict.require(KEPT, message["pinned"] and message["channelId"] == self.view.id, self.view, message)
        for id in self.pinned[self.view.id] - ids_of(pins):
            if self.surely_shows(self.messages[id]):
                self.agree_on(False, "pinned", id)

    def _page(self, page):
        shown = [message["id"] for message in page["messages"]]
        self.verdict.require(STORED, shown == sorted(set(shown)), self.view, shown)
        for message in page["messages"]:
            self.check_message(message)
        sent, after, shown = self.lists[self.view.id], self.call.about["after"], set(shown)
        first = after + 1 if after else min(shown) if page["hasMore"] else 0
        last = max(shown) if after and page["hasMore"] else math.inf
        for id in sent[bisect_left(sent, first) : bisect_right(sent, last)]:
            if self.surely_shows(message := self.messages[id]):
                self.verdict.require(STORED, id in shown, self.me, self.view, message)

    read_feed = read_direct = read_thread = read_server_history = read_direct_history = _page
