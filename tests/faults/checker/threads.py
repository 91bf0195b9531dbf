"""Who follows which thread, and how many of its replies they haven't read."""

from collections import defaultdict

from tests.faults.checker.audiences import NO_LEAK
from tests.faults.checker.reader import Reader
from tests.faults.checker.registers import MAYBE, NO, YES

FOLLOWED = "people follow the threads that they wrote in or chose, and no others"
UNREAD = "a thread's unread count is that of the replies past its mark"


def check(messages, facts, verdict):
    _Threads(messages, facts, verdict).check_fetches()


class _Threads(Reader):
    def __init__(self, messages, facts, verdict):
        super().__init__(messages, facts, verdict)
        self.replies, self.started = defaultdict(list), defaultdict(set)
        for message in messages.values():
            if parent := messages.get(message.parent):
                self.replies[parent.id].append(message)
                self.started[parent.author].add(parent.id)

    def read_threads(self, page):
        for thread in page["threads"]:
            self.check_message(thread["message"])
            self._check_count(thread["message"]["id"], thread)
        listed = {*(thread["message"]["id"] for thread in page["threads"]), *page["olderIds"]}
        for id in listed | self.started[self.me] | self.facts.threads[self.me]:
            if not (parent := self.messages.get(id)):
                self.verdict.require(FOLLOWED, id not in listed, self.me, "follows what nobody sent", id)
            elif id in listed:
                self.agree(self.facts.sees_message(self.me, parent, self.span), True, parent, promise=NO_LEAK)
                self.agree(self._follows(parent, MAYBE), True, parent, promise=FOLLOWED)
            elif self.surely_shows(parent):
                self.agree(self._follows(parent, self._has_seen_reply(parent)), False, parent, promise=FOLLOWED)

    def read_follow(self, follow):
        self.verdict.require(FOLLOWED, parent := self.messages.get(self.view.id), "nobody sent", self.view)
        if not parent:
            return
        self.agree(self.facts.sees_message(self.me, parent, self.span), True, parent, promise=NO_LEAK)
        stands = max(MAYBE, self.facts.stands(parent, self.span))  # A placeholder no longer has an author.
        self.agree(self._follows(parent, stands), follow["following"], parent, promise=FOLLOWED)
        self._check_count(parent.id, follow)

    def _follows(self, parent, as_author):
        """`as_author` says whether the parent's author does, if they have made no choice."""
        truth = {True: YES, False: NO, None: as_author if parent.author == self.me else NO}
        possible = {truth[choice] for choice in self.facts.values(("follows", parent.id, self.me), self.span)}
        return possible.pop() if len(possible) == 1 else MAYBE

    def _has_seen_reply(self, parent):
        return YES if any(map(self.surely_shows, self.replies[parent.id])) else MAYBE

    def _check_count(self, parent_id, shown):
        facts, span = self.facts, self.span
        counted = [
            min(
                facts.stands(reply, span),
                facts.sees_message(self.me, reply, span),
                YES - facts.holds(("blocks", self.me, reply.author), span),
            )
            for reply in self.replies[parent_id]
            if reply.id > (shown["lastReadId"] or 0)
        ]
        right = counted.count(YES) <= shown["unread"] <= len(counted) - counted.count(NO)
        self.verdict.require(UNREAD, right, self.me, parent_id, span, shown["unread"], counted)
