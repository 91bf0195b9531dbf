"""Judges a recorded history by the documented promises alone. It imports nothing of Hearth."""

from collections import Counter, defaultdict

from tests.faults.checker import (
    agents,
    answers,
    audiences,
    audit,
    credentials,
    drafts,
    moderation,
    replicas,
    search,
    sends,
    streams,
    threads,
)
from tests.faults.checker.facts import Facts


class Verdict:
    def __init__(self):
        self.breaches = defaultdict(list)
        """The breaches found, keyed by promise."""
        self.checked = Counter()
        """How often each promise was checked, which reveals a run that checked nothing."""

    def require(self, promise, holds, *evidence):
        self.checked[promise] += 1
        if not holds:
            self.breaches[promise].append(evidence)

    def __str__(self):
        lines = []
        for promise, times in sorted(self.checked.items()):
            breaches = self.breaches.get(promise, [])
            lines.append(f"{times:>11,} checks, {len(breaches):,} failed: {promise}")
            lines += [f"{'':16}{str(evidence)[:900]}" for evidence in breaches[:3]]
        return "\n".join(lines)


def check(history):
    verdict = Verdict()
    events = streams.merge(history, verdict)
    facts = Facts(history, events)
    messages = sends.match(history, events, facts, verdict)
    streams.check_connections(history, events, facts, verdict)
    credentials.check(history, events, facts, verdict)
    streams.check_order(events, verdict)
    audiences.check_by_calls(events, messages, facts, verdict)
    audiences.check_by_events(events, messages, facts, verdict)
    answers.check(history, messages, facts, verdict)
    search.check(messages, facts, verdict)
    threads.check(messages, facts, verdict)
    moderation.check(history, messages, facts, verdict)
    audit.check(messages, facts, verdict)
    agents.check(events, messages, facts, verdict)
    drafts.check(history, messages, facts, verdict)
    replicas.check(history, events, verdict)
    return verdict
