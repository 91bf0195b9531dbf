"""Every answer, during the run and in the reload after it, agrees with the writes that came before."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict

from tests.faults.checker.audiences import NO_LEAK
from tests.faults.checker.registers import MAYBE, NO, YES
from tests.faults.checker.replicas import DELETED_NAME

NO_FAULT = "no answer is a 500"
KEPT = "a read shows every acknowledged change, and no other"
STORED = "history holds every message that it should, once and in order"
NAMELESS = "a deleted account's messages lose its name, and no others do"
MARKS = "an acknowledged read mark is kept"


def check(history, messages, facts, verdict):
    reader = _Reader(history, messages, facts, verdict)
    for call in history.calls:
        verdict.require(NO_FAULT, call.status != 500, call)
        if call.succeeded and call.action == "fetch":
            reader.read(call)


class _Reader:
    def __init__(self, history, messages, facts, verdict):
        self.messages, self.facts, self.verdict = messages, facts, verdict
        self.lists = defaultdict(list)
        for message in messages.values():
            for list_id in (message.parent or message.channel or message.conversation, message.server):
                self.lists[list_id].append(message.id)
        self.marks = defaultdict(list)
        for call in sorted((c for c in history.calls if c.action == "read" and c.succeeded), key=lambda c: c.ended):
            # A mark may be clamped to an earlier message, if its own is gone or hidden or is a reply.
            message = messages.get(call.about.get("messageId"))
            lasts = message and not facts.holds(("gone", message.id), (math.inf, math.inf))
            if lasts and not message.parent and not message.among_agents:
                marks = self.marks[call.account, message.channel or message.conversation]
                marks.append((call.ended, max(message.id, marks[-1][1] if marks else 0)))

    def read(self, call):
        self.call, self.me, self.span, self.view = call, call.account, (call.began, call.ended), call.about["view"]
        getattr(self, f"_{self.view.kind}", self._page)(call.answer)

    def _agree(self, truth, shown, *what, promise=KEPT):
        self.verdict.require(promise, truth != (NO if shown else YES), self.me, self.view, self.span, shown, *what)

    def _is(self, value, *key):
        self._agree(self.facts.holds(key, self.span, value), True, key, value)

    def _set(self, shown, candidates, truth):
        for id in {*shown, *candidates}:
            self._agree(truth(id), id in shown, id)

    def _exists(self, id):
        return min(self.facts.holds(("made", id), self.span), YES - self.facts.holds(("gone", id), self.span))

    def _servers(self, servers):
        self._set(_ids(servers), self.facts.servers, lambda id: self.facts.is_member(self.me, id, self.span))
        for server in servers:
            self._is(server["name"], "name", server["id"])
            self._is(server["ownerId"], "owner", server["id"])
            self._agree(self.facts.sees_agents(self.me, server["id"], self.span), server["showAgents"], server)
            if not server["agentOnly"]:
                self._is(server["allowAgents"], "allows", server["id"])

    def _channels(self, channels):
        shown = _ids(channels)
        for server, ids in self.facts.channels.items():
            for id in ids:
                sees = self.facts.sees_channel(self.me, server, id, self.span)
                self._agree(sees and min(sees, self._exists(id)), id in shown, id)
        for channel in channels:
            if channel["name"] != "general":
                self._is(channel["name"], "name", channel["id"])
        self._conversations(channels)

    def _conversations(self, places):
        for place in places:
            marks = self.marks[self.me, place["id"]]
            if before := bisect_left(marks, (self.call.began,)):
                self.verdict.require(MARKS, (place["lastReadId"] or 0) >= marks[before - 1][1], self.me, place)

    def _members(self, members):
        facts, server = self.facts, self.view.id

        def listed(id):
            visible = facts.sees_agents(self.me, server, self.span) if facts.kinds[id] == "agent" else YES
            return min(visible, facts.is_member(id, server, self.span))

        self._set(_ids(members), facts.joiners[server], listed)
        for member in members:
            self._set(member["roleIds"], facts.roles[server], lambda r, m=member: facts.has_role(m["id"], r, self.span))

    def _roles(self, roles):
        self._set(_ids(roles), self.facts.roles[self.view.id], self._exists)
        for role in roles:
            self._is(role["name"], "name", role["id"])

    def _accounts(self, accounts, *key):
        self._set(_ids(accounts), self.facts.kinds, lambda id: self.facts.holds((*key, id), self.span))

    def _bans(self, accounts):
        self._accounts(accounts, "banned", self.view.id)

    def _blocks(self, accounts):
        self._accounts(accounts, "blocks", self.me)

    def _tokens(self, tokens):
        for id in self.facts.tokens[self.me]:
            self._is(id not in _ids(tokens), "revoked", id)

    def _access(self, access):
        channel, listed = self.view.id, _ids(access["members"])
        for account in self.facts.kinds.keys() - {access["members"][0]["id"]}:
            self._is(account in listed, "listed", channel, account)
        for role in self.facts.targets["open", channel]:
            truth = min(self._exists(role), self.facts.holds(("open", channel, role), self.span))
            self._agree(truth, role in access["roleIds"], role)

    def _overrides(self, overrides):
        shown = {override["target"]: (override["send"], override["delete"]) for override in overrides}
        for target in self.facts.targets["override", self.view.id]:
            if target == "everyone" or self._exists(target) == YES:
                self._is(shown.get(target, ("default", "default")), "override", self.view.id, target)

    def _inbox(self, inbox):
        self._search(inbox["notifications"])

    def _search(self, results):
        for found in results:
            self._message(found["message"])

    def _page(self, page):
        shown = [message["id"] for message in page["messages"]]
        self.verdict.require(STORED, shown == sorted(set(shown)), self.view, shown)
        for message in page["messages"]:
            self._message(message)
        sent, after, shown = self.lists[self.view.id], self.call.about["after"], set(shown)
        first = after + 1 if after else min(shown) if page["hasMore"] else 0
        last = max(shown) if after and page["hasMore"] else math.inf
        for id in sent[bisect_left(sent, first) : bisect_right(sent, last)]:
            message = self.messages[id]
            stands = message.span[1] < self.call.began and not self.facts.holds(("gone", id), self.span)
            if stands and self.facts.sees_message(self.me, message, self.span) == YES:
                self.verdict.require(STORED, id in shown, self.me, self.view, message)

    def _message(self, shown):
        facts, message = self.facts, self.messages.get(shown["id"])
        self.verdict.require(STORED, message, "nobody sent", shown)
        if not message:
            return
        self._agree(facts.sees_message(self.me, message, self.span), True, message, promise=NO_LEAK)
        self._is(shown["deleted"], "gone", message.id)
        if shown["deleted"]:
            return
        self._is(shown["blocked"], "blocks", self.me, message.author)
        if not shown["blocked"]:
            self._is(None if shown["body"] == message.body else shown["body"], "body", message.id)
            deleted = facts.holds(("deleted", message.author), self.span)
            self._agree(deleted, shown["author"]["username"] == DELETED_NAME, message, promise=NAMELESS)
            self._reactions(message, shown["reactions"])

    def _reactions(self, message, reactions):
        facts, truths = self.facts, defaultdict(list)
        for emoji, account in facts.reactors.get(message.id, ()):
            truth = facts.holds(("reacted", message.id, emoji, account), self.span)
            if facts.kinds[account] == "agent":
                truth = min(truth, facts.sees_agents(self.me, message.server, self.span))
            truths[emoji].append(truth)
        shown = {reaction["emoji"]: reaction for reaction in reactions}
        for emoji in {*shown, *truths}:
            reaction, sure = shown.get(emoji, {"count": 0, "mine": False}), truths[emoji].count(YES)
            right = sure <= reaction["count"] <= sure + truths[emoji].count(MAYBE)
            self.verdict.require(KEPT, right, self.me, message, emoji, reaction)
            self._is(reaction["mine"], "reacted", message.id, emoji, self.me)


def _ids(things):
    return {thing["id"] for thing in things}
