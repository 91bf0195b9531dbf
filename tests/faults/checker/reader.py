"""What the checks of all answers share: comparing what a fetch shows with what may have been true during it."""

from collections import defaultdict

from tests.faults.checker.audiences import NO_LEAK
from tests.faults.checker.facts import labels_in
from tests.faults.checker.registers import MAYBE, NO, YES
from tests.faults.checker.states import DELETED_NAME

KEPT = "a read shows every acknowledged change, and no other"
STORED = "history holds every message that it should, once and in order"
NAMELESS = "a deleted account's messages lose its name, and no others do"


class Reader:
    """A subclass checks the answers for a kind of view in a method named after it, such as `read_server_history`."""

    def __init__(self, messages, facts, verdict):
        self.messages, self.facts, self.verdict = messages, facts, verdict

    def check_fetches(self):
        for call in self.facts.calls["fetch"]:
            view = call.about["view"]
            if call.succeeded and (read := getattr(self, f"read_{view.kind.replace(' ', '_')}", None)):
                self.call, self.me, self.span, self.view = call, call.account, call.span, view
                read(call.answer)

    def agree(self, truth, shown, *what, promise=KEPT):
        self.verdict.require(promise, truth != (NO if shown else YES), self.me, self.view, self.span, shown, *what)

    def agree_on(self, value, *key):
        self.agree(self.facts.holds(key, self.span, value), True, key, value)

    def agree_on_set(self, shown, candidates, truth):
        for id in {*shown, *candidates}:
            self.agree(truth(id), id in shown, id)

    def surely_shows(self, message):
        """Whether a message surely stood, and the reader surely could see it."""
        return self.facts.stands(message, self.span) == self.facts.sees_message(self.me, message, self.span) == YES

    def check_account(self, shown):
        self.agree_on(shown.get("displayName"), "display name", shown["id"])

    def check_message(self, shown):
        facts, message = self.facts, self.messages.get(shown["id"])
        self.verdict.require(STORED, message, "nobody sent", shown)
        if not message:
            return
        self.agree(facts.sees_message(self.me, message, self.span), True, message, promise=NO_LEAK)
        self.agree_on(shown["deleted"], "gone", message.id)
        if shown["deleted"]:
            return
        self.agree_on(shown["pinned"], "pinned", message.id)
        self.agree_on(shown["blocked"], "blocks", self.me, message.author)
        if not shown["blocked"]:
            self.agree_on(None if shown["body"] == message.body else shown["body"], "body", message.id)
            deleted = facts.holds(("deleted", message.author), self.span)
            self.agree(deleted, shown["author"]["username"] == DELETED_NAME, message, promise=NAMELESS)
            self.verdict.require(KEPT, labels_in(shown) in facts.buttons(message, self.span), self.me, shown)
            self.check_account(shown["author"])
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
            self.agree_on(reaction["mine"], "reacted", message.id, emoji, self.me)


def ids_of(things):
    return {thing["id"] for thing in things}
