"""Searches show only what the reader may see, and word search misses nothing."""

from collections import defaultdict

from tests.faults.checker.reader import Reader
from tests.faults.checker.registers import NO, YES

WORDS = "word search finds the messages that have the word, and no others"


def check(messages, facts, verdict):
    _Searches(messages, facts, verdict).check_fetches()


class _Searches(Reader):
    def __init__(self, messages, facts, verdict):
        super().__init__(messages, facts, verdict)
        texts = [(message.id, message.body, None) for message in messages.values()]
        texts += [(call.about["message"], call.about["body"], call.about["body"]) for call in facts.calls["edit"]]
        self.by_word = defaultdict(list)
        """By a text's first word: its message, and the value of that message's `body` while it has this text."""
        for id, text, body in texts:
            if id in messages:
                self.by_word[text.partition(" ")[0]].append((messages[id], body))

    def read_search(self, results):
        for found in results:
            self.check_message(found["message"])

    def read_words(self, page):
        self.read_search(page["results"])
        word, shown = self.view.id, {found["message"]["id"]: found["message"]["body"] for found in page["results"]}
        self.verdict.require(WORDS, all(word in body for body in shown.values()), self.me, word, shown)
        for message, body in self.by_word[word]:
            if (
                self.surely_shows(message)
                and self.facts.holds(("body", message.id), self.span, body) == YES
                and self.facts.holds(("blocks", self.me, message.author), self.span) == NO
                and not (page["hasMore"] and message.id < min(shown))
            ):
                self.verdict.require(WORDS, message.id in shown, self.me, word, self.span, message)
